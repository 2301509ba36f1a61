import { mean, median, range, rollups, sort } from 'd3-array';
import { at, unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { listSome } from '../base/format.js';
import { type Catalog, toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { knownTools } from '../clients/toolset.js';
import { buildScenario, type Scenario } from '../policies/scenario.js';
import { BM25 } from '../search/bm25.js';
import { createLabelResolver, type LabelledQuery } from '../search/labelled-queries.js';
import { SearchError, type SearchErrorCode } from '../search/ranker.js';
import { guarded, matchesOf, queryFor, rankerFor } from '../search/searches.js';
import type { Options } from '../settings/settings.js';
import { contextOf, type ResultContext } from './shared/context.js';
import { resolveQuestion } from './shared/question.js';

/** Ranks are looked for this far down, or to the limit if that is further. */
const RANK_DEPTH = 50;

export interface ToolReference {
  readonly type: 'tool_reference';
  readonly tool_name: string;
}

export interface SearchResult extends ResultContext {
  readonly matches?: readonly ToolReference[];
  /** What loading each match adds to the context. */
  readonly matchTokens?: readonly number[];
  readonly error?: SearchErrorCode;
  readonly message?: string;
}

export interface Recall extends ResultContext {
  readonly queries: number;
  readonly limit: number;
  /** The mean over queries of the share of their expected tools that came within the limit. */
  readonly recall: number;
  /** The mean of 1 ÷ the rank of a query's first expected tool, and 0 where none is within `rankDepth`. */
  readonly meanReciprocalRank: number;
  /** Of the queries that found one within `rankDepth`. */
  readonly medianRank: number | null;
  readonly rankDepth: number;
  /** Queries that the API would refuse. They count as misses. */
  readonly invalidQueries: number;
  readonly missed: readonly { readonly tool: string; readonly misses: number; readonly queries: number }[];
}

/** A typed query is seldom a list of exact names, and Claude Code's keyword search also takes `select:`. */
function scenarioFor(catalog: Catalog, options: Options): Scenario {
  const { settings } = resolveQuestion(catalog, options);
  const scenario = buildScenario(catalog, settings);
  return scenario.search.inWords && !settings.search
    ? buildScenario(catalog, { ...settings, search: scenario.search.inWords })
    : scenario;
}

function run({ toolset, search, pinned }: Scenario, query: string, limit: number): SizedTool[] {
  const ranker = rankerFor(toolset.tools, search);
  const find = (): readonly number[] =>
    search.isDirect?.(query)
      ? ranker(query, limit)
      : matchesOf(
          search,
          (depth) => ranker(query, depth),
          limit,
          (id) => pinned[id] === 1,
        );
  return guarded(search, find).map((id) => at(toolset.tools, id));
}

/** One search. A query that the API would refuse gives its error code. */
export function search(catalog: Catalog, query: string, options: Options = {}): SearchResult {
  const scenario = scenarioFor(catalog, options);
  try {
    const tools = run(scenario, query, scenario.settings.limit);
    return {
      ...contextOf(scenario),
      matches: tools.map(({ sentName }) => ({ type: 'tool_reference', tool_name: sentName })),
      matchTokens: tools.map(({ id, loadedTokens }) => (scenario.pinned[id] ? 0 : loadedTokens)),
    };
  } catch (error) {
    if (!(error instanceof SearchError)) throw error;
    return { ...contextOf(scenario), error: error.code, message: error.message };
  }
}

/** Every query in words that a simulation can make, each with the tool that it is for. */
export function seededQueries(catalog: Catalog, options: Options = {}): LabelledQuery[] {
  const { toolset, queries } = buildScenario(catalog, resolveQuestion(catalog, { ...options, search: BM25 }).settings);
  return knownTools(toolset).flatMap((tool) =>
    range(queries.exportedFor(tool.id)).map((index) => ({
      query: queries.query(tool.id, index),
      expected: [toolKey(tool)],
    })),
  );
}

export function measureRecall(catalog: Catalog, queries: readonly LabelledQuery[], options: Options = {}): Recall {
  // Recall is a property of the search, so here a pinned tool competes like any other.
  const prepared = scenarioFor(catalog, options);
  const scenario = { ...prepared, pinned: new Uint8Array(prepared.pinned.length) };
  const { limit } = scenario.settings;
  const rankDepth = Math.max(limit, RANK_DEPTH);
  const resolve = createLabelResolver(scenario.toolset.tools);
  const unknown = unique(queries.flatMap(({ expected }) => expected.filter((label) => resolve(label).length === 0)));
  let invalidQueries = 0;

  const ranking = (query: string): SizedTool[] => {
    try {
      return run(scenario, query, rankDepth);
    } catch (error) {
      if (!(error instanceof SearchError) || error.code !== 'invalid_tool_input') throw error;
      invalidQueries++;
      return [];
    }
  };
  const scored = queries.flatMap((labelled) => {
    const { expected, server } = labelled;
    const wanted = unique(expected)
      .map((label) => resolve(label, server))
      .filter((tools) => tools.length > 0);
    if (wanted.length === 0) return [];
    const ranked = ranking(queryFor(scenario.search, labelled));
    return [
      wanted.map((tools) => ({
        tool: toolKey(at(tools, 0)),
        rank: ranked.findIndex((tool) => tools.includes(tool)) + 1 || Number.POSITIVE_INFINITY,
      })),
    ];
  });
  if (scored.length === 0)
    throw new InputError(
      '--queries',
      'no query expects a tool of this catalog',
      'Check that the catalog is the one that the queries were labelled on.',
    );

  const bestRanks = scored.map((labels) => Math.min(...labels.map(({ rank }) => rank)));
  const perTool = rollups(
    scored.flat(),
    (labels) => ({ misses: labels.filter(({ rank }) => rank > limit).length, queries: labels.length }),
    ({ tool }) => tool,
  );
  const context = contextOf(scenario);
  return {
    ...context,
    notes: [
      ...context.notes,
      ...(unknown.length > 0 ? [`Labels that name no tool here are left out: ${listSome(unknown)}.`] : []),
    ],
    queries: scored.length,
    limit,
    recall: mean(scored, (labels) => mean(labels, ({ rank }) => Number(rank <= limit))) as number,
    meanReciprocalRank: mean(bestRanks, (rank) => 1 / rank) as number,
    medianRank: median(bestRanks.filter(Number.isFinite)) ?? null,
    rankDepth,
    invalidQueries,
    missed: sort(
      perTool.map(([tool, counts]) => ({ tool, ...counts })).filter(({ misses }) => misses > 0),
      ({ misses }) => -misses,
    ),
  };
}
