// Puts what a result assumes into words.

import { max } from 'd3-array';
import { formatCount, formatPercent, formatShort, listAll, plural, wordsOf } from '../../base/format.js';
import type { Toolset } from '../../clients/toolset.js';
import { warmShareOf } from '../../engine/prompt-cache.js';
import type { Scenario } from '../../policies/scenario.js';
import type { Grade, Model } from '../../providers/model-record.js';
import { NO_CACHE } from '../../providers/providers.js';
import { takesExactNames } from '../../search/search.js';
import type { PresetName } from '../../settings/presets.js';
import { formatSetting, isDefault, SETTING_NAMES, type Settings } from '../../settings/settings.js';
import { CHARS_PER_TOKEN, ESTIMATE_ERROR, isEstimated } from '../../tokens/size.js';
import { idleSettings } from './idle-settings.js';
import type { PolicyResult } from './policy-result.js';
import type { Testbed } from './testbed.js';

const GRADED_FACTS: Readonly<Record<string, string>> = {
  readPrice: 'cache read price',
  cacheMinimum: 'cache minimum',
  cacheLifetime: 'cache lifetime',
  tokenCounts: 'token counts',
};
const DISTRIBUTIONS = ['requestsPerTurn', 'growthTokens', 'outputTokens', 'pauseSeconds'] as const;
const ORIGINS: Readonly<Record<PresetName, string>> = {
  coding: 'as measured in public sessions',
  chat: 'as the chat preset assumes',
  task: 'as in the task preset',
};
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
  'warmShare',
  'window',
  'turns',
  'toolsNeeded',
  'usage',
  'trials',
  'seed',
  'sessionsPerMonth',
]);

export function describeTier({ longPrompt }: Model): string[] {
  return longPrompt
    ? [
        `prices × ${longPrompt.multiplier}${longPrompt.outputMultiplier ? ` (output × ${longPrompt.outputMultiplier})` : ''} on a prompt over ${formatShort(longPrompt.overTokens)}`,
      ]
    : [];
}

/** How the tokens were counted, and which of the model's figures are not from its vendor. */
export function describeUnits(toolset: Toolset): string[] {
  const { tokenizer, encoding, model, tools } = toolset;
  const band = formatPercent(100 * ESTIMATE_ERROR[encoding], 0);
  const counting = {
    claude: `Claude's tokens, by an unofficial reconstruction${tools.some((tool) => tool.isEstimated) ? `, some estimated to ±${band}` : ''}`,
    o200k: "o200k tokens, fewer than Claude's",
    chars: `tokens as characters ÷ ${CHARS_PER_TOKEN}`,
  };
  const graded = (grade: Grade, word: string): string[] => {
    const facts = Object.entries(model.grades).flatMap(([fact, own]) =>
      own === grade ? (GRADED_FACTS[fact] ?? fact) : [],
    );
    return facts.length > 0 ? [`${listAll(facts)} ${word}`] : [];
  };
  const forGpt = tokenizer === 'claude' ? 'o200k tokens, as estimated to be billed' : 'o200k tokens, as sent';
  return [
    model.generation === 'o200k' && tokenizer !== 'chars' ? forGpt : counting[tokenizer],
    ...describeTier(model),
    ...graded('S', 'second-hand'),
    ...graded('A', 'assumed'),
  ];
}

