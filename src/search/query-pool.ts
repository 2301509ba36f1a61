import { at, cached, lazy } from '../base/collections.js';
import { mix, mixText, Random } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../vendors/sized-tool.js';
import { type Memory, memoryOf } from './generate-query.js';
import { createLabelResolver, type LabelledQuery } from './labelled-queries.js';
import { type Ranker, SearchError } from './ranker.js';
import type { Search } from './search.js';
import { guarded, matchesOf, queryFor, querySyntaxOf, rankerFor } from './searches.js';

/** A tool's recall is measured on this many queries, and as many are exported. */
export const QUERIES_PER_TOOL = 16;
/** Sessions draw on far more. With few, the luck of one seed's queries would pass for a result, outside its interval. */
export const QUERIES_DRAWN_FROM = 1024;
const MOST_RANKINGS_KEPT = 200_000;

/** Each tool's seeded queries. Each one is searched when first drawn, and remembered as tool ids. */
export class QueryPool {
  private readonly ranker: () => Ranker;
  private readonly labelled = new Map<number, string[]>();
  private readonly memories = new Map<number, { memory: Memory; seed: number }>();
  private readonly rankings = new Map<number, { depth: number; ids: readonly number[] }>();

  constructor(
    private readonly tools: readonly SizedTool[],
    private readonly search: Search,
    private readonly seed: number,
    private readonly noise: number,
    labelled: readonly LabelledQuery[] = [],
  ) {
    this.ranker = lazy(() => rankerFor(tools, search));
    const resolve = lazy(() => createLabelResolver(tools));
    for (const entry of labelled) {
      const { expected, server } = entry;
      for (const { id } of expected.flatMap((label) => resolve()(label, server)))
        cached(this.labelled, id, () => []).push(queryFor(search, entry));
    }
  }

  /** How many tools have labelled queries. */
  get labelledTools(): number {
    return this.labelled.size;
  }

  /** How many queries a tool has: its labelled ones, or else so many generated ones. */
  sizeFor(tool: number, generated = QUERIES_PER_TOOL): number {
    return this.labelled.get(tool)?.length ?? generated;
  }

  /** What the tool's query of this index returns. */
  matches(tool: number, index: number, limit: number, isUpFront: (id: number) => boolean): readonly number[] {
    return matchesOf(this.search, (depth) => this.ranking(tool, index, depth), limit, isUpFront);
  }

  /** The share of a tool's queries that find it. */
  recall(tool: number, limit: number, isUpFront: (id: number) => boolean = () => false): number {
    const queries = this.sizeFor(tool);
    let found = 0;
    for (let index = 0; index < queries; index++)
      found += Number(this.matches(tool, index, limit, isUpFront).includes(tool));
    return found / queries;
  }

  private ranking(tool: number, index: number, depth: number): readonly number[] {
    const key = index * this.tools.length + tool;
    let known = this.rankings.get(key);
    if (!known || (known.depth < depth && known.ids.length >= known.depth)) {
      // A sweep over the limit asks for a little more each time, so a second search goes well past that.
      const deeper = Math.max(depth, 4 * (known?.depth ?? 0));
      known = { depth: deeper, ids: this.run(tool, index, deeper) };
      if (this.rankings.size >= MOST_RANKINGS_KEPT) this.rankings.clear();
      this.rankings.set(key, known);
    }
    return known.depth === depth ? known.ids : known.ids.slice(0, depth);
  }

  query(id: number, index: number): string {
    const labelled = this.labelled.get(id)?.[index];
    if (labelled !== undefined) return labelled;
    const tool = at(this.tools, id);
    const { memory, seed } = cached(this.memories, id, () => ({
      memory: memoryOf(tool.name, tool.source.description),
      seed: mixText(this.seed, toolKey(tool)),
    }));
    const random = new Random(mix(seed, index));
    return querySyntaxOf(this.search).generate(memory, this.noise, random);
  }

  private run(id: number, index: number, depth: number): readonly number[] {
    const [ranker, query] = [this.ranker(), this.query(id, index)];
    if (!this.labelled.has(id)) return ranker(query, depth);
    try {
      return guarded(this.search, () => ranker(query, depth));
    } catch (error) {
      // The API answers an invalid query with an error, and the model tries again. A timeout is never a miss.
      if (error instanceof SearchError && error.code === 'invalid_tool_input') return [];
      throw error;
    }
  }
}
