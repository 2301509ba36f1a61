import { compareText, tally } from '../base/collections.js';
import { isAscii } from '../base/values.js';
import type { Field, WordCounts } from './catalog.js';

// Scripts written without spaces count a character as a word: a whole run would be a sentence.
const UNSPACED = '\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff';
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_])+`, 'gu');
const ASCII_WORD = /\w+/g;
const CAMEL_BOUNDARY = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const PART_BOUNDARY = new RegExp(`_|${CAMEL_BOUNDARY.source}`);

/** Every word of a field, with repeats. The order means nothing. */
export function wordsIn(field: Field): string[] {
  if (typeof field === 'string') return field.match(isAscii(field) ? ASCII_WORD : WORD) ?? [];
  const words: string[] = [];
  for (const word in field) for (let left = field[word] as number; left > 0; left--) words.push(word);
  return words;
}

/** The lower-case parts of a snake_case or camelCase word. */
export function partsOf(word: string): string[] {
  if (/^[A-Z]?[a-z]+$/.test(word)) return [word.toLowerCase()];
  return word
    .split(PART_BOUNDARY)
    .filter(Boolean)
    .map((part) => part.toLowerCase());
}

export function countWords(text: string): WordCounts {
  const counts = tally(wordsIn(text).map((word) => (CAMEL_BOUNDARY.test(word) ? word : word.toLowerCase())));
  return Object.fromEntries([...counts].sort(([a], [b]) => compareText(a, b)));
}
