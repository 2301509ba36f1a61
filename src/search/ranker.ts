import type { Server, Tool } from '../catalog/catalog.js';

/** What a search sees of a tool. */
export interface Searchable {
  readonly name: string;
  readonly sentName: string;
  readonly role: string;
  readonly source: Tool;
  readonly owner?: Server;
}

/** Runs a query, and gives up to `limit` indexes into the tools, best first. */
export type Ranker = (query: string, limit: number) => number[];

/** The API's codes, and one of ours for valid Python that JavaScript cannot express. */
export type SearchErrorCode = 'invalid_tool_input' | 'execution_time_exceeded' | 'unsupported_pattern';

export class SearchError extends Error {
  constructor(
    readonly code: SearchErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function checkQueryLength(query: string, mostChars: number): void {
  if (query.length > mostChars && [...query].length > mostChars)
    throw new SearchError('invalid_tool_input', `the query is over ${mostChars} characters`);
}

/** Past this many matches, sorting is quicker. */
const MOST_BY_INSERTION = 200;

const acceptAll = (): boolean => true;

/** Sums scores per tool, and yields the best. Equal scores go in the order of their indexes. */
export class Scoreboard {
  private readonly scores: Float64Array;
  /** The indexes that have a score are the first `size` of these. */
  private readonly scored: Int32Array;
  private size = 0;

  constructor(toolCount: number) {
    this.scores = new Float64Array(toolCount);
    this.scored = new Int32Array(toolCount);
  }

  /** Adds to each of some tools its own score. */
  add(indexes: readonly number[], amounts: readonly number[]): void {
    const { scores, scored } = this;
    for (let position = 0; position < indexes.length; position++) {
      const index = indexes[position] as number;
      const amount = amounts[position] as number;
      if (scores[index] === 0 && amount > 0) scored[this.size++] = index;
      scores[index] = (scores[index] as number) + amount;
    }
  }

  /** The best `limit`, after which the board is empty again. */
  takeBest(limit: number, accept: (index: number) => boolean = acceptAll): number[] {
    const best = limit > MOST_BY_INSERTION ? this.sorted(accept).slice(0, limit) : this.fewBest(limit, accept);
    while (this.size > 0) this.scores[this.scored[--this.size] as number] = 0;
    return best;
  }

  private sorted(accept: (index: number) => boolean): number[] {
    return [...this.scored.subarray(0, this.size)].filter(accept).sort((a, b) => (this.comesBefore(a, b) ? -1 : 1));
  }

  private fewBest(limit: number, accept: (index: number) => boolean): number[] {
    const best: number[] = [];
    for (let position = 0; position < this.size; position++) {
      const index = this.scored[position] as number;
      let place = Math.min(best.length, limit - 1);
      if ((best.length === limit && !this.comesBefore(index, best[place] as number)) || !accept(index)) continue;
      for (; place > 0 && this.comesBefore(index, best[place - 1] as number); place--)
        best[place] = best[place - 1] as number;
      best[place] = index;
    }
    return best;
  }

  private comesBefore(a: number, b: number): boolean {
    const { scores } = this;
    return (scores[a] as number) > (scores[b] as number) || (scores[a] === scores[b] && a < b);
  }
}

/** Adds a tool to the list under a key. Tools must come in rising order. */
export function post(postings: Map<string, number[]>, key: string, index: number): void {
  const list = postings.get(key);
  if (!list) postings.set(key, [index]);
  else if (list[list.length - 1] !== index) list.push(index);
}
