import type { Random } from '../base/random.js';
import type { Clues } from './generate-query.js';
import type { LabelledQuery } from './labelled-queries.js';
import type { Ranker, Searchable } from './ranker.js';

/** What the queries of a search look like. */
export interface QuerySyntax {
  /**
   * The query that a model might write for a tool.
   * @param noise The chance that it guesses a word of the tool's name wrongly.
   * @param isRetry An earlier query did not find the tool.
   */
  generate(clues: Clues, noise: number, random: Random, isRetry: boolean): string;
  /** The plainest query for some words. */
  fromWords(words: readonly string[]): string;
  /** A labelled query in this syntax. By default it is taken as it is. */
  fromLabelled?(labelled: LabelledQuery): string;
  /** Runs a search for a user's own query, where such a query can take without end. */
  guard?<T>(run: () => T): T;
}

/** One way for a model to find a deferred tool. */
export interface Search {
  readonly name: string;
  /** Builds its index over some tools. */
  index(tools: readonly Searchable[]): Ranker;
  /** By default, words. */
  readonly syntax?: QuerySyntax;
  /**
   * Set where the search takes exact names: it then never misses, and needs the list of names to be sent. This other
   * search is used wherever a query is in words.
   */
  readonly inWords?: Search;
  /** The model has no list of names. It first prints a server's tools, as many as one result holds, and picks from those. */
  readonly printsServer?: boolean;
  /** The provider runs it inside the response that calls the tool, so it costs no request. */
  readonly isInResponse?: boolean;
  /** It can answer only the queries that were exported. */
  readonly hasFixedQueries?: boolean;
  /** What every verdict under it rests on. */
  readonly note?: string;
  /** Whether it covers the client's built-ins. If not, those are loaded by name. */
  readonly coversBuiltins?: boolean;
  /** Whether it can return a tool that is already up front, which wastes a slot. */
  readonly returnsUpFront?: boolean;
  /** Whether a typed query names its tools outright, so that neither pins nor the limit apply. */
  isDirect?(query: string): boolean;
  /** What a reader must know when it runs on a profile. */
  readonly profileNote?: string;
}

export function takesExactNames(search: Search): boolean {
  return search.inWords !== undefined;
}
