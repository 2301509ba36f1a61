import { runWithin } from '#runtime';
import { wordsFrom } from '../generate-query.js';
import { SearchError } from '../ranker.js';
import type { QuerySyntax } from '../search.js';

export const MOST_PATTERN_CHARS = 200;
const PATTERN_MILLISECONDS = 2000;
/** Stands for `.*`, and keeps matching linear on a field of any length. */
const GAP = '.{0,500}';

/** A pattern of 2 or 3 pairs of words, each pair in either order. */
export const PATTERN_QUERIES: QuerySyntax = {
  generate(memory, noise, random) {
    const word = wordsFrom(memory, random, true);
    const pair = (): string => {
      const [first, second] = [word(0), word(noise)];
      return `${first}${GAP}${second}|${second}${GAP}${first}`;
    };
    // One pair always fits, since words are short.
    return Array.from({ length: 2 + random.below(2) }, pair).reduce((pattern, next) =>
      pattern.length + next.length < MOST_PATTERN_CHARS ? `${pattern}|${next}` : pattern,
    );
  },
  fromWords: (words) => words.join('.?').slice(0, MOST_PATTERN_CHARS),
  guard(run) {
    try {
      return runWithin(PATTERN_MILLISECONDS, run);
    } catch (error) {
      const isTooSlow = Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error instanceof RangeError;
      throw isTooSlow
        ? new SearchError('execution_time_exceeded', 'the pattern takes too long; avoid nested repeats such as (a+)+')
        : error;
    }
  },
};
