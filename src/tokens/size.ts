import { at } from '../base/collections.js';
import { isObject } from '../base/values.js';
import { countO200k } from './o200k.js';

export const TOKENIZERS = ['claude', 'o200k', 'chars'] as const;
export type Tokenizer = (typeof TOKENIZERS)[number];

/** Claude's tokenizer changed with Opus 4.7. */
export type Generation = 'new' | 'old';

/** All that any tokenizer needs to know about a definition or a text. */
export interface Size {
  /** o200k tokens of the compact JSON, or of the text. */
  readonly tokens: number;
  /** o200k tokens of the JSON with a space after each `,` and `:`. */
  readonly spacedTokens: number;
  readonly chars: number;
  readonly bytes: number;
  /** Claude's own count, from `count --exact`. */
  readonly exact?: Readonly<Partial<Record<Generation, number>>>;
}

export function spacedJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spacedJson).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? 'null';
  let members = '';
  for (const key of Object.keys(value)) {
    if (value[key] !== undefined) members += `${members && ', '}${JSON.stringify(key)}: ${spacedJson(value[key])}`;
  }
  return `{${members}}`;
}

const encoder = new TextEncoder();

/**
 * Measures texts (strings) and definitions (objects) in one batch.
 * Given a tokenizer, it skips the counts which that one does not use. They are NaN, so none can pass for a figure.
 */
export function measure(items: readonly (string | object)[], only?: Tokenizer): Size[] {
  const texts: string[] = [];
  const enqueue = (text: string): number => texts.push(text) - 1;
  const queued = items.map((item) => {
    const isText = typeof item === 'string';
    const text = isText ? item : JSON.stringify(item);
    const compact = only !== 'chars' && (isText || only !== 'claude') ? enqueue(text) : -1;
    const spaced = isText ? compact : (only ?? 'claude') === 'claude' ? enqueue(spacedJson(item)) : -1;
    return { compact, spaced, chars: text.length, bytes: encoder.encode(text).length };
  });
  const counts = countO200k(texts);
  const countAt = (index: number): number => (index < 0 ? Number.NaN : at(counts, index));
  return queued.map(({ compact, spaced, chars, bytes }) => ({
    tokens: countAt(compact),
    spacedTokens: countAt(spaced),
    chars,
    bytes,
  }));
}

/** A size whose every count is `combine` of the same count in the given sizes. */
export function combineSizes(sizes: readonly Size[], combine: (...counts: number[]) => number): Size {
  const count = (key: Exclude<keyof Size, 'exact'>): number => Math.round(combine(...sizes.map((size) => size[key])));
  return { tokens: count('tokens'), spacedTokens: count('spacedTokens'), chars: count('chars'), bytes: count('bytes') };
}
