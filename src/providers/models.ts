import { unknownName } from '../base/error.js';
import type { Generation } from '../tokens/size.js';
import records from './records/models.json' with { type: 'json' };

/** R: recorded. V: the vendor's documentation. S: second-hand. A: assumed. */
export type Grade = 'R' | 'V' | 'S' | 'A';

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
  readonly generation: Generation;
  readonly supportsToolSearch: boolean;
}

/** The tests check these against the schema, so that no run has to. */
const MODELS = records.models.map((model) => ({ asOf: records.asOf, source: records.source, ...model })) as Model[];

export const DEFAULT_MODEL = 'claude-opus-5-6';
export const MODEL_IDS: readonly string[] = MODELS.map(({ id }) => id);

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
  return MODELS.find((model) => model.id === plain);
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
