/// <reference path="./wink.d.ts" />

import createEngine from 'wink-bm25-text-search';
import { remembered } from '../base/collections.js';
import type { Tool } from '../catalog/catalog.js';
import { argumentsOf } from '../catalog/schema.js';
import { checkQueryLength, post, type Ranker, Scoreboard, type Searchable } from './ranker.js';
import type { Search } from './search.js';
import { termsOf } from './terms.js';

const MOST_QUERY_CHARS = 500;
/** The API's weights are unpublished, so these are assumed. */
const FIELD_WEIGHTS = { name: 3, description: 2, arguments: 1 };
const FEWEST_DOCUMENTS = 3;
const WEIGHT_DECIMALS = 9;

/** Our emulation of the API's BM25 search. */
export const BM25: Search = { name: 'bm25', index: createBm25 };

/** The catalogs of one study share most of their tools. */
const fieldsOf = remembered((source: Tool, sentName: string) => {
  const terms: string[] = [];
  for (const { name, description } of argumentsOf(source)) termsOf(description, termsOf(name, terms));
  return { name: termsOf(sentName.replace(/^mcp__/, '')), description: termsOf(source.description), arguments: terms };
});

export function createBm25(tools: readonly Searchable[]): Ranker {
  const rank = indexBm25(
    tools,
    FIELD_WEIGHTS,
    (query) => termsOf(query),
    ({ sentName, source }) => fieldsOf(source, sentName),
  );
  return (query, limit) => {
    checkQueryLength(query, MOST_QUERY_CHARS);
    return rank(query, limit);
  };
}

/** BM25 with k1 = 1.2 and b = 0.75, over fields of terms. */
export function indexBm25<Name extends string>(
  tools: readonly Searchable[],
  fldWeights: Readonly<Record<Name, number>>,
  termsOfQuery: (query: string) => readonly string[],
  fieldsOf: (tool: Searchable) => Record<Name, string[]>,
): Ranker {
  const engine = createEngine();
  engine.defineConfig({ fldWeights });
  const postings = new Map<string, number[]>();
  for (const [index, tool] of tools.entries()) {
    const document = fieldsOf(tool);
    engine.addDoc(document, index);
    for (const terms of Object.values<string[]>(document)) for (const term of terms) post(postings, term, index);
  }
  for (let index = tools.length; index < FEWEST_DOCUMENTS; index++)
    engine.addDoc(Object.fromEntries(Object.keys(fldWeights).map((name) => [name, []])), index);
  engine.consolidate(WEIGHT_DECIMALS);

  // wink's own search() sorts every hit, at milliseconds a query. This sums the same weights and keeps only the best.
  const documents = engine.getDocs();
  const termIds = engine.getTokens();
  const weights = new Map<string, number[]>();
  const weigh = (term: string, holders: readonly number[]): number[] => {
    const own = holders.map((index) => documents[index]?.freq[termIds[term] as number] as number);
    weights.set(term, own);
    return own;
  };
  const board = new Scoreboard(tools.length);
  return (query, limit) => {
    for (const term of termsOfQuery(query)) {
      const holders = postings.get(term);
      if (holders) board.add(holders, weights.get(term) ?? weigh(term, holders));
    }
    return board.takeBest(limit);
  };
}
