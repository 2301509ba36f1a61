import stem from 'wink-porter2-stemmer';
import { cached } from '../base/collections.js';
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

/** Makes a function from a field to its BM25 terms. It remembers each word that it has met. */
export function createTermReader(): (field: Field, terms?: string[]) => string[] {
  const stems = new Map<string, string>();
  const known = new Map<string, string[]>();
  const termsOfWord = (word: string): string[] =>
    partsOf(word)
      .filter((part) => !STOP_WORDS.has(part))
      .map((part) => (STEMMABLE.test(part) ? cached(stems, part, () => stem(part)) : part));
  return (field, terms = []) => {
    for (const word of wordsIn(field)) {
      for (const term of known.get(word) ?? cached(known, word, () => termsOfWord(word))) terms.push(term);
    }
    return terms;
  };
}
