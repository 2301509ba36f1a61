// What a model knows when it searches for a tool that it has never seen: the service, its own guess at the tool's
// name, and a few words of the user's task. docs/validation.md says how these rules were fitted.

import { lazy, unique } from '../base/collections.js';
import type { Random } from '../base/random.js';
import type { Tool } from '../catalog/catalog.js';
import { partsOf, wordsIn } from '../catalog/words.js';
import commonWords from './common-words.json' with { type: 'json' };
import { keywordsOf } from './terms.js';

/** The chance that a model guesses one word of a tool's name wrongly, fitted to a current model. */
export const USUAL_NOISE = 0.015;
/** The same chance, fitted to the published figures of weaker models and vaguer tasks. */
export const VAGUE_NOISE = 0.55;

/** Each line is a set of verbs that a model uses for one another. */
const SYNONYMS = [
  'get fetch read retrieve show view',
  'list show get find',
  'search find query lookup',
  'create add new make',
  'update edit modify change set',
  'delete remove clear drop',
  'run execute start',
  'send post publish',
  'write save upload',
].map((line) => line.split(' '));
/** Words in a server's name that do not say which service it is. */
const NOT_A_SERVICE = /^(mcp|server|community|legacy|hosted|all|plugin|claude|ai|tools?|catalog|v?\d+)$/;
const MOST_NAME_WORDS = 6;
const COMMON_WORDS = lazy(() => new Set(commonWords.split(' ')));

/** The words that a model might use for a tool. A profile gives the same ones as its source. */
export interface Clues {
  readonly service: readonly string[];
  /** The words of the tool's name, in order, after any that name the service. */
  readonly name: readonly string[];
  /** The everyday words of its description. A task can hold these, and not words that only its author would use. */
  readonly task: readonly string[];
}

export function cluesTo(server: string, { name, description }: Tool): Clues {
  const wordsOf = (text: string): string[] => wordsIn(text).flatMap(partsOf);
  const service = wordsOf(server.replace(/^@[^_/]*[_/]/, ''))
    .filter((word) => !NOT_A_SERVICE.test(word))
    .slice(0, 2);
  const whole = wordsOf(name).slice(0, MOST_NAME_WORDS);
  const own = whole.slice(
    Math.max(
      0,
      whole.findIndex((word) => !service.includes(word)),
    ),
  );
  const task = unique(keywordsOf(description)).filter((word) => isCommonWord(word) && !own.includes(word));
  return { service, name: own, task: task.sort() };
}

/** A guess at a tool's name. A wrongly guessed verb becomes a synonym, and any other word a word of the task, or nothing. */
export function guessName({ name, task }: Clues, noise: number, random: Random): string[] {
  const guess = name.flatMap((word) => {
    if (random.fraction() >= noise) return word;
    const synonyms = SYNONYMS.find((verbs) => verbs.includes(word))?.filter((verb) => verb !== word);
    const others = synonyms ?? (random.fraction() < noise ? [] : task);
    return others.length > 0 ? random.pick(others) : [];
  });
  return guess.length > 0 ? guess : [name[0] ?? task[0] ?? 'tool'];
}

/** Whether many servers use a word, so that it alone would match many tools. */
export function isCommonWord(word: string): boolean {
  return COMMON_WORDS().has(word);
}

export function isVerb(word: string): boolean {
  return SYNONYMS.some((verbs) => verbs.includes(word));
}
