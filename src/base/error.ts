import { closest, distance } from 'fastest-levenshtein';
import { listSome } from './format.js';

/** Bad input: where it is, what is wrong and what to do. Only an entry point prints it. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    readonly place: string,
    readonly problem: string,
    readonly remedy: string,
  ) {
    super(`${place}: ${problem}. ${remedy}`);
  }
}

const MOST_NAMES_LISTED = 25;
const MOST_NAMES_SUGGESTED = 4;
const MOST_CHARS_QUOTED = 80;

/** A user's value as it appears in a message. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > MOST_CHARS_QUOTED ? `${text.slice(0, MOST_CHARS_QUOTED)}…` : text;
}

/** A sentence to put before a remedy, or nothing where there is no likely name. */
export function didYouMean(names: readonly string[]): string {
  const likely = names.slice(0, MOST_NAMES_SUGGESTED);
  return likely.length > 0
    ? `Did you mean ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(likely)}? `
    : '';
}

/** The remedy for a name that is not known: the likely one, and the choices. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none to choose from.';
  const typed = name.slice(0, MOST_CHARS_QUOTED);
  const nearest = closest(typed, known);
  const isClose = distance(typed, nearest) <= Math.max(2, typed.length / 3);
  return `${didYouMean(isClose ? [nearest] : [])}Choose from: ${listSome(known, MOST_NAMES_LISTED)}.`;
}

export function unknownName(place: string, kind: string, name: string, known: readonly string[]): InputError {
  return new InputError(place, `unknown ${kind} ${quote(name)}`, suggest(name, known));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
