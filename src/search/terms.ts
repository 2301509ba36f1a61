import stem from 'wink-porter2-stemmer';
import { byWord } from '../base/collections.js';
import type { Field } from '../catalog/catalog.js';
import { partsOf, wordsIn } from '../catalog/words.js';

/** Function words only. Stock lists also drop "get", "show" and "list", which tell tools apart. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about am an and any are as at be been but by can could do does for from had has have how i if in into is it its me
  my of on or our please s should so some than that the their them then there these they this those to us was we were
  what when where which who will with would you your`.split(/\s+/),
);

/** The stemmer mangles words with digits, and is slow on very long ones. */
const STEMMABLE = /^[a-z]{3,30}$/;

const keywordsOfWord = byWord((word) => partsOf(word).filter((part) => !STOP_WORDS.has(part)));
const termsOfWord = byWord((word) => keywordsOfWord(word).map((part) => (STEMMABLE.test(part) ? stem(part) : part)));

/** A field's words in lower case, split at `_` and capitals, without the stop words. */
export function keywordsOf(field: Field): string[] {
  return wordsIn(field).flatMap(keywordsOfWord);
}

/** Adds a field's BM25 terms to a list. */
export function termsOf(field: Field, terms: string[] = []): string[] {
  for (const word of wordsIn(field)) for (const term of termsOfWord(word)) terms.push(term);
  return terms;
}
