import { distance } from 'fastest-levenshtein';
import type { Server } from './catalog.js';

/** A bundled server, as the index of them describes it. */
export interface LibraryEntry extends Pick<Server, 'name' | 'source' | 'answersTo' | 'hasResources'> {
  readonly tools: number;
  /** As Claude Code sends them up front to the default model. */
  readonly tokens: number;
  /** Other words by which people look for it. */
  readonly keywords: readonly string[];
}

/** The entries that have a word in their name, packages or keywords. */
export function entriesAbout(word: string, index: readonly LibraryEntry[]): LibraryEntry[] {
  const wanted = word.trim().toLowerCase();
  return index.filter(
    ({ name, answersTo = [], keywords }) =>
      name.includes(wanted) ||
      keywords.includes(wanted) ||
      answersTo.some((alias) => alias.split(/[^a-z\d]+/).includes(wanted)),
  );
}

/** The bundled names that a user may have meant, the likeliest first. */
export function nearNames(name: string, index: readonly LibraryEntry[]): string[] {
  const typed = name.toLowerCase().slice(0, 80);
  const misspelt = index.filter((entry) => distance(typed, entry.name) <= Math.max(1, Math.floor(typed.length / 3)));
  const parts = typed.split(/[^a-z\d]+/).filter((part) => part.length > 2 && !/^(mcp|server)$/.test(part));
  const about = [typed, ...parts].flatMap((word) => entriesAbout(word, index));
  return [...new Set([...misspelt, ...about].map((entry) => entry.name))];
}