/** The assumptions behind a study, as phrases. `varied` settings are left to a chart's axes. */
export function assumptionsOf(testbed: Testbed, varied: readonly string[] = []): string[] {
  const { settings, scenario, needs } = testbed;
  const { client, encoding } = scenario.toolset;
  const unstated = [...varied, ...idleSettings(scenario).keys()];
  const unless = (name: string, phrase: string | false): string[] =>
    phrase === false || unstated.includes(name) ? [] : [phrase];
  const given = DISTRIBUTIONS.filter((name) => !isDefault(settings, name));
  const origin = ORIGINS[settings.preset];
  const workload = needs
    ? [
        ...unless('trials', plural(settings.trials, 'simulated session')),
        ...unless('turns', plural(testbed.turns, 'turn')),
        ...unless(
          'toolsNeeded',
          `${plural(needs.mean, 'server tool')} used${settings.toolsNeeded === undefined && !settings.usage ? ' (assumed)' : ''}`,
        ),
        ...(given.length > 0 ? [`${listAll(given.map((name) => wordsOf(name)))} as given`] : []),
        ...(given.length < DISTRIBUTIONS.length
          ? [`${given.length > 0 ? 'other ' : ''}sizes and pauses ${origin}`]
          : []),
      ]
    : ['a written script'];
  return [
    ...workload,
    ...unless('search', `${scenario.search.name} search`),
    ...unless('limit', !takesExactNames(scenario.search) && `${settings.limit} matches`),
    ...unless('cache', `cache ${settings.cache}`),
    ...(varied.includes('cache') ? [] : unless('warmShare', describeWarmth(scenario))),
    ...changedSettings(settings, [...DESCRIBED, ...unstated]),
    ...describeUnits(scenario.toolset),
    ...(Object.values(client.hostedSearchTokens ?? {}).some((size) => isEstimated(size, encoding))
      ? ["the search tool's size estimated"]
      : []),
  ];
}

/** Each setting that is not at its default, as a phrase. */
export function changedSettings(settings: Settings, except: readonly string[]): string[] {
  return SETTING_NAMES.filter((name) => !except.includes(name) && !isDefault(settings, name)).map((name) =>
    `${wordsOf(name)} ${formatValue(settings[name])}`.trim(),
  );
}

function describeWarmth(scenario: Scenario): string | false {
  const { cache, sharedPrefix } = scenario.settings;
  const share = formatPercent(100 * warmShareOf(scenario), 0);
  return cache !== NO_CACHE && `${share} of sessions ${sharedPrefix ? 'share a cached prefix' : 'start warm'}`;
}

function formatValue(value: unknown): string {
  return value === true ? '' : Number.isInteger(value) ? formatCount(value as number) : formatSetting(value);
}

/** The widest 95% margin on these costs, as a phrase for the assumptions. */
export function describeMargin(results: readonly PolicyResult[]): string[] {
  const share = max(results, (result) => (result.usdPerSessionMargin ?? 0) / (result.usdPerSession || 1)) ?? 0;
  return share >= 0.005 ? [`costs sampled to within ±${formatPercent(100 * share, 0)}`] : [];
}

/** The settings that a chart's footer names whatever their values are. */
export const STATED_APART = ['client', 'model', 'window', 'cache', 'search', 'warmPrefix'];

export interface Assumed {
  readonly assumptions: readonly string[];
  /** The few that matter most, as one phrase. */
  readonly mainAssumptions: string;
  /** Each setting that is not at its default, as a phrase, besides the client, model, window, cache and search. */
  readonly changedSettings: readonly string[];
}

/** @param more Assumptions of the study's own. */
export function assumedIn(testbed: Testbed, more: readonly string[] = [], hasMonths = true): Assumed {
  const { settings, needs, turns } = testbed;
  const month = hasMonths ? [`${plural(settings.sessionsPerMonth, 'session')} a month`] : [];
  const session = needs ? [plural(turns, 'turn'), `${plural(needs.mean, 'server tool')} used`] : ['a written script'];
  const { prices, readPrice, tokenCounts } = testbed.scenario.toolset.model.grades;
  const doubted = [prices, readPrice].findIndex((grade) => grade === 'S' || grade === 'A');
  const past = settings.fitted && `sessions like your last ${formatCount(settings.fitted.sessions)}`;
  return {
    assumptions: [...(past ? [past] : []), ...assumptionsOf(testbed), ...more, ...month],
    changedSettings: past
      ? [past, ...changedSettings(settings, [...STATED_APART, ...(settings.fitted?.names ?? [])])]
      : changedSettings(settings, STATED_APART),
    mainAssumptions: listAll(
      past
        ? [past, ...month]
        : [
            ...(needs && settings.preset !== 'coding' ? [`the ${settings.preset} preset`] : []),
            ...month,
            ...session,
            ...(tokenCounts ? ['estimated token counts'] : []),
            ...(doubted < 0 ? [] : [doubted === 0 ? 'second-hand prices' : 'a second-hand cache price']),
          ],
    ),
  };
}
