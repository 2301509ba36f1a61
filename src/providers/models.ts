import * as z from 'zod/mini';
import { unknownName } from '../base/error.js';
import { amount, checkVersion, typedObject, validate, wholeNumber } from '../base/validate.js';
import { asObject } from '../base/values.js';
import records from './records/models.json' with { type: 'json' };

/** R: recorded. V: the vendor's documentation. S: second-hand. A: assumed. */
export type Grade = 'R' | 'V' | 'S' | 'A';
export const gradesSchema = z._default(z.record(z.string(), z.enum(['R', 'V', 'S', 'A'])), {});

/** The fields with which every client and model record begins. */
export const recordShape = {
  format: z.optional(z.string()),
  version: z.optional(z.number()),
  id: z.string(),
  asOf: z.optional(z.string()),
  source: z.optional(z.string()),
  grades: gradesSchema,
};

export interface Model {
  readonly id: string;
  readonly asOf?: string;
  readonly source?: string;
  /** The grade of each field that is not from the vendor's documentation. */
  readonly grades: Readonly<Record<string, Grade>>;
  readonly usdPerMillionTokens: { readonly input: number; readonly read: number; readonly output: number };
  /** Every rate is multiplied on a prompt over this size. */
  readonly longPrompt?: { readonly overTokens: number; readonly multiplier: number };
  readonly windowTokens: number;
  readonly cacheMinimumTokens: number;
  readonly preambleTokens: number;
  readonly generation: 'new' | 'old';
  readonly supportsToolSearch: boolean;
}

const modelSchema = typedObject({
  ...recordShape,
  usdPerMillionTokens: typedObject({ input: amount, read: amount, output: amount }),
  longPrompt: z.optional(typedObject({ overTokens: wholeNumber, multiplier: amount })),
  windowTokens: wholeNumber.check(z.gte(1)),
  cacheMinimumTokens: wholeNumber,
  preambleTokens: wholeNumber,
  generation: z.enum(['new', 'old']),
  supportsToolSearch: z._default(z.boolean(), true),
});

export const DEFAULT_MODEL = 'claude-opus-5-6';
export const MODEL_IDS: readonly string[] = records.models.map(({ id }) => id);

export function parseModel(document: unknown, place: string): Model {
  checkVersion(asObject(document), place);
  return validate(modelSchema, document, place);
}

export function asksForLongWindow(id: string): boolean {
  return /\[1m\]$/i.test(id);
}

/** An id without its date, its `[1m]` or a cloud's prefix. */
export function plainModelId(id: string): string {
  const plain = id
    .trim()
    .toLowerCase()
    .replace(/\[1m\]$/, '')
    .replace(/^.*anthropic[./]/, '')
    .replace(/([-@]\d{8})?(-v\d+(:\d+)?)?$/, '')
    .replaceAll('.', '-');
  return plain.startsWith('claude-') ? plain : `claude-${plain}`;
}

export function lookUpModel(id: string): Model | undefined {
  const plain = plainModelId(id);
  const record = records.models.find((model) => model.id === plain);
  return record && parseModel({ asOf: records.asOf, source: records.source, ...record }, record.id);
}

export function findModel(id: string, place = '--model'): Model {
  const model = lookUpModel(id);
  if (!model) throw unknownName(place, 'model', id, MODEL_IDS);
  return model;
}

/** The family and version in an id: `claude-opus-4-8` is opus 4.8, and `claude-3-7-sonnet` is sonnet 3.7. */
export function lineageOf(id: string): { family: string; version: number } {
  const plain = plainModelId(id).slice('claude-'.length);
  return { family: /[a-z]+/.exec(plain)?.[0] ?? '', version: Number(/\d+(-\d)?/.exec(plain)?.[0].replace('-', '.')) };
}
