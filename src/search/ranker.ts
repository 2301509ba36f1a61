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

/** Sums scores per tool, and yields the best. Equal scores go in the order of their indexes. */
export class Scoreboard {
  private readonly scores: Float64Array;
  private scored: number[] = [];

  constructor(size: number) {
    this.scores = new Float64Array(size);
  }

  add(index: number, score: number): void {
    const before = this.scores[index] as number;
    if (before === 0 && score > 0) this.scored.push(index);
    this.scores[index] = before + score;
  }

  /** The best `limit`, after which the board is empty again. */
  takeBest(limit: number, accept: (index: number) => boolean = () => true): number[] {
    const { scores, scored } = this;
    const comesBefore = (a: number, b: number): boolean =>
      (scores[a] as number) > (scores[b] as number) || (scores[a] === scores[b] && a < b);
    let best: number[] = [];
    if (limit > MOST_BY_INSERTION)
      best = scored
        .filter(accept)
        .sort((a, b) => (comesBefore(a, b) ? -1 : 1))
        .slice(0, limit);
    else
      for (const index of scored) {
        let place = Math.min(best.length, limit - 1);
        if ((best.length === limit && !comesBefore(index, best[place] as number)) || !accept(index)) continue;
        for (; place > 0 && comesBefore(index, best[place - 1] as number); place--)
          best[place] = best[place - 1] as number;
        best[place] = index;
      }
    for (const index of scored) scores[index] = 0;
    this.scored = [];
    return best;
  }
}

/** Adds a tool to the list under a key. Tools must come in rising order. */
export function post(postings: Map<string, number[]>, key: string, index: number): void {
  const list = postings.get(key);
  if (!list) postings.set(key, [index]);
  else if (list[list.length - 1] !== index) list.push(index);
}
