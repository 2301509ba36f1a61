import { remembered } from '../base/collections.js';
import { unknownName } from '../base/error.js';
import { wordsOf } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import { foldKey, isObject, type JsonObject } from '../base/values.js';
import type { Catalog } from '../catalog/catalog.js';
import {
  CLIENT_IDS,
  canRun,
  clientForModel,
  clientForSetup,
  clientOf,
  findClient,
  parseClient,
  requestFor,
  setupFor,
} from '../clients/clients.js';
import { DEFAULT_CLIENT, PLAIN_CLIENT } from '../clients/products.js';
import { LOAD_EFFECTS } from '../clients/records.js';
import { titleOf } from '../clients/setups.js';
import { DEFAULT_THRESHOLD } from '../policies/policies.js';
import type { ScenarioSettings } from '../policies/scenario.js';
import {
  defaultModelOf,
  findModel,
  kindredModel,
  lifetimeNames,
  lookUpModel,
  MODEL_IDS,
  modelOf,
  parseModel,
} from '../providers/providers.js';
import { USUAL_NOISE, VAGUE_NOISE } from '../search/generate-query.js';
import { encodingOf, TOKENIZERS, tokensIn } from '../tokens/size.js';
import type { WorkloadSettings } from '../workload/generate.js';
import type { Script } from '../workload/script.js';
import {
  choice,
  decimal,
  distribution,
  integer,
  type Kind,
  names,
  openName,
  type ReadDocument,
  record,
  search,
  toggle,
  usage,
} from './kinds.js';
import { PRESET_NAMES, PRESETS, type PresetName } from './presets.js';

export interface Settings extends ScenarioSettings, WorkloadSettings {
  readonly trials: number;
  readonly preset: PresetName;
  readonly threshold: number;
  /** The settings that were fitted to past sessions, and to how many. */
  readonly fitted?: { readonly names: readonly string[]; readonly sessions: number };
  /** Replaces the generated sessions. */
  readonly script?: Script;
}

/** What a caller gives. Anything left out takes its default. */
export type Options = Partial<Settings>;

/** These come from code, and have no flag of their own. */
const PASSED_THROUGH = [
  'script',
  'queries',
  'needsFrom',
  'assumedSize',
  'capsNeeds',
  'queriesFrom',
  'isSharingAssumed',
  'unpriced',
  'fitted',
] as const;

/** The settings that can be written as a flag or in a file, and so can be an axis. */
export type SettingName = Exclude<keyof Settings, (typeof PASSED_THROUGH)[number]>;

export type SettingGroup = 'Provider' | 'Search' | 'Cache and context' | 'Workload';

export interface Setting<T = unknown> {
  readonly group: SettingGroup;
  readonly kind: Kind<T>;
  readonly help: string;
  readonly default?: T;
}

const tokens = integer(0, 100_000_000);
const setting = <T>(group: SettingGroup, kind: Kind<T>, help: string, fallback?: T): Setting<T> => ({
  group,
  kind,
  help,
  default: fallback,
});

