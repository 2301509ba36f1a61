import { runWithin } from '#runtime';
import { at, cached } from '../base/collections.js';
import type { SearchKind } from '../providers/clients.js';
import { createBm25 } from './bm25.js';
import { createKeyword, createSelect } from './keyword.js';
import { type Ranker, type Searchable, SearchError } from './ranker.js';
import { createRegex } from './regex.js';

const FACTORIES: Readonly<Record<SearchKind, (tools: readonly Searchable[]) => Ranker>> = {
  select: createSelect,
  keyword: createKeyword,
  bm25: createBm25,
  regex: createRegex,
};

const PATTERN_MILLISECONDS = 2000;

/** Runs a search for a user's own query, whose pattern may backtrack without end. Generated ones cannot. */
export function guarded<T>(kind: SearchKind, run: () => T): T {
  if (kind !== 'regex') return run();
  try {
    return runWithin(PATTERN_MILLISECONDS, run);
  } catch (error) {
    const isTooSlow = Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error instanceof RangeError;
    throw isTooSlow
      ? new SearchError('execution_time_exceeded', 'the pattern takes too long; avoid nested repeats such as (a+)+')
      : error;
  }
}

const rankers = new WeakMap<readonly Searchable[], Map<SearchKind, Ranker>>();

/** The API's searches cover the servers' tools. A client that is paired with one still loads its built-ins by name. */
export function reaches(kind: SearchKind, { role }: Searchable): boolean {
  return role === 'mcp' || kind === 'select' || kind === 'keyword';
}

/** The search of one kind over a list of tools. Its index is built once for that list. */
export function rankerFor(tools: readonly Searchable[], kind: SearchKind): Ranker {
  return cached(
    cached(rankers, tools, () => new Map()),
    kind,
    () => {
      const ids = [...tools.keys()].filter((id) => reaches(kind, at(tools, id)));
      const rank = FACTORIES[kind](ids.map((id) => at(tools, id)));
      return (query: string, limit: number) => rank(query, limit).map((index) => at(ids, index));
    },
  );
}

/**
 * The matches that a search returns. A regex can return a tool that is already up front, which wastes a slot; the
 * other searches see only deferred tools.
 * @param rank The query's ranking of all tools, to a given depth.
 */
export function matchesOf(
  kind: SearchKind,
  rank: (depth: number) => readonly number[],
  limit: number,
  isUpFront: (id: number) => boolean,
): readonly number[] {
  if (kind === 'regex' || kind === 'select') return rank(limit);
  for (let depth = 2 * limit; ; depth *= 4) {
    const ranking = rank(depth);
    const deferred = ranking.filter((id) => !isUpFront(id));
    if (deferred.length >= limit || ranking.length < depth) return deferred.slice(0, limit);
  }
}
