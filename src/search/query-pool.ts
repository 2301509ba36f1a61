import { mean, range } from 'd3-array';
import { at, cached, compareText, lazy, remembered } from '../base/collections.js';
import { mix, mixText, Random } from '../base/random.js';
import type { Tool } from '../catalog/catalog.js';
import { type Catalog, toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { type Clues, cluesTo } from './generate-query.js';
import { createLabelResolver, type LabelledQuery } from './labelled-queries.js';
import { SearchError } from './ranker.js';
import type { Search } from './search.js';
import { guarded, isUsersOwn, matchesOf, queryFor, querySyntaxOf, rankerFor } from './searches.js';

/** A tool's recall is measured on this many queries, and as many are exported. */
export const QUERIES_PER_TOOL = 16;
/** Sessions draw on far more. With few, the luck of one seed's queries would pass for a result, outside its interval. */
const QUERIES_DRAWN_FROM = 256;
const MOST_RANKINGS_KEPT = 200_000;

/** Servers are searched in the order of their names, so that the order of the user's files decides nothing. */
const inServerOrder = remembered((tools: readonly SizedTool[]) =>
  tools.toSorted((a, b) => compareText(a.server, b.server)),
);

/** The catalogs of one study share most of their tools. */
const cluesOf = remembered((tool: Tool, server: string) => cluesTo(server, tool));

const toolsByKey = remembered(
  ({ servers }: Catalog) =>
    new Map(
      servers.flatMap(({ name, tools }) => tools.map((tool) => [toolKey({ server: name, name: tool.name }), tool])),
    ),
);

/** A query's best matches, as far as they have been asked for. */
interface Ranking {
  readonly query: string;
  depth: number;
  ids: readonly number[];
}

/**
 * Each tool's queries, by index: its labelled ones, then generated first tries, then generated retries. Each is
 * searched when it is first drawn, and its matches are remembered.
 */
export class QueryPool {
  private readonly labelled = new Map<number, string[]>();
  private readonly clues = new Map<number, { clues: Clues; seed: number }>();
  /** By a tool and the index of its query, and by the query's text, which many indexes share. */
  private readonly rankings = new Map<number | string, Ranking>();

  /** @param wording Where this catalog has a tool too, queries are made from its wording there. */
  constructor(
    private readonly tools: readonly SizedTool[],
    private readonly search: Search,
    private readonly seed: number,
    private readonly noise: number,
    labelled: readonly LabelledQuery[] = [],
    private readonly wording?: Catalog,
  ) {
    const resolve = lazy(() => createLabelResolver(tools));
    for (const entry of labelled)
      for (const { id } of entry.expected.flatMap((label) => resolve()(label, entry.server)))
        cached(this.labelled, id, () => []).push(queryFor(search, entry));
  }

  /** The ids of the tools that have labelled queries. */
  get labelledTools(): number[] {
    return [...this.labelled.keys()];
  }

  /** How many queries measure a tool's recall: its labelled ones, or else some generated ones. */
  sizeFor(tool: number, generated = QUERIES_PER_TOOL): number {
    return this.labelled.get(tool)?.length ?? generated;
  }

  /** How many queries are exported for a tool. A user's own search is asked no others. */
  exportedFor(tool: number): number {
    return this.labelsOf(tool) + QUERIES_PER_TOOL;
  }

  /**
   * The index of the query for one attempt, counted from 0. A retry is always another query: the next labelled one
   * while there are any, and then a generated one.
   * @param draw A whole number that is the same for every attempt at one need.
   */
  indexFor(tool: number, attempt: number, draw: number): number {
    const labels = this.labelsOf(tool);
    if (attempt < labels) return (draw + attempt) % labels;
    if (isUsersOwn(this.search)) return labels + ((draw + attempt) % QUERIES_PER_TOOL);
    return labels + ((draw + attempt) % QUERIES_DRAWN_FROM) + (attempt > 0 ? QUERIES_DRAWN_FROM : 0);
  }

  /** What the tool's query of this index returns. */
  matches(tool: number, index: number, limit: number, isUpFront: (id: number) => boolean): readonly number[] {
    return matchesOf(this.search, (depth) => this.ranking(tool, index, depth), limit, isUpFront);
  }

  /** The share of a tool's first tries that find it. */
  recall(tool: number, limit: number, isUpFront: (id: number) => boolean = () => false): number {
    return mean(range(this.sizeFor(tool)), (index) =>
      Number(this.matches(tool, index, limit, isUpFront).includes(tool)),
    ) as number;
  }

  query(id: number, index: number): string {
    const labelled = this.labelled.get(id)?.[index];
    if (labelled !== undefined) return labelled;
    const tool = at(this.tools, id);
    const { clues, seed } = cached(this.clues, id, () => ({
      clues: cluesOf((this.wording && toolsByKey(this.wording).get(toolKey(tool))) ?? tool.source, tool.server),
      seed: mixText(this.seed, toolKey(tool)),
    }));
    const own = index - this.labelsOf(id);
    return querySyntaxOf(this.search).generate(
      clues,
      this.noise,
      new Random(mix(seed, own)),
      own >= QUERIES_DRAWN_FROM,
    );
  }

  private labelsOf(tool: number): number {
    return this.labelled.get(tool)?.length ?? 0;
  }

  private ranking(tool: number, index: number, depth: number): readonly number[] {
    const key = index * this.tools.length + tool;
    let known = this.rankings.get(key);
    if (!known) {
      if (this.rankings.size >= MOST_RANKINGS_KEPT) this.rankings.clear();
      const query = this.query(tool, index);
      known = cached(this.rankings, query, () => ({ query, depth: 0, ids: [] }));
      this.rankings.set(key, known);
    }
    if (known.depth < depth && known.ids.length >= known.depth) {
      // A sweep over the limit asks for a little more each time, so a second search goes well past that.
      const deeper = Math.max(depth, 4 * known.depth);
      known.ids = this.run(known.query, deeper, index < this.labelsOf(tool));
      known.depth = deeper;
    }
    return known.depth === depth ? known.ids : known.ids.slice(0, depth);
  }

  private run(query: string, depth: number, isLabelled: boolean): readonly number[] {
    const ordered = inServerOrder(this.tools);
    const ranker = rankerFor(ordered, this.search);
    const find = (): number[] => ranker(query, depth).map((place) => at(ordered, place).id);
    if (!isLabelled) return find();
    try {
      return guarded(this.search, find);
    } catch (error) {
      // The API answers an invalid query with an error, and the model tries again. A timeout is never a miss.
      if (error instanceof SearchError && error.code === 'invalid_tool_input') return [];
      throw error;
    }
  }
}
