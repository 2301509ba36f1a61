import { wordsFrom } from './generate-query.js';
import type { QuerySyntax } from './search.js';

/** Within every search's limit. */
const MOST_CHARS = 200;

/** A query of 2 to 6 words. */
export const WORD_QUERIES: QuerySyntax = {
  generate(memory, noise, random) {
    const word = wordsFrom(memory, random);
    const words: string[] = [];
    for (let left = 2 + random.below(5); left > 0; left--) words.push(word(noise));
    return words.join(' ');
  },
  fromWords: (words) => words.join(' ').slice(0, MOST_CHARS),
};
