import { pairs } from 'd3-array';
import { runWithin } from '#runtime';
import { at, unique } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import { partsOf, wordsIn } from '../../catalog/words.js';
import { type Clues, guessName, isCommonWord, isVerb } from '../generate-query.js';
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

/** As many of the patterns as fit in one. */
function anyOf(patterns: readonly string[]): string {
  return patterns
    .reduce((whole, next) => (whole.length + next.length < MOST_PATTERN_CHARS ? `${whole}|${next}` : whole))
    .slice(0, MOST_PATTERN_CHARS);
}

/** Between two words of a name: `_`, `__`, `-`, a space or nothing. */
const JOINT = '.{0,2}';
/** Stands for `.*` between two words of a guess, which a model means to be in one phrase. */
const NEAR = '.{0,60}';
/** Two patterns in five have an alternative, as measured. The share that add the service is fitted to what they load. */
const SHARES = { alternative: 0.4, service: 0.58 };

/** A guessed name, without its verb where the rest is telling enough. Two common words must be side by side. */
function patternFor(guess: readonly string[]): string {
  const [verb = '', ...rest] = guess;
  const words = isVerb(verb) && (rest.length > 2 || !rest.every(isCommonWord)) ? rest : guess;
  return words.join(words.length > 2 || !words.every(isCommonWord) ? NEAR : JOINT);
}

/** A retry narrows the guess to the end of a name, or gives it up for two words of the task. */
function retryFor({ service: [service], task }: Clues, guess: readonly string[], random: Random): string {
  const name = guess.join(JOINT);
  const choice = random.below(guess.length === 1 && task.length > 1 ? 3 : 2);
  if (choice === 2) return inEitherOrder(random.pick(task), random.pick(task));
  if (choice === 1 || service === undefined) return `${guess.length > 1 ? '(^|[_.-])' : '[_.-]'}${name}$`;
  return anyOf([`${service}${NEAR}${name}$`, `^${name}$`]);
}

/** A guess at the name, often with an alternative for other tools that deal with the same thing. */
export const PATTERN_QUERIES: QuerySyntax = {
  generate(clues, noise, random, isRetry) {
    const guess = guessName(clues, noise, random);
    if (isRetry) return retryFor(clues, guess, random);
    const [service] = clues.service;
    const noun = guess.findLast((word) => !isVerb(word)) ?? at(guess, 0);
    const isBroad = guess.length === 1 && isCommonWord(noun);
    const patterns = [
      isBroad ? `(^|[_.-])${noun}$` : patternFor(guess),
      random.fraction() < SHARES.alternative &&
        (isCommonWord(noun) ? `(get|list|search|create|update)${JOINT}${noun}s?$` : noun),
      random.fraction() < SHARES.service && service !== undefined && `${service}${NEAR}${noun}`,
    ];
    return anyOf(unique(patterns.filter((pattern) => pattern !== false)));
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
