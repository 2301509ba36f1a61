import type { Random } from '../base/random.js';
import type { Memory } from './generate-query.js';
import type { LabelledQuery } from './labelled-queries.js';
import type { Ranker, Searchable } from './ranker.js';

/** What the queries of a search look like. */
export interface QuerySyntax {
  /** The query that a model might write for a tool. Each word is misremembered with the chance `noise`. */
  generate(memory: Memory, noise: number, random: Random): string;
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
   * search stands in for it wherever a query is in words.
   */
  readonly inWords?: Search;
  /** It takes exact names, and yet the model is taken to find them with no list. */
  readonly needsNoList?: boolean;
  /** It can answer only the queries that were exported. */
  readonly hasFixedQueries?: boolean;
  /** What every result under it assumes. */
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
