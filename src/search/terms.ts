import stem from 'wink-porter2-stemmer';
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

/** The terms of each word met so far. It starts again when it is this full. */
const MOST_WORDS_REMEMBERED = 200_000;
const known = new Map<string, readonly string[]>();

function termsOfWord(word: string): readonly string[] {
  if (known.size >= MOST_WORDS_REMEMBERED) known.clear();
  const parts = partsOf(word);
  const plain = (): string[] => (STOP_WORDS.has(word) ? [] : [STEMMABLE.test(word) ? stem(word) : word]);
  const terms = parts[0] === word ? plain() : parts.flatMap((part) => known.get(part) ?? termsOfWord(part));
  known.set(word, terms);
  return terms;
}

/** Adds a field's BM25 terms to a list. */
export function termsOf(field: Field, terms: string[] = []): string[] {
  for (const word of wordsIn(field)) for (const term of known.get(word) ?? termsOfWord(word)) terms.push(term);
  return terms;
}
