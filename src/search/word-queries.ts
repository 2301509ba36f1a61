import { guessName } from './generate-query.js';
import type { QuerySyntax } from './search.js';

/** Within every search's limit. */
const MOST_CHARS = 200;
/** Measured: four queries in five name the service. */
const SERVICE_SHARE = 0.8;
const MOST_TASK_WORDS = 2;

const fromWords = (words: readonly string[]): string => words.join(' ').slice(0, MOST_CHARS);

/** The service, a guess at the name and up to two words of the task. A retry makes a new guess, and says more. */
export const WORD_QUERIES: QuerySyntax = {
  generate(clues, noise, random, isRetry) {
    const service = random.fraction() < SERVICE_SHARE * (1 - noise) ? clues.service : [];
    const unused = [...clues.task];
    const taskWords = Math.min(unused.length, random.below(MOST_TASK_WORDS + 1) + Number(isRetry));
    const task = Array.from({ length: taskWords }, () => random.take(unused));
    // A vague task also gives words that the tool's author never used.
    const known = task.filter(() => random.fraction() >= noise);
    return fromWords([...service, ...guessName(clues, noise, random), ...known]);
  },
  fromWords,
};
