import { cached, unique } from '../base/collections.js';
import type { Ranker, Searchable } from './ranker.js';

export const SELECT_PREFIX = /^\s*select:/i;

/** `select:a,b` by full or bare name. Unknown names are skipped, and the limit does not apply. */
export function indexByName(tools: readonly Searchable[]): Ranker {
  const byName = new Map<string, number>();
  for (const key of ['sentName', 'name'] as const) {
    for (const [index, tool] of tools.entries()) cached(byName, tool[key], () => index);
  }
  return (query) =>
    unique(
      query
        .replace(SELECT_PREFIX, '')
        .split(',')
        .flatMap((name) => byName.get(name.trim()) ?? []),
    );
}
