import { groups, sum } from 'd3-array';
import { formatCount, formatShort, listAll, listSome, plural } from '../../base/format.js';
import { isObject } from '../../base/values.js';
import { ANY_RENDERING, assumedServer, knownServers } from '../../catalog/assumed-servers.js';
import { hasText, type ProfiledTool, type UnknownServer } from '../../catalog/catalog.js';
import { CLIENT_IDS } from '../../clients/clients.js';
import { DEFAULT_CLIENT } from '../../clients/products.js';
import { isWhollyDenied } from '../../clients/sent-tools.js';
import { titleOf } from '../../clients/setups.js';
import { knownTools, type Toolset } from '../../clients/toolset.js';
import { priceFactorOf, type Scenario, shipsSearch } from '../../policies/scenario.js';
import { QUERIES_PER_TOOL } from '../../search/query-pool.js';
import { takesExactNames } from '../../search/search.js';
import { isUsersOwn } from '../../search/searches.js';
import type { Settings } from '../../settings/settings.js';
import type { Encoding, Tokenizer } from '../../tokens/size.js';
import { tokensIn } from '../../tokens/size.js';
import { describeCutResults } from './cut-results.js';
import { idleWarnings } from './idle-settings.js';
import { describeRequest } from './request-notes.js';

export const NO_TOOLS_WARNING = 'There are no server tools in this study.';

export interface Bounds {
  readonly low: number;
  readonly high: number;
}

/** Null where any of the figures is unknown. */
export function boundsOf(figures: readonly (number | null)[]): Bounds | null {
  const known = figures.filter((figure) => figure !== null);
  return known.length < figures.length ? null : { low: Math.min(...known), high: Math.max(...known) };
}

export interface UnknownServerSize {
  readonly name: string;
  readonly reason: string;
  /** Its definitions, if it is like the bundled servers from the 10th to the 90th percentile. */
  readonly tokens: Bounds;
}

/** What every result says about itself. */
export interface ResultContext {
  readonly client: string;
  readonly model: string;
  readonly cache: string;
  readonly tokenizer: Tokenizer;
  readonly search: string;
  readonly windowTokens: number;
  /** These and `toolCount` leave out the unknown servers. */
  readonly servers: readonly string[];
  readonly toolCount: number;
  /** Each is taken to be of a typical size. */
  readonly unknownServers: readonly UnknownServerSize[];
  /** The user is on a subscription, so dollars are list prices that measure usage. */
  readonly isSubscription: boolean;
  /** Why there are no dollars and no advice: the client is not modelled, or the model has no price. */
  readonly unpriced: string | null;
  /** Some servers could not be sized. */
  readonly incomplete: boolean;
  /** Where the servers came from a user's own setup: whose it is, what was read, and what could not be seen. */
  readonly setup: {
    readonly client: string;
    /** False where toolsim does not know how that client loads tools. */
    readonly isModelled: boolean;
    /** Where each fact came from, where a transcript gave some. */
    readonly observed: readonly string[];
    readonly isSubscription: boolean;
    readonly read: readonly string[];
    readonly unseen: readonly string[];
    /** Memory files and skills. */
    readonly ownTokens: number;
  } | null;
  /** What a reader must know to read the figures rightly, the most pressing first. */
  readonly notes: readonly string[];
  /** Those of the notes that only say where figures came from. */
  readonly provenance: readonly string[];
  /** The date of the model's prices. */
  readonly pricesAsOf: string | null;
  /** Problems with the input. */
  readonly warnings: readonly string[];
}

function unknownServer(server: UnknownServer, encoding: Encoding): UnknownServerSize {
  const [low, high] = (['low', 'high'] as const).map((size) =>
    sum(assumedServer(server, size).tools as ProfiledTool[], ({ sizes }) =>
      tokensIn((sizes[ANY_RENDERING] ?? Object.values(sizes)[0])?.whole, encoding),
    ),
  ) as [number, number];
  return { name: server.name, reason: server.reason, tokens: { low, high } };
}

