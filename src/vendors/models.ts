import { unknownName } from '../base/error.js';
import { checkVersion, validate } from '../base/validate.js';
import { asObject } from '../base/values.js';
import { CLAUDE_RULES } from './anthropic/models.js';
import { type Model, modelSchema } from './records.js';
import { VENDORS } from './vendors.js';

/** The name of the cache lifetime that every model has: none. */
export const NO_CACHE = 'off';
const MODELS = VENDORS.flatMap(({ models }) => models);
export const MODEL_IDS: readonly string[] = MODELS.map(({ id }) => id);

/** The model that a name means, in any vendor's spelling. */
export function lookUpModel(name: string, models: readonly Model[] = MODELS): Model | undefined {
  const exact = models.find(({ id }) => id === name);
  if (exact) return exact;
  const spellingsOf = (text: string): string[] => VENDORS.map((vendor) => vendor.readModelName(text).id);
  const wanted = spellingsOf(name);
  return models.find(({ id, aliases = [] }) =>
    [id, ...aliases].some((own) => spellingsOf(own).some((spelling, index) => spelling === wanted[index])),
  );
}

export function findModel(name: string, place = '--model'): Model {
  const model = lookUpModel(name);
  if (!model) throw unknownName(place, 'model', name, MODEL_IDS);
  return model;
}

/** The window that a model's name asks for, as `[1m]` does. */
export function windowAskedBy(name: string): number | undefined {
  return VENDORS.map((vendor) => vendor.readModelName(name).windowTokens).find(Boolean);
}

/** A file that states no cache lifetimes or batch price gets Claude's. */
export function parseModel(document: unknown, place: string): Model {
  checkVersion(asObject(document), 'model', place);
  return { ...CLAUDE_RULES, ...validate(modelSchema(), document, place) };
}

export function lifetimeNames(model: Model): string[] {
  return [...Object.keys(model.cacheLifetimes), NO_CACHE];
}

export function cacheLifetime(model: Model, name: string): Model['cacheLifetimes'][string] {
  if (!lifetimeNames(model).includes(name)) throw unknownName('--cache', 'value', name, lifetimeNames(model));
  return model.cacheLifetimes[name] ?? { ttlSeconds: 0, writeMultiplier: 1 };
}

/** The family and version in an id: `claude-opus-4-8` is opus 4.8, and `claude-3-7-sonnet` is sonnet 3.7. */
export function lineageOf(id: string): { family: string; version: number } {
  return {
    family: id.match(/[a-z]+/g)?.at(-1) ?? '',
    version: Number(/\d+([-.]\d\b)?/.exec(id)?.[0].replace('-', '.')),
  };
}

export function modelOf(given: string | Model): Model {
  return typeof given === 'string' ? findModel(given) : given;
}
