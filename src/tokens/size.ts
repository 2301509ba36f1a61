import { O200kCounter } from './o200k.js';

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

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];

/** Copies compact JSON with a space after each separator, and gives the new length. */
function spaceOut(json: Uint8Array, length: number, spaced: Uint8Array): number {
  let to = 0;
  for (let from = 0, isInString = false; from < length; from++) {
    const byte = json[from] as number;
    spaced[to++] = byte;
    if (byte === BACKSLASH) spaced[to++] = json[++from] as number;
    else if (byte === QUOTE) isInString = !isInString;
    else if (!isInString && (byte === COMMA || byte === COLON)) spaced[to++] = SPACE;
  }
  return to;
}

/**
 * Makes a function from a text (a string) or a definition (an object) to its size. It gets faster as words recur.
 * @param only Skips the counts that this tokenizer does not use. They are NaN, so that none can pass for a figure.
 */
export function createMeasure(only?: Tokenizer): (item: string | object) => Size {
  const counter = new O200kCounter();
  const encoder = new TextEncoder();
  let [compact, spaced] = [new Uint8Array(0), new Uint8Array(0)];
  return (item) => {
    const isText = typeof item === 'string';
    const text = isText ? item : JSON.stringify(item);
    const chars = text.length;
    if (3 * chars > compact.length) [compact, spaced] = [new Uint8Array(4 * chars), new Uint8Array(6 * chars)];
    const bytes = encoder.encodeInto(text, compact).written;
    const isPlainUsed = only === undefined || only === 'o200k' || (only === 'claude' && isText);
    const isSpacedUsed = only === undefined || only === 'claude';
    const tokens = isPlainUsed ? counter.count(compact, bytes) : Number.NaN;
    if (isText) return { tokens, spacedTokens: tokens, chars, bytes };
    const spacedTokens = isSpacedUsed ? counter.count(spaced, spaceOut(compact, bytes, spaced)) : Number.NaN;
    return { tokens, spacedTokens, chars, bytes };
  };
}

export function measure(items: readonly (string | object)[], only?: Tokenizer): Size[] {
  return items.map(createMeasure(only));
}

/** A size whose every count is `combine` of the same count in the given sizes. */
export function combineSizes(sizes: readonly Size[], combine: (...counts: number[]) => number): Size {
  const count = (key: Exclude<keyof Size, 'exact'>): number => Math.round(combine(...sizes.map((size) => size[key])));
  return { tokens: count('tokens'), spacedTokens: count('spacedTokens'), chars: count('chars'), bytes: count('bytes') };
}