/** A result with every figure that rests on a price made null, where the setup has none. */
export function withKnownPrices<Result extends Pick<ResultContext, 'unpriced'>>(result: Result): Result {
  const blank = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(blank);
    if (!isObject(value)) return value;
    const restsOnPrice = (key: string): boolean =>
      /usd|^(saving|billSaving|verdict|range|sensitivity)/i.test(key) && !Array.isArray(value[key]);
    return Object.fromEntries(Object.entries(value).map(([key, own]) => [key, restsOnPrice(key) ? null : blank(own)]));
  };
  return result.unpriced === null ? result : (blank(result) as Result);
}

/** @param idle The warnings on settings that have no effect, where a study has more scenarios than this one. */
export function contextOf(scenario: Scenario, idle = idleWarnings(scenario)): ResultContext {
  const { toolset, search, windowTokens, settings, fixed } = scenario;
  const { catalog, client, model, encoding } = toolset;
  const { client: owner = DEFAULT_CLIENT, read = [], unseen = [] } = catalog.setup ?? {};
  const isSubscription = settings.subscription ?? toolset.setup?.isSubscription ?? false;
  const provenance = provenanceOf(scenario);
  return {
    provenance,
    pricesAsOf: model.asOf ?? null,
    isSubscription,
    unpriced: settings.unpriced ?? null,
    client: client.id,
    model: model.id,
    cache: settings.cache,
    tokenizer: toolset.tokenizer,
    search: search.name,
    windowTokens,
    servers: knownServers(catalog).flatMap(({ name }) => (isWhollyDenied(name, toolset.setup) ? [] : name)),
    toolCount: knownTools(toolset).length,
    unknownServers: catalog.missing.map((server) => unknownServer(server, encoding)),
    incomplete: catalog.missing.length > 0,
    setup: catalog.setup
      ? {
          client: titleOf(owner),
          isModelled: (CLIENT_IDS.includes(owner) && !catalog.setup.unmodelled) || settings.unpriced === undefined,
          observed: catalog.setup.observed ?? [],
          isSubscription,
          read,
          unseen,
          ownTokens: fixed.ownTokens,
        }
      : null,
    notes: [
      ...describeLabels(scenario),
      ...describeCutResults(scenario),
      ...describeRequest(scenario),
      ...notesOnServers(toolset),
      ...notesOnEstimates(scenario),
      ...notesOnScenario(scenario),
      ...(catalog.notes ?? []),
      ...provenance,
    ],
    warnings: [
      ...catalog.warnings,
      ...toolset.warnings,
      ...unusedQueries(scenario),
      ...idle,
      ...(catalog.setup || catalog.servers.some(({ tools }) => tools.length > 0) ? [] : [NO_TOOLS_WARNING]),
    ],
  };
}

function provenanceOf({ toolset, search, settings }: Scenario): string[] {
  const { catalog, client, model, baseline } = toolset;
  return [
    ...(catalog.provenance ?? []),
    ...catalog.servers.map(({ name, source }) => source?.note && `The profile of ${name}: ${source.note}`),
    baseline.model !== model.id &&
      settings.unpriced === undefined &&
      `${client.id} has no recorded baseline for ${model.id}; the nearest, ${baseline.model}, is used.`,
    knownTools(toolset).some(({ source }) => !hasText(source)) && search.profileNote,
  ].filter((note) => typeof note === 'string');
}

function notesOnEstimates({ toolset, search }: Scenario): string[] {
  return [toolset.rendering.note, search.note].filter((note) => note !== undefined);
}

const DOUBTS = {
  'upper-bound': 'Counted as an upper bound',
  'lower-bound': 'Counted as a lower bound',
  guess: 'A guess, which --as can correct',
};

