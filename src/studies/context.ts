import { formatCount, formatPercent, formatShort, listAll, listSome, plural, wordsOf } from '../base/format.js';
import { hasText } from '../catalog/catalog.js';
import type { SearchKind } from '../providers/clients.js';
import type { Grade, Model } from '../providers/models.js';
import { serverTools, type Toolset } from '../providers/toolset.js';
import { type Scenario, shipsSearch } from '../simulation/scenario.js';
import { CHARS_PER_TOKEN, errorBand } from '../tokens/estimate.js';
import type { Tokenizer } from '../tokens/size.js';
import { idleSettings, idleWarnings } from './idle-settings.js';
import { isDefault, SETTING_NAMES } from './settings.js';
import type { Study } from './study.js';

/** What every result says about itself. */
export interface ResultContext {
  readonly client: string;
  readonly model: string;
  readonly tokenizer: Tokenizer;
  readonly search: SearchKind;
  readonly windowTokens: number;
  readonly servers: readonly string[];
  readonly toolCount: number;
  /** Some servers could not be sized, so the figures are too low. */
  readonly incomplete: boolean;
  /** What a reader must know to read the figures rightly. */
  readonly notes: readonly string[];
  /** Problems with the input. */
  readonly warnings: readonly string[];
}

const GRADED_FACTS: Readonly<Record<string, string>> = { readPrice: 'cache read price', cacheMinimum: 'cache minimum' };
const DISTRIBUTIONS = ['requestsPerTurn', 'growthTokens', 'outputTokens', 'pauseSeconds'] as const;
/** The settings that the line of assumptions already puts in words. */
const DESCRIBED = new Set<string>([
  ...DISTRIBUTIONS,
  'client',
  'model',
  'tokenizer',
  'search',
  'limit',
  'cache',
  'warmPrefix',
  'window',
  'turns',
  'toolsNeeded',
  'usage',
  'trials',
  'seed',
  'sessionsPerMonth',
]);

/** @param idle The warnings on settings that have no effect, where a study has more scenarios than this one. */
export function contextOf(scenario: Scenario, idle = idleWarnings(scenario)): ResultContext {
  const { toolset, search, windowTokens, settings } = scenario;
  const { catalog, client, model, baseline } = toolset;
  const tools = serverTools(toolset);
  const capturedCap = client.caps && catalog.setup?.descriptionCap;
  const notes = [
    ...catalog.missing.map(({ name, reason }) => `Incomplete: ${name} is left out (${reason}).`),
    ...(catalog.notes ?? []),
    baseline.model !== model.id &&
      `${client.id} has no recorded baseline for ${model.id}; the nearest, ${baseline.model}, stands in.`,
    pairingNote(scenario),
    settings.window === undefined && describeWindow(scenario),
    settings.descriptionCap === undefined &&
      capturedCap !== undefined &&
      `Descriptions are cut at ${formatCount(capturedCap)} characters, as the captured settings say.`,
    !model.supportsToolSearch && `${model.id} has no tool search, so every policy is eager.`,
    search === 'regex' && tools.some(({ source }) => !hasText(source)) && PROFILE_REGEX_NOTE,
  ];
  return {
    client: client.id,
    model: model.id,
    tokenizer: toolset.units.tokenizer,
    search,
    windowTokens,
    servers: catalog.servers.map(({ name }) => name),
    toolCount: tools.length,
    incomplete: catalog.missing.length > 0,
    notes: notes.filter((note) => note !== false),
    warnings: [
      ...catalog.warnings,
      ...toolset.warnings,
      ...unusedQueries(scenario),
      ...idle,
      ...(catalog.servers.some(({ tools }) => tools.length > 0) ? [] : ['There are no server tools in this study.']),
    ],
  };
}

/** Says so where the client does not ship the search. */
export function pairingNote(scenario: Scenario): string | false {
  const { id, searches } = scenario.toolset.client;
  return (
    !shipsSearch(scenario) && `${id} with ${scenario.search} search is hypothetical: it ships ${listAll(searches)}.`
  );
}

function describeWindow({ toolset: { client, model }, windowTokens }: Scenario): string | false {
  const [used, listed] = [windowTokens, model.windowTokens].map(formatShort);
  return windowTokens < model.windowTokens
    ? `${client.id} holds ${model.id} to a ${used} window; add [1m] to the model for its ${listed}.`
    : windowTokens > model.windowTokens && `[1m] gives a ${used} window, but ${model.id} is listed with ${listed}.`;
}

