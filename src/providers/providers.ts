import { sort } from 'd3-array';
import { at, byWord } from '../base/collections.js';
import { unknownName } from '../base/error.js';
import { checkVersion, validate } from '../base/validate.js';
import { asObject } from '../base/values.js';
import { ALIBABA } from './alibaba/models.js';
import { ANTHROPIC } from './anthropic/anthropic.js';
import { CLAUDE_RULES } from './anthropic/models.js';
import { GOOGLE } from './google/models.js';
import { type Model, modelSchema } from './model-record.js';
import { OPENAI } from './openai/models.js';
import type { Provider } from './provider.js';

/** The name of the cache lifetime that every model has: none. */
export const NO_CACHE = 'off';
const PROVIDERS: readonly Provider[] = [ANTHROPIC, OPENAI, GOOGLE, ALIBABA];
const MODELS = PROVIDERS.flatMap(({ models }) => models);
export const MODEL_IDS: readonly string[] = MODELS.map(({ id }) => id);

const spellingsOf = byWord((name) => PROVIDERS.map((provider) => provider.readModelName(name).id));

/** The model that a name means, in any provider's spelling. */
export function lookUpModel(name: string, models: readonly Model[] = MODELS): Model | undefined {
  const exact = models.find(({ id }) => id === name);
  if (exact) return exact;

  const wanted = spellingsOf(name);
  return models.find(({ id, aliases = [] }) =>
    [id, ...aliases].some((own) => spellingsOf(own).some((spelling, index) => spelling === wanted[index])),
  );
}

/** For a name that toolsim has no record of, the default model of the same make, as Opus is for any Claude. */
export function kindredModel(name: string): Model | undefined {
  const makeOf = (id: string): string | undefined =>
    /[a-z]+/.exec(id.toLowerCase().replace(/^.*\//, '').replace(/^o\d/, 'gpt'))?.[0];
  return lookUpModel(PROVIDERS.find(({ defaultModel }) => makeOf(defaultModel) === makeOf(name))?.defaultModel ?? '');
}

export function findModel(name: string, place = '--model'): Model {
  const model = lookUpModel(name);
  if (!model) throw unknownName(place, 'model', name, MODEL_IDS);
  return model;
}

/** The window that a model's name asks for, as `[1m]` does. */
export function windowAskedBy(name: string): number | undefined {
  return PROVIDERS.map((provider) => provider.readModelName(name).windowTokens).find(Boolean);
}

/** A file that states no cache lifetimes or batch price gets Claude's. */
export function parseModel(document: unknown, place: string): Model {
  checkVersion(asObject(document), 'model', place);
  return { ...CLAUDE_RULES, ...validate(modelSchema(), document, place) };
}

/** What a model's name says of its price, as a regional id does. */
export function modifiersIn(name: string): string[] {
  return PROVIDERS.flatMap((provider) => provider.readModelName(name).modifier ?? []);
}

/** A model's cache lifetimes, the shortest first, and then no cache. */
export function lifetimeNames(model: Model): string[] {
  return [...sort(Object.keys(model.cacheLifetimes), (name) => model.cacheLifetimes[name]?.ttlSeconds), NO_CACHE];
}

export function cacheLifetime(model: Model, name: string): Model['cacheLifetimes'][string] {
  if (name !== NO_CACHE && !Object.hasOwn(model.cacheLifetimes, name))
    throw unknownName('--cache', 'value', name, lifetimeNames(model));
  return model.cacheLifetimes[name] ?? { ttlSeconds: 0, writeMultiplier: 1 };
}

/** The default model of the first of some providers. */
export function defaultModelOf(providers: readonly string[] = []): string {
  return (PROVIDERS.find(({ id }) => id === providers[0]) ?? at(PROVIDERS, 0)).defaultModel;
}

/** A user's own model that names no provider is priced by the first one's rules. */
export function multiplierOf(modifier: string, model: Model): number | undefined {
  return (PROVIDERS.find(({ id }) => id === model.provider) ?? at(PROVIDERS, 0)).multiplierOf?.(modifier, model);
}

export function modelOf(given: string | Model): Model {
  return typeof given === 'string' ? findModel(given) : given;
}
