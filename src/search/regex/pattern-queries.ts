import { pairs } from 'd3-array';
import { runWithin } from '#runtime';
import { unique } from '../../base/collections.js';
import { partsOf, wordsIn } from '../../catalog/words.js';
import { wordsFrom } from '../generate-query.js';
import { SearchError } from '../ranker.js';
import type { QuerySyntax } from '../search.js';
import { STOP_WORDS } from '../terms.js';

export const MOST_PATTERN_CHARS = 200;
const PATTERN_MILLISECONDS = 2000;
/** Stands for `.*`, and keeps matching linear on a field of any length. */
const GAP = '.{0,500}';

const LONGEST_WORD = 30;

const inEitherOrder = (first: string, second: string): string => `${first}${GAP}${second}|${second}${GAP}${first}`;
const isProse = (query: string): boolean => /\S\s+\S/.test(query) && !/\.[*+?{]|[\\|^]|\(\?|\[\w-/.test(query);

/** As many of the patterns as fit. The first always does, since words are short. */
function anyOf(patterns: readonly string[]): string {
  return patterns.reduce((whole, next) =>
    whole.length + next.length < MOST_PATTERN_CHARS ? `${whole}|${next}` : whole,
  );
}

/** A pattern of 2 or 3 pairs of words, each pair in either order. */
export const PATTERN_QUERIES: QuerySyntax = {
  generate(memory, noise, random) {
    const word = wordsFrom(memory, random, true);
    return anyOf(Array.from({ length: 2 + random.below(2) }, () => inEitherOrder(word(0), word(noise))));
  },
  fromLabelled({ query, pattern }) {
    if (pattern !== undefined || !isProse(query)) return pattern ?? query;
    const words = unique(wordsIn(query).flatMap(partsOf)).flatMap((word) =>
      STOP_WORDS.has(word) ? [] : word.replace(/(?<=.{3})s$/, '').slice(0, LONGEST_WORD),
    );
    return words.length < 2 ? (words[0] ?? query) : anyOf(pairs(words, inEitherOrder));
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
