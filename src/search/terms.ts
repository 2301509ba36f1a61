import stem from 'wink-porter2-stemmer';
import { ChunkCache } from '../base/chunk-cache.js';
import { cached, lazy } from '../base/collections.js';
import type { Field, WordCounts } from '../catalog/catalog.js';
import { byWord, partsOf, wordsIn } from '../catalog/words.js';

/** Function words only. Stock lists also drop "get", "show" and "list", which tell tools apart. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about am an and any are as at be been but by can could do does for from had has have how i if in into is it its me
  my of on or our please s should so some than that the their them then there these they this those to us was we were
  what when where which who will with would you your`.split(/\s+/),
);

/** The stemmer mangles words with digits, and is slow on very long ones. */
const STEMMABLE = /^[a-z]{3,30}$/;

/** A part of a word, other than a stop word. */
export interface Keyword {
  readonly text: string;
  /** Its stem, once that is needed. */
  term: string | undefined;
}

const keywordOf = byWord((text): Keyword => ({ text, term: undefined }));
const keywordsOfWord = byWord((word) =>
  partsOf(word)
    .filter((part) => !STOP_WORDS.has(part))
    .map(keywordOf),
);

function keywordsIn(field: Field): Keyword[] {
  const keywords: Keyword[] = [];
  for (const word of wordsIn(field)) for (const keyword of keywordsOfWord(word)) keywords.push(keyword);
  return keywords;
}

const chunks = lazy(() => new ChunkCache(keywordsIn));
/** A sweep can index the same profiles many times. */
const profiled = new WeakMap<WordCounts, Keyword[]>();

/** As an array's `reduce`, over a field's keywords, some at a time. */
export function reduceKeywords<T>(field: Field, add: (sum: T, keywords: readonly Keyword[]) => T, initial: T): T {
  if (typeof field === 'string') return chunks().reduce(field, add, initial);
  return add(
    initial,
    cached(profiled, field, () => keywordsIn(field)),
  );
}

/** A field's words in lower case, split at `_` and capitals, without the stop words. */
export function keywordsOf(field: Field): string[] {
  return keywordsIn(field).map(({ text }) => text);
}

function addTerms(terms: string[], keywords: readonly Keyword[]): string[] {
  for (const keyword of keywords) {
    keyword.term ??= STEMMABLE.test(keyword.text) ? stem(keyword.text) : keyword.text;
    terms.push(keyword.term);
  }
  return terms;
}

/** Adds a field's BM25 terms to a list. */
export function termsOf(field: Field, terms: string[] = []): string[] {
  return reduceKeywords(field, addTerms, terms);
}
