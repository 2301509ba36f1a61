import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { wholeNumber } from '../base/validate.js';
import { textOf } from '../base/values.js';
import { ClaudeCounter, type Generation } from './claude.js';
import { O200kCounter } from './o200k.js';
import { toolLine } from './tool-line.js';

/** What a user can ask for. `claude` stands for the model's own generation. */
export const TOKENIZERS = ['claude', 'o200k', 'chars'] as const;
export type Tokenizer = (typeof TOKENIZERS)[number];

/** What a number of tokens means. */
export type Encoding = Generation | 'o200k' | 'chars';

/** The rule of thumb behind `--tokenizer chars`. */
export const CHARS_PER_TOKEN = 3.7;
/** How far off an estimated count may be, as a fraction of it: its p90 against the API's counter. */
export const ESTIMATE_ERROR: Readonly<Record<Encoding, number>> = { new: 0.05, old: 0.07, o200k: 0.05, chars: 0 };

export const sizeSchema = lazy(() =>
  z.object({
    new: z.optional(wholeNumber),
    old: z.optional(wholeNumber),
    o200k: wholeNumber,
    /** Characters, not tokens. */
    chars: z.optional(wholeNumber),
    /** The counts that were not measured. */
    estimated: z.optional(z.array(z.enum(['new', 'old', 'o200k']))),
  }),
);

/** The counts of a text or a definition, for when the text itself is not kept. */
export type Size = Readonly<z.infer<ReturnType<typeof sizeSchema>>>;

export const NO_SIZE: Size = { new: 0, old: 0, o200k: 0, chars: 0 };

const COUNTERS = {
  new: lazy(() => new ClaudeCounter('new')),
  old: lazy(() => new ClaudeCounter('old')),
  o200k: lazy(() => new O200kCounter()),
};

export function encodingOf(tokenizer: Tokenizer, generation: Generation | 'o200k'): Encoding {
  return tokenizer === 'claude' ? generation : tokenizer;
}

export function isClaudes(encoding: Encoding): encoding is Generation {
  return encoding === 'new' || encoding === 'old';
}

/** Counts a text, or a definition: for Claude as the API writes it, and otherwise as compact JSON. */
export function countTokens(item: string | object, encoding: Encoding): number {
  const text = typeof item === 'string' ? item : isClaudes(encoding) ? toolLine(item) : JSON.stringify(item);
  return encoding === 'chars' ? Math.round(text.length / CHARS_PER_TOKEN) : COUNTERS[encoding]().count(text);
}

export function measure(item: string | object): Size {
  return {
    new: countTokens(item, 'new'),
    old: countTokens(item, 'old'),
    o200k: countTokens(item, 'o200k'),
    chars: (typeof item === 'string' ? item : JSON.stringify(item)).length,
  };
}

/** The size of some texts or definitions, in which each count is made only when it is first read. */
export function measureLazily(texts: readonly (string | object)[], extra: Size = NO_SIZE): Size {
  const counter = (encoding: Generation | 'o200k'): (() => number) =>
    lazy(() => texts.reduce((tokens, text) => tokens + countTokens(text, encoding), tokensIn(extra, encoding)));
  const [forNew, forOld, forO200k] = [counter('new'), counter('old'), counter('o200k')];
  return {
    get new() {
      return forNew();
    },
    get old() {
      return forOld();
    },
    get o200k() {
      return forO200k();
    },
    get chars() {
      return texts.map(textOf).join('').length + (extra.chars ?? 0);
    },
  };
}

/** A size that lacks the count gives its o200k count. */
export function tokensIn(size: Size = NO_SIZE, encoding: Encoding): number {
  if (encoding !== 'chars') return size[encoding] ?? size.o200k;
  return size.chars === undefined ? size.o200k : Math.round(size.chars / CHARS_PER_TOKEN);
}

export function isEstimated(size: Size, encoding: Encoding): boolean {
  return encoding !== 'chars' && (size[encoding] === undefined || (size.estimated?.includes(encoding) ?? false));
}

/** A size whose every count is `combine` of the same count in the given sizes. */
export function combineSizes(sizes: readonly Size[], combine: (...counts: number[]) => number): Size {
  const count = (key: Encoding): number | undefined =>
    sizes.every((size) => size[key] !== undefined)
      ? Math.max(0, Math.round(combine(...sizes.map((size) => size[key] as number))))
      : undefined;
  const estimated = [...new Set(sizes.flatMap((size) => size.estimated ?? []))];
  return {
    new: count('new'),
    old: count('old'),
    o200k: count('o200k') as number,
    chars: count('chars'),
    estimated: estimated.length > 0 ? estimated : undefined,
  };
}

export function asEstimate(size: Size): Size {
  return { ...size, estimated: ['new', 'old', 'o200k'] };
}

export function sumSizes(sizes: readonly Size[]): Size {
  return sizes.reduce((total, size) => combineSizes([total, size], (a, b) => a + b), NO_SIZE);
}