function notesOnServers(toolset: Toolset): string[] {
  const { missing, servers } = toolset.catalog;
  const withReasons = (items: readonly { name: string; reason: string | undefined }[]): string =>
    listSome(
      items.map(({ name, reason }) => `${name} (${reason})`),
      5,
    );
  const doubted = groups(
    servers.filter(({ doubt }) => doubt),
    ({ doubt }) => doubt?.kind as keyof typeof DOUBTS,
  );
  const selfPinned = groups(
    knownTools(toolset).filter(({ isPinned, source }) => isPinned && source.alwaysLoad),
    ({ server }) => server,
  ).map(
    ([server, tools]) =>
      `${server} pins ${plural(tools.length, 'tool')} of its own (${formatCount(sum(tools, ({ tokens }) => tokens))} tokens)`,
  );
  return [
    missing.length > 0 &&
      `Size unknown: ${withReasons(missing)}. Run toolsim capture to measure it, or give --as NAME=github or --as NAME=40 (tools).`,
    ...doubted.map(
      ([kind, own]) =>
        `${DOUBTS[kind]}: ${withReasons(own.map(({ name, doubt }) => ({ name, reason: doubt?.reason })))}.`,
    ),
    selfPinned.length > 0 && `${listSome(selfPinned)}. A pinned tool is sent with every request, under every policy.`,
  ].filter((note) => note !== false);
}

function notesOnScenario(scenario: Scenario): string[] {
  const { toolset, search, settings } = scenario;
  const { client, model, setup } = toolset;
  const priceFactor = priceFactorOf(toolset.catalog, settings);
  return [
    priceFactor !== 1 &&
      `Prices are ${Number(priceFactor.toFixed(2))} times the standard ones, for ${listAll(setup?.priceModifiers ?? ['a regional endpoint'])}.`,
    pairingNote(scenario),
    settings.window === undefined && describeWindow(scenario),
    settings.descriptionCap === undefined &&
      setup?.descriptionCap !== undefined &&
      `Descriptions are cut at ${formatCount(setup.descriptionCap)} characters, as your settings say.`,
    !model.supportsToolSearch &&
      client.searches.length > 0 &&
      `${model.id} has no tool search, so every policy that needs it is eager.`,
    isUsersOwn(search) &&
      !settings.queries &&
      `With your own search, each tool has only ${QUERIES_PER_TOOL} queries, so another --seed can change the share of sessions that miss a tool by several points.`,
  ].filter((note) => note !== false);
}

/** Says so where the client does not ship the search. */
export function pairingNote(scenario: Scenario): string | false {
  const { id, searches } = scenario.toolset.client;
  return (
    searches.length > 0 &&
    !shipsSearch(scenario) &&
    `These figures are hypothetical: ${id} searches with ${listAll(searches)}, and cannot be set to ${isUsersOwn(scenario.search) ? 'your own search' : scenario.search.name}.`
  );
}

function describeWindow({ toolset: { client, model, baseline, setup }, windowTokens }: Scenario): string | false {
  const [used, listed] = [windowTokens, model.windowTokens].map(formatShort);
  if (windowTokens > model.windowTokens)
    return `[1m] gives a ${used} window, but ${model.id} is listed with ${listed}.`;
  if (windowTokens === model.windowTokens) return false;
  if (windowTokens === setup?.window) return `Your settings hold ${model.id} to a ${used} window.`;
  return (
    windowTokens === baseline.windowTokens &&
    `${client.id} holds ${model.id} to a ${used} window; add [1m] to the model for its ${listed}.`
  );
}

function unusedQueries({ settings, search, queries }: Scenario): string[] {
  if (!settings.queries) return [];
  if (takesExactNames(search))
    return [`${search.name} takes exact names, so the labelled queries apply only under another --search.`];
  return queries.labelledTools.length === 0
    ? ['No labelled query expects a tool of this catalog, so none is used.']
    : [];
}

function describeLabels({ queries, toolset, settings }: Scenario): string[] {
  const { length } = queries.labelledTools;
  const { usage, script } = settings as Settings;
  const tools = `${formatCount(length)} of ${plural(knownTools(toolset).length, 'tool')}`;
  if (length === 0) return [];
  return [
    usage || script ? `${tools} have labelled queries.` : `Sessions need only the ${tools} that have labelled queries.`,
  ];
}