/** Flags, experiment keys, their schema and CSV columns all come from this table. */
export const SETTINGS: { readonly [Name in SettingName]: Setting<NonNullable<Settings[Name]>> } = {
  client: setting('Provider', record(CLIENT_IDS, findClient, parseClient), 'see toolsim list', DEFAULT_CLIENT),
  model: setting('Provider', record(MODEL_IDS, findModel, parseModel), 'see toolsim list', defaultModelOf()),
  tokenizer: setting('Provider', choice(TOKENIZERS), "claude (the model's own, as billed), o200k or chars", 'claude'),
  descriptionCap: setting('Provider', tokens, 'CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH'),
  maxResultTokens: setting('Provider', tokens, 'MAX_MCP_OUTPUT_TOKENS'),
  subscription: setting('Provider', toggle, 'you are on a subscription: answer in shares of usage, with its cache'),
  batch: setting('Provider', toggle, 'use batch prices', false),
  counterFails: setting('Provider', toggle, 'auto cannot reach the token counter, and goes by characters', false),
  threshold: setting('Provider', decimal(0, 100, '%'), 'the N of a plain auto', DEFAULT_THRESHOLD),

  search: setting('Search', search, 'select, keyword, bm25 or regex'),
  limit: setting('Search', integer(1, 10_000), 'matches per search; 8 on Codex', 5),
  alwaysLoad: setting('Search', names, 'exempt from deferral; repeatable', []),
  attempts: setting('Search', integer(1, 100), 'searches before a tool counts as missed; assumed', 5),
  noise: setting(
    'Search',
    decimal(0, 1),
    `chance of guessing a word of a tool's name wrongly; ${VAGUE_NOISE} is vague`,
    USUAL_NOISE,
  ),
  gatewayTokens: setting('Search', tokens, "a gateway's search tool and call tool together", 309),
  wrapperTokens: setting('Search', tokens, 'output added to each call through a gateway', 7),
  searchTokens: setting('Search', tokens, 'output tokens of a search call (default: 83, measured)'),

  cache: setting(
    'Cache and context',
    openName,
    "cache lifetime: off, or one of the model's, such as 5m or 1h (default: the model's shortest)",
  ),
  warmShare: setting(
    'Cache and context',
    decimal(0, 1),
    'share of sessions that start with the tools and system text cached (default: 0.29 at 5m, 0.83 at 1h)',
  ),
  warmPrefix: setting('Cache and context', toggle, 'the same as --warm-share 1'),
  sharedPrefix: setting(
    'Cache and context',
    toggle,
    'other sessions keep the tools and system text cached throughout',
    false,
  ),
  unstableTools: setting('Cache and context', toggle, 'the tool block changes on every request', false),
  load: setting('Cache and context', choice(LOAD_EFFECTS), "append, rewrite or rewrite-first (default: the client's)"),
  window: setting('Cache and context', integer(1, 100_000_000), "context window (default: the client's or model's)"),
  compactAt: setting('Cache and context', tokens, "the context at which it is compacted (default: the client's)"),
  keepsIdleContext: setting('Cache and context', toggle, 'an idle conversation is never compacted', false),
  overhead: setting('Cache and context', tokens, 'your own fixed tokens: memory files, skills, system prompt', 0),
  baselineEager: setting('Cache and context', tokens, 'your first request with no servers, eager'),
  baselineLazy: setting('Cache and context', tokens, 'your first request with no servers, lazy'),
  summaryTokens: setting('Cache and context', tokens, "size of a compaction's summary; assumed", 8000),

  preset: setting(
    'Workload',
    choice(PRESET_NAMES),
    'the defaults of this group: coding, chat or task (default: chat on --client api)',
  ),
  turns: setting('Workload', integer(1, LIMITS.turns), 'prompts that you type in a session', 6),
  turnSpread: setting('Workload', decimal(0, 20), 'standard deviation of the turns, as a share of their mean', 0),
  toolsNeeded: setting('Workload', decimal(0, LIMITS.tools), 'server tools that a session uses (default: 3)'),
  popularity: setting(
    'Workload',
    decimal(0, 5),
    "how much likelier a server's first tools are: 0 is even, 1 is Zipf",
    0,
  ),
  serverCallsOnly: setting('Workload', toggle, 'every call goes to a server tool', false),
  usage: setting('Workload', usage, 'tools used per session, by server; replaces --tools-needed'),
  trials: setting('Workload', integer(1, LIMITS.trials), 'sessions to simulate', 500),
  seed: setting('Workload', integer(0, 2 ** 32 - 1), 'the same seed gives the same result', 1),
  sessionsPerMonth: setting('Workload', integer(1, 1e9), 'for monthly costs', 100),
  requestsPerTurn: setting('Workload', distribution(1, 1000), 'measured', { median: 6, mean: 11.3, p90: 28 }),
  growthTokens: setting('Workload', distribution(0, 1e6), 'context added per request; measured', {
    median: 615,
    mean: 1320,
    p90: 2683,
  }),
  outputTokens: setting('Workload', distribution(0, 1e6), 'output per request; measured', {
    median: 282,
    mean: 595,
    p90: 1308,
  }),
  pauseSeconds: setting('Workload', distribution(0, 1e8), 'between turns; measured', {
    median: 163,
    mean: 1663,
    p90: 1598,
  }),
  requestSeconds: setting('Workload', integer(0, 1e6), 'between the requests of a turn; measured', 7),
  promptTokens: setting('Workload', tokens, 'size of each prompt; assumed', 100),
  resultTokens: setting('Workload', tokens, "size of a server tool's result (default: like any other)"),
  repeatCalls: setting('Workload', decimal(0, 1000), 'further calls tried per needed tool; measured', 2.1),
  builtinSearches: setting('Workload', decimal(0, 100), 'deferrable built-ins used per session; measured', 0.6),
  subagents: setting('Workload', decimal(0, 1000), 'subagents per session', 0),
  subagentRequests: setting('Workload', distribution(1, 1000), "requests per subagent (default: a turn's)"),
  missRate: setting(
    'Workload',
    decimal(0, 1),
    'share of requests that miss the cache inside its lifetime; measured',
    0.0085,
  ),
  reconnects: setting('Workload', decimal(0, 1000), 'server reconnections per session', 0),
};

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];
const DEFAULTS = Object.fromEntries(SETTING_NAMES.map((name) => [name, SETTINGS[name].default]));

export function flagOf(name: string): string {
  return `--${wordsOf(name, '-')}`;
}

/** The known name that a key spells, in any letter case and with any separators. */
export function spelt<Name extends string>(key: string, known: readonly Name[], place: string): Name {
  const name = known.find((candidate) => foldKey(candidate) === foldKey(key));
  if (!name) throw unknownName(place, 'key', key, known);
  return name;
}

/** Checks settings from flags, a file or a caller. Without a `file`, a message names the flag. */
export function parseOptions(values: JsonObject, file?: string, read?: ReadDocument): Options {
  const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
  const options: Options = Object.fromEntries(
    given.map(([key, value]) => {
      if (!file && PASSED_THROUGH.some((name) => name === key)) return [key, value];
      const name = spelt(key, SETTING_NAMES, file ?? 'options');
      return [name, SETTINGS[name].kind.parse(value, file ? `${file}, at ${key}` : flagOf(name), read)];
    }),
  );
  return withWarmShare(options);
}

