import { unique } from '../base/collections.js';
import { InputError, quote } from '../base/error.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { createLabelResolver } from './labelled-queries.js';
import type { Search } from './search.js';

/** Gives tools by name, best first: each a bare name, a sent name or `SERVER/TOOL`. */
export type SearchFunction = (query: string, limit: number) => readonly string[];

/** Makes a search from a function. Names that the catalog lacks are passed over, so one function serves any part of it. */
export function searchBy(name: string, find: SearchFunction): Search {
  return {
    name,
    index(tools) {
      const resolve = createLabelResolver(tools as readonly SizedTool[]);
      const indexes = new Map(tools.map((tool, index) => [tool, index]));
      return (query, limit) => {
        const found = find(query, limit).flatMap((label) => resolve(label).map((tool) => indexes.get(tool) as number));
        return [...new Set(found)].slice(0, limit);
      };
    },
  };
}

/** A search whose answers were worked out beforehand. */
export function searchFromRankings(rankings: ReadonlyMap<string, readonly string[]>, place: string): Search {
  const search = searchBy('rankings', (query) => {
    const ranking = rankings.get(query.trim());
    if (ranking) return ranking;
    throw new InputError(
      place,
      `has no ranking for the query ${quote(query)}`,
      'Rank every query from search --export-queries, made with the same catalog, --seed, --noise and --queries.',
    );
  });
  const names = unique([...rankings.values()].flat());
  return {
    ...search,
    hasFixedQueries: true,
    index(tools) {
      const resolve = createLabelResolver(tools as readonly SizedTool[]);
      if (tools.length > 0 && names.length > 0 && names.every((name) => resolve(name).length === 0))
        throw new InputError(
          place,
          `ranks no tool of this catalog, as ${quote(names[0])} shows`,
          'Name each tool as NAME or SERVER/TOOL.',
        );
      return search.index(tools);
    },
  };
}