function unusedQueries({ settings, search, queries }: Scenario): string[] {
  if (!settings.queries) return [];
  if (search === 'select')
    return ['select takes exact names, so the labelled queries apply only under another --search.'];
  return queries.labelledTools === 0 ? ['No labelled query expects a tool of this catalog, so none is used.'] : [];
}

const PROFILE_REGEX_NOTE =
  "A profile keeps each field's words but not their order, so a.*b matches where a field holds both.";

export function describeTier({ longPrompt }: Model): string[] {
  return longPrompt ? [`prices × ${longPrompt.multiplier} on a prompt over ${formatShort(longPrompt.overTokens)}`] : [];
}

/** How the tokens were counted, and which of the model's figures are not from its vendor. */
export function describeUnits(toolset: Toolset): string[] {
  const { units, model } = toolset;
  const tools = serverTools(toolset);
  const estimate = `estimated to ±${formatPercent(100 * errorBand(units), 0)}`;
  const isExact = tools.length > 0 && tools.every((tool) => tool.isExact);
  const counting = {
    claude: isExact ? "server tools in Claude's exact tokens" : `Claude's tokens ${estimate}`,
    o200k: "o200k tokens, fewer than Claude's",
    chars: `tokens as characters ÷ ${CHARS_PER_TOKEN}`,
  };
  const graded = (grade: Grade, word: string): string[] => {
    const facts = Object.entries(model.grades).flatMap(([fact, own]) =>
      own === grade ? (GRADED_FACTS[fact] ?? fact) : [],
    );
    return facts.length > 0 ? [`${listAll(facts)} ${word}`] : [];
  };
  return [counting[units.tokenizer], ...describeTier(model), ...graded('S', 'second-hand'), ...graded('A', 'assumed')];
}

/** The assumptions behind a study, as phrases. `varied` settings are left to a chart's axes. */
export function assumptionsOf(study: Study, varied: readonly string[] = []): string[] {
  const { settings, scenario, needs } = study;
  const unstated = [...varied, ...idleSettings(scenario).keys()];
  const unless = (name: string, phrase: string | false): string[] =>
    phrase === false || unstated.includes(name) ? [] : [phrase];
  const isMeasured = DISTRIBUTIONS.every((name) => isDefault(settings, name));
  const workload = needs
    ? [
        ...unless('trials', plural(study.trials, 'simulated session')),
        ...unless('turns', plural(study.turns, 'turn')),
        ...unless(
          'toolsNeeded',
          `${plural(needs.mean, 'server tool')} used${settings.toolsNeeded === undefined && !settings.usage ? ' (assumed)' : ''}`,
        ),
        isMeasured ? 'sizes and pauses as measured in public sessions' : 'sizes and pauses as given',
      ]
    : ['a written script'];
  const changed = SETTING_NAMES.filter(
    (name) => !DESCRIBED.has(name) && !unstated.includes(name) && !isDefault(settings, name),
  );
  return [
    ...workload,
    ...unless('search', `${scenario.search} search`),
    ...unless('limit', scenario.search !== 'select' && `${settings.limit} matches`),
    ...(settings.queries && scenario.search !== 'select'
      ? [`labelled queries for ${plural(scenario.queries.labelledTools, 'tool')}`]
      : []),
    ...unless('cache', `cache ${settings.cache}`),
    ...unless('warmPrefix', settings.warmPrefix && 'warm prefix'),
    ...changed.map((name) => `${wordsOf(name)} ${formatValue(settings[name])}`.trim()),
    ...describeUnits(scenario.toolset),
  ];
}

export function describeScenario({ client, model, windowTokens }: ResultContext): string {
  return `${client}, ${model}, ${formatShort(windowTokens)} window`;
}

export function describeServers({ servers, toolCount }: Pick<ResultContext, 'servers' | 'toolCount'>): string {
  return servers.length > 0 ? `${listSome(servers, 5)} (${plural(toolCount, 'tool')})` : 'no servers';
}

function formatValue(value: unknown): string {
  return value === true ? '' : Number.isInteger(value) ? formatCount(value as number) : String(value);
}
