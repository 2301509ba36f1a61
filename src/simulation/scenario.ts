import { sum } from 'd3-array';
import { at, cached } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { type Catalog, toolKey } from '../catalog/catalog.js';
import { resolveReference } from '../catalog/references.js';
import { type Client, findClient, type LoadEffect, type SearchKind } from '../providers/clients.js';
import { asksForLongWindow, findModel, type Model } from '../providers/models.js';
import type { CacheLifetime } from '../providers/prices.js';
import { buildToolset, builtinTokens, serverTools, type Toolset } from '../providers/toolset.js';
import { type QueryOptions, QueryPool } from '../search/query-pool.js';
import { CALIBRATIONS, proseTokens } from '../tokens/estimate.js';
import type { Tokenizer } from '../tokens/size.js';

/** A client compacts when this little of the window is left. */
const COMPACTION_MARGIN_TOKENS = 33_000;
const LONG_WINDOW_TOKENS = 1_000_000;
const TOOLSETS_REMEMBERED = 4;

export interface ScenarioSettings extends Omit<QueryOptions, 'search'> {
  readonly client: string | Client;
  readonly model: string | Model;
  readonly tokenizer: Tokenizer;
  readonly alwaysLoad: readonly string[];
  readonly search?: SearchKind;
  readonly limit: number;
  readonly attempts: number;
  readonly searchTokens?: number;
  readonly cache: CacheLifetime;
  readonly warmPrefix: boolean;
  readonly unstableTools: boolean;
  readonly load?: LoadEffect;
  readonly batch: boolean;
  readonly window?: number;
  readonly summaryTokens: number;
  readonly overhead: number;
  readonly baselineEager?: number;
  readonly baselineLazy?: number;
  readonly descriptionCap?: number;
  readonly maxResultTokens?: number;
  readonly counterFails: boolean;
}

/** What the client sends whatever the servers are, in the study's units. */
interface FixedSizes {
  readonly systemTokens: number;
  readonly firstMessageTokens: number;
  readonly coreTokens: number;
  readonly deferrableTokens: number;
  readonly searchToolTokens: number;
  readonly namesHeadingTokens: number;
}

/** Everything about a session except its policy and its script. */
export interface Scenario {
  readonly settings: ScenarioSettings;
  readonly toolset: Toolset;
  readonly search: SearchKind;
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
  const { client, model, baseline } = toolset;
  const search = settings.search ?? at(client.searches, 0);
  const isLong = typeof settings.model === 'string' && asksForLongWindow(settings.model);
  const windowTokens = settings.window ?? (isLong ? LONG_WINDOW_TOKENS : (baseline.windowTokens ?? model.windowTokens));
  const fixed = fixedSizes(toolset, search);
  return {
    settings,
    toolset,
    search,
    queries: queriesFor(toolset, { ...settings, search }),
    pinned: pinsOf(toolset, settings.alwaysLoad),
    windowTokens,
    compactAtTokens: Math.max(
      0,
      Math.min(baseline.compactAtTokens ?? windowTokens, windowTokens - COMPACTION_MARGIN_TOKENS),
    ),
    fixed,
    adjustment: adjustmentFor(toolset, fixed, settings),
  };
}

export function shipsSearch({ toolset, search }: Scenario): boolean {
  return toolset.client.searches.includes(search);
}

export function pinsOf(toolset: Toolset, alwaysLoad: readonly string[]): Uint8Array {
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

const toolsets = new WeakMap<Catalog, { key: readonly unknown[]; toolset: Toolset }[]>();
const pools = new WeakMap<Toolset, Map<SearchKind, { key: readonly unknown[]; pool: QueryPool }>>();
const isSameKey = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.every((part, index) => part === b[index]);

/** Counting is the slow part, so a catalog's last few toolsets are remembered for sweeps and the page. */
function toolsetFor(catalog: Catalog, settings: ScenarioSettings): Toolset {
  const {
    client,
    model,
    tokenizer,
    descriptionCap = catalog.setup?.descriptionCap,
    maxResultTokens = catalog.setup?.maxResultTokens,
  } = settings;
  const key = [client, model, tokenizer, descriptionCap, maxResultTokens];
  const recent = cached(toolsets, catalog, () => []);
  const known = recent.find((entry) => isSameKey(entry.key, key));
  if (known) return known.toolset;

  const record = typeof client === 'string' ? findClient(client) : client;
  const configured = {
    ...record,
    caps:
      record.caps && descriptionCap !== undefined
        ? { description: descriptionCap, loadedDescription: descriptionCap, instructions: descriptionCap }
        : record.caps,
    results: record.results && { ...record.results, maxTokens: maxResultTokens ?? record.results.maxTokens },
  };
  const toolset = buildToolset(catalog, configured, typeof model === 'string' ? findModel(model) : model, tokenizer);
  if (recent.unshift({ key, toolset }) > TOOLSETS_REMEMBERED) recent.pop();
  return toolset;
}

function queriesFor(toolset: Toolset, options: QueryOptions): QueryPool {
  const latest = cached(pools, toolset, () => new Map());
  const key = [options.seed, options.noise, options.queries];
  const known = latest.get(options.search);
  if (known && isSameKey(known.key, key)) return known.pool;
  const pool = new QueryPool(toolset.tools, options);
  latest.set(options.search, { key, pool });
  return pool;
}

function fixedSizes({ baseline, client, units }: Toolset, search: SearchKind): FixedSizes {
  const prose = (tokens: number): number => Math.round(proseTokens({ tokens }, units));
  const tokensOf = (role: string): number =>
    sum(baseline.builtinTools, (tool) => (tool.role === role ? builtinTokens(tool, units) : 0));
  const hosted = client.hostedSearchTokens?.[search === 'regex' ? 'regex' : 'bm25'] ?? 0;
  return {
    systemTokens: prose(baseline.systemTokens),
    firstMessageTokens: prose(baseline.firstMessageTokens.eager),
    coreTokens: tokensOf('core'),
    deferrableTokens: tokensOf('deferrable'),
    searchToolTokens: tokensOf('search') + prose(hosted / CALIBRATIONS.old.perProseToken),
    namesHeadingTokens: prose(baseline.firstMessageTokens.lazy - baseline.firstMessageTokens.eager),
  };
}

/** The lazy figure fixes the text and core tools; the gap between the two figures fixes the deferrable built-ins. */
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
