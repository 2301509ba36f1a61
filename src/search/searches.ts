import { at, remembered } from '../base/collections.js';
import { unknownName } from '../base/error.js';
import { findNamed } from '../base/values.js';
import { isAssumed } from '../catalog/assumed-servers.js';
import { BM25 } from './bm25.js';
import { CODEX_BM25, FILTER } from './codex.js';
import { HOSTED, NAMESPACE } from './hosted.js';
import { KEYWORD } from './keyword.js';
import type { LabelledQuery } from './labelled-queries.js';
import { QWEN_KEYWORD, QWEN_SELECT } from './qwen.js';
import type { Ranker, Searchable } from './ranker.js';
import { COPILOT_REGEX } from './regex/copilot.js';
import { REGEX } from './regex/regex.js';
import type { QuerySyntax, Search } from './search.js';
import { SELECT } from './select.js';
import { WORD_QUERIES } from './word-queries.js';

const SEARCHES: readonly Search[] = [
  SELECT,
  KEYWORD,
  BM25,
  REGEX,
  CODEX_BM25,
  FILTER,
  COPILOT_REGEX,
  QWEN_SELECT,
  QWEN_KEYWORD,
  HOSTED,
  NAMESPACE,
];
export const SEARCH_NAMES: readonly string[] = SEARCHES.map(({ name }) => name);

export function findSearch(given: string | Search, place = '--search'): Search {
  if (typeof given !== 'string') return given;
  const search = findNamed(SEARCHES, given, ({ name }) => name);
  if (!search) throw unknownName(place, 'search', given, SEARCH_NAMES);
  return search;
}

/** A user's own search may have an answer only for the queries that toolsim exports. */
export function isUsersOwn(search: string | Search | undefined): boolean {
  return search !== undefined && typeof search !== 'string' && !SEARCHES.includes(search);
}

export function querySyntaxOf(search: Search): QuerySyntax {
  return search.syntax ?? WORD_QUERIES;
}

export function queryFor({ syntax }: Search, labelled: LabelledQuery): string {
  return syntax?.fromLabelled?.(labelled) ?? labelled.query;
}

/** Runs a search for a user's own query. Generated queries need no guard. */
export function guarded<T>({ syntax }: Search, run: () => T): T {
  return syntax?.guard ? syntax.guard(run) : run();
}

/** A tool that a search does not reach is loaded by its name. An unknown server's tool has no words to search. */
export function reaches(search: Search, { role, source }: Searchable): boolean {
  return role === 'mcp' ? !isAssumed(source) : search.coversBuiltins === true;
}

/** A search over a list of tools. */
function createRanker(tools: readonly Searchable[], search: Search): Ranker {
  const ids = [...tools.keys()].filter((id) => reaches(search, at(tools, id)));
  const rank = search.index(ids.map((id) => at(tools, id)));
  return (query, limit) => rank(query, limit).map((index) => at(ids, index));
}

/** The same, with its index built once for each list. */
export const rankerFor = remembered(createRanker);

/**
 * The matches that a search returns. Most searches see only the deferred tools.
 * @param rank The query's ranking of all tools, to a given depth.
 */
export function matchesOf(
  search: Search,
  rank: (depth: number) => readonly number[],
  limit: number,
  isUpFront: (id: number) => boolean,
): readonly number[] {
  if (search.returnsUpFront) return rank(limit);
  for (let depth = 2 * limit; ; depth *= 4) {
    const ranking = rank(depth);
    const deferred = ranking.filter((id) => !isUpFront(id));
    if (deferred.length >= limit || ranking.length < depth) return deferred.slice(0, limit);
  }
}