/** Spells `warmPrefix` as a share too, so that either one overrules the other from a weaker source. */
export function withWarmShare(options: Options): Options {
  return options.warmPrefix === undefined ? options : { warmShare: Number(options.warmPrefix), ...options };
}

/** What the user has now comes before the defaults. */
export function withDefaults(options: Options, catalog?: Catalog): Settings {
  const named = options.model === undefined ? undefined : modelOf(options.model);
  const found = catalog?.setup && findClient(clientForSetup(catalog.setup));
  // The default client cannot run another provider's request, so that is taken for the user's own app.
  const { model: requestedName = '' } = catalog?.request ?? {};
  const requested = lookUpModel(requestedName) ?? kindredModel(requestedName);
  const isForeign = requested && !canRun(findClient(DEFAULT_CLIENT), requested);
  const forRequest = isForeign
    ? canRun(findClient(PLAIN_CLIENT), requested)
      ? PLAIN_CLIENT
      : clientForModel(requested)
    : DEFAULT_CLIENT;
  const usual = named ? clientForModel(named) : forRequest;
  const client = options.client ?? (found && (!named || canRun(found, named)) ? found.product : usual);
  const {
    providers,
    defaultModel = defaultModelOf(providers),
    limit = SETTINGS.limit.default,
    isOwnApp,
  } = clientOf(client);
  const setup = catalog && setupFor(catalog, clientOf(client));
  const request = catalog && requestFor(catalog, clientOf(client));
  const stated = [(request || isForeign) && requested?.id, catalog?.setup?.model];
  const model =
    options.model ??
    stated.find((name): name is string => typeof name === 'string' && canRun(clientOf(client), findModel(name))) ??
    defaultModel;
  const lifetimes = lifetimeNames(modelOf(model));
  const cache =
    lifetimes.find(
      (name) => name === (setup?.cache ?? (options.subscription ? clientOf(client).subscriptionCache : request?.cache)),
    ) ?? lifetimes[0];
  const isApp = isOwnApp && !catalog?.setup;
  const preset = options.preset ?? (isApp && !options.script ? 'chat' : 'coding');
  const encoding = encodingOf(options.tokenizer ?? 'claude', modelOf(model).generation);
  const own = { cache, limit, overhead: tokensIn(request?.systemText, encoding), search: request?.search };
  const isSharingAssumed = options.sharedPrefix === undefined;
  const isUnmodelled = catalog?.setup && options.client === undefined && client === PLAIN_CLIENT && !setup;
  const unknownModel =
    options.model === undefined &&
    (setup?.unpricedModel ?? (request && !lookUpModel(requestedName) && requestedName.slice(0, 60)));
  const unmodelled = isUnmodelled
    ? `how ${titleOf(catalog.setup.client ?? '')} loads tools`
    : options.client === undefined && setup?.unmodelled;
  const unpriced =
    (unmodelled && `toolsim does not model ${unmodelled}`) ||
    (unknownModel && `toolsim has no price for ${unknownModel}`) ||
    undefined;
  const usuals = {
    ...DEFAULTS,
    ...PRESETS[preset],
    ...own,
    isSharingAssumed,
    unpriced,
    // A preset's number of tools must suit any catalog, and gives way to usage rates.
    ...(options.toolsNeeded === undefined && { capsNeeds: true }),
    ...(options.usage && { toolsNeeded: undefined }),
    ...(options.script && !options.sharedPrefix && { warmShare: 0 }),
  };
  const given = Object.entries(withWarmShare(options)).filter(([, value]) => value !== undefined);
  return { ...usuals, ...Object.fromEntries(given), client, model, preset } as Settings;
}

const defaultsFor = remembered((settings: Settings): Settings => {
  const { client, model, preset, script, usage } = settings;
  return { ...withDefaults({ client, model, preset, script, usage }), usage: undefined };
});

/** A setting's default, given the others. */
function defaultOf(name: SettingName, settings: Settings): unknown {
  if (name === 'preset')
    return withDefaults({ client: settings.client, model: settings.model, script: settings.script }).preset;
  return name === 'client' || name === 'model' ? SETTINGS[name].default : defaultsFor(settings)[name];
}

/** A setting's value as it is written in a flag. */
export function formatSetting(value: unknown): string {
  if (Array.isArray(value)) return value.join(',');
  if (!isObject(value)) return String(value);
  if (typeof value.id === 'string') return value.id;
  if (typeof value.index === 'function') return String(value.name);
  return 'p90' in value
    ? `${value.median}/${value.mean}/${value.p90}`
    : Object.entries(value)
        .map((entry) => entry.join('='))
        .join(',');
}

export function isDefault(settings: Settings, name: SettingName): boolean {
  return JSON.stringify(settings[name]) === JSON.stringify(defaultOf(name, settings));
}
