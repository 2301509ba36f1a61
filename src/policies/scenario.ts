import { sum } from 'd3-array';
import { remembered, unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { type AssumedSize, withAssumedServers } from '../catalog/assumed-servers.js';
import { type Catalog, toolKey } from '../catalog/catalog.js';
import { resolveReference } from '../catalog/references.js';
import { clientOf, inModeFor, setupFor } from '../clients/clients.js';
import type { Client, LoadEffect } from '../clients/records.js';
import { buildToolset, serverTools, type Toolset } from '../clients/toolset.js';
import type { Model } from '../providers/model-record.js';
import { cacheLifetime, modelOf, modifiersIn, multiplierOf, windowAskedBy } from '../providers/providers.js';
import { BM25 } from '../search/bm25.js';
import type { LabelledQuery } from '../search/labelled-queries.js';
import { QueryPool } from '../search/query-pool.js';
import type { Search } from '../search/search.js';
import { findSearch } from '../search/searches.js';
import type { Tokenizer } from '../tokens/size.js';
import { tokensIn } from '../tokens/size.js';

export interface ScenarioSettings {
  readonly client: string | Client;
  readonly model: string | Model;
  readonly tokenizer: Tokenizer;
  /** Under `task`, the client runs with no person. */
  readonly preset?: string;
  readonly alwaysLoad: readonly string[];
  readonly search?: string | Search;
  readonly seed: number;
  readonly noise: number;
  readonly queries?: readonly LabelledQuery[];
  readonly limit: number;
  readonly attempts: number;
  readonly searchTokens?: number;
  readonly gatewayTokens: number;
  readonly wrapperTokens: number;
  readonly cache: string;
  /** Without it, the measured share for the cache's lifetime. */
  readonly warmShare?: number;
  /** Another spelling of a `warmShare` of 1 or 0. */
  readonly warmPrefix?: boolean;
  readonly sharedPrefix: boolean;
  /** `sharedPrefix` comes from a preset, and so holds only as often as the number of sessions allows. */
  readonly isSharingAssumed?: boolean;
  readonly sessionsPerMonth: number;
  readonly unstableTools: boolean;
  readonly load?: LoadEffect;
  readonly batch: boolean;
  /** Without it, whether the setup is signed in to one. */
  readonly subscription?: boolean;
  readonly window?: number;
  readonly compactAt?: number;
  readonly keepsIdleContext: boolean;
  readonly summaryTokens: number;
  readonly overhead: number;
  readonly baselineEager?: number;
  readonly baselineLazy?: number;
  readonly descriptionCap?: number;
  readonly maxResultTokens?: number;
  readonly counterFails: boolean;
  /** Queries are made from this catalog's wording of each tool, so that two catalogs are searched with the same ones. */
  readonly queriesFrom?: Catalog;
  /** Why the user's setup gets no dollars and no advice. */
  readonly unpriced?: string;
  /** How large the unknown servers are taken to be. */
  readonly assumedSize?: AssumedSize;
}

/** What the client sends whatever the servers are, in the toolset's encoding. */
interface FixedSizes {
  readonly systemTokens: number;
  readonly firstMessageTokens: number;
  /** The part of the first message that is the user's memory files and skills. */
  readonly ownTokens: number;
  readonly coreTokens: number;
  readonly deferrableTokens: number;
  readonly searchToolTokens: number;
  readonly namesHeadingTokens: number;
}

/** Everything about a session except its policy and its script. */
export interface Scenario {
  readonly settings: ScenarioSettings;
  readonly toolset: Toolset;
  readonly search: Search;
  readonly queries: QueryPool;
  /** By tool id: 1 where the tool is exempt from deferral. */
  readonly pinned: Uint8Array;
  readonly windowTokens: number;
  readonly compactAtTokens: number;
  readonly fixed: FixedSizes;
  /** What must be added to the recorded baseline to give the user's own figures. */
  readonly adjustment: { readonly systemTokens: number; readonly deferrableTokens: number };
}

export function buildScenario(catalog: Catalog, settings: ScenarioSettings): Scenario {
  const toolset = toolsetFor(catalog, settings);
  const { client, model, baseline, setup } = toolset;
  const search = searchOn(client, settings.search ?? client.searches[0] ?? BM25);
  const askedTokens = typeof settings.model === 'string' ? windowAskedBy(settings.model) : undefined;
  const windowTokens = settings.window ?? askedTokens ?? setup?.window ?? baseline.windowTokens ?? model.windowTokens;
  cacheLifetime(model, settings.cache);
  const fixed = fixedSizes(toolset, search);
  return {
    settings,
    toolset,
    search,
    queries: queriesFor(toolset, search, settings),
    pinned: pinsOf(toolset, settings.alwaysLoad),
    windowTokens,
    compactAtTokens: compactionLine(toolset, windowTokens, settings.compactAt),
    fixed,
    adjustment: adjustmentFor(toolset, fixed, settings),
  };
}

function searchOn({ searchAliases = {} }: Client, given: string | Search): Search {
  return findSearch(typeof given === 'string' ? (searchAliases[given] ?? given) : given);
}

export function withSearch(scenario: Scenario, search: Search): Scenario {
  return { ...scenario, search, queries: queriesFor(scenario.toolset, search, scenario.settings) };
}

function queriesFor({ tools }: Toolset, search: Search, settings: ScenarioSettings): QueryPool {
  return queryPoolOf(tools, search, settings.seed, settings.noise, settings.queries, settings.queriesFrom);
}

function compactionLine({ client, baseline, setup }: Toolset, windowTokens: number, given?: number): number {
  const { compactWindow, compactPercent = client.compactPercent ?? 100 } = setup ?? {};
  const window = Math.min(windowTokens, compactWindow ?? windowTokens);
  const recorded = given ?? (compactWindow === undefined ? baseline.compactAtTokens : undefined);
  return Math.max(
    0,
    Math.min(recorded ?? window, window - client.compactionMarginTokens, Math.floor((window * compactPercent) / 100)),
  );
}

export function shipsSearch({ toolset, search }: Scenario): boolean {
  return toolset.client.searches.some((name) => findSearch(name) === search);
}

export function shareOfWindow({ windowTokens }: Scenario, percent: number): number {
  return Math.floor((windowTokens * percent) / 100);
}

function pinsOf(toolset: Toolset, alwaysLoad: readonly string[]): Uint8Array {
  const pinned = new Uint8Array(toolset.tools.length);
  for (const { id, isPinned } of toolset.tools) pinned[id] = Number(isPinned);
  for (const given of alwaysLoad) {
    const reference = resolveReference(toolset.catalog, given, '--always-load');
    const whole = serverTools(toolset, reference);
    const named = whole.length > 0 ? whole : serverTools(toolset).filter((tool) => toolKey(tool) === reference);
    for (const { id } of named) pinned[id] = 1;
  }
  return pinned;
}

const withCaps = remembered((client: Client, cap?: number, maxResultTokens?: number): Client => {
  const { caps, results } = client;
  return {
    ...client,
    caps: caps && cap !== undefined ? { description: cap, loadedDescription: cap, instructions: cap } : caps,
    results: results && {
      ...results,
      maxTokens: maxResultTokens ?? results.maxTokens,
      maxChars:
        results.isCut && maxResultTokens ? (maxResultTokens * results.maxChars) / results.maxTokens : results.maxChars,
    },
  };
});

/** Counting and searching are the slow parts, so sweeps and the page reuse recent toolsets and their queries. */
const toolsetOf = remembered(
  (
    catalog: Catalog,
    client: Client,
    model: Model,
    tokenizer: Tokenizer,
    cap?: number,
    maxResultTokens?: number,
  ): Toolset => {
    const configured = withCaps(client, cap, maxResultTokens);
    return buildToolset(catalog, configured, model, tokenizer);
  },
);
const queryPoolOf = remembered((...args: ConstructorParameters<typeof QueryPool>) => new QueryPool(...args));

/** What fast mode, a regional endpoint or the like multiplies the model's prices by. */
export function priceFactorOf(catalog: Catalog, { client, model }: Pick<ScenarioSettings, 'client' | 'model'>): number {
  const modifiers = [
    ...(setupFor(catalog, clientOf(client))?.priceModifiers ?? []),
    ...(typeof model === 'string' ? modifiersIn(model) : []),
  ];
  return unique(modifiers).reduce((factor, modifier) => factor * (multiplierOf(modifier, modelOf(model)) ?? 1), 1);
}

/** A model as one client runs it: at the prices that apply, and perhaps without tool search. */
const asRun = remembered(
  (model: Model, { cannotDeferOn, defersOnAnyModel = false, windowTokensOn = {} }: Client, factor: number): Model => {
    const { input, read, output } = model.usdPerMillionTokens;
    return {
      ...model,
      usdPerMillionTokens: { input: factor * input, read: factor * read, output: factor * output },
      windowTokens: windowTokensOn[model.id] ?? windowTokensOn[model.provider ?? ''] ?? model.windowTokens,
      supportsToolSearch: (model.supportsToolSearch || defersOnAnyModel) && !cannotDeferOn?.includes(model.id),
    };
  },
);

function toolsetFor(catalog: Catalog, settings: ScenarioSettings): Toolset {
  const { client, model, tokenizer, descriptionCap, maxResultTokens } = settings;
  const setup = setupFor(catalog, clientOf(client));
  return toolsetOf(
    withAssumedServers(catalog, settings.assumedSize ?? 'typical'),
    inModeFor(clientOf(client), modelOf(model), settings.preset === 'task'),
    asRun(modelOf(model), clientOf(client), priceFactorOf(catalog, settings)),
    tokenizer,
    descriptionCap ?? setup?.descriptionCap,
    maxResultTokens ?? setup?.maxResultTokens,
  );
}

function fixedSizes({ baseline, client, encoding, setup, deniedLineTokens }: Toolset, search: Search): FixedSizes {
  const tokensOf = (role: string): number =>
    sum(baseline.builtinTools, (tool) => (tool.role === role ? tokensIn(tool.tokens, encoding) : 0));
  // A search that the provider does not host is given the size of the first that it does.
  const hosted = client.hostedSearchTokens?.[search.name] ?? Object.values(client.hostedSearchTokens ?? {})[0];
  const firstMessageTokens = tokensIn(baseline.firstMessageTokens.eager, encoding);
  // A baseline from `listen` was measured with the user's own text in it.
  const { memory, skills, added, removed, observed = 0 } = (!baseline.holdsInstructionsOf && setup?.overhead) || {};
  const ownTokens = tokensIn(memory, encoding) + tokensIn(skills, encoding);
  return {
    systemTokens: tokensIn(baseline.systemTokens, encoding),
    firstMessageTokens:
      firstMessageTokens + observed + ownTokens + tokensIn(added, encoding) - tokensIn(removed, encoding),
    ownTokens,
    coreTokens: tokensOf('core'),
    deferrableTokens: tokensOf('deferrable'),
    searchToolTokens: tokensOf('search') + tokensIn(hosted, encoding),
    namesHeadingTokens: tokensIn(baseline.firstMessageTokens.lazy, encoding) - firstMessageTokens - deniedLineTokens,
  };
}

/**
 * Fits the baseline to the user's own first requests. `--baseline-lazy` decides the size of what is always sent, and
 * its gap to `--baseline-eager` decides the size of the deferrable built-ins.
 */
function adjustmentFor(
  toolset: Toolset,
  fixed: FixedSizes,
  { baselineEager, baselineLazy }: ScenarioSettings,
): Scenario['adjustment'] {
  const shared = toolset.preambleTokens + fixed.systemTokens + fixed.firstMessageTokens + fixed.coreTokens;
  const eagerGap = baselineEager === undefined ? undefined : baselineEager - shared - fixed.deferrableTokens;
  const lazyGap =
    baselineLazy === undefined ? undefined : baselineLazy - shared - fixed.searchToolTokens - fixed.namesHeadingTokens;
  const systemTokens = lazyGap ?? eagerGap ?? 0;
  const deferrableTokens = (eagerGap ?? systemTokens) - systemTokens;
  if (fixed.systemTokens + systemTokens < 0 || fixed.deferrableTokens + deferrableTokens < 0) {
    throw new InputError(
      '--baseline-eager, --baseline-lazy',
      `these are too small for what ${toolset.client.id} always sends`,
      'Give the first request with no servers, in the units of --tokenizer.',
    );
  }
  return { systemTokens, deferrableTokens };
}
