// Puts what a result assumes into words.

import { max } from 'd3-array';
import { formatCount, formatPercent, formatShort, listAll, plural, wordsOf } from '../../base/format.js';
import { sharedPrefixChance } from '../../engine/prompt-cache.js';
import { takesExactNames } from '../../search/search.js';
import { formatSetting, isDefault, SETTING_NAMES } from '../../settings/settings.js';
import { CHARS_PER_TOKEN, ESTIMATE_ERROR, isEstimated } from '../../tokens/size.js';
import type { Grade, Model } from '../../vendors/records.js';
import type { Toolset } from '../../vendors/toolset.js';
import { idleSettings } from './idle-settings.js';
import type { PolicyResult } from './policy-result.js';
import type { Testbed } from './testbed.js';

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
  const origin = settings.preset === 'chat' ? 'as the chat preset assumes' : 'as measured in public sessions';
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
        ...(settings.preset === 'chat' && settings.sharedPrefix && isDefault(settings, 'sharedPrefix')
          ? [describeSharing(sharedPrefixChance(scenario))]
          : []),
      ]
    : ['a written script'];
  const changed = SETTING_NAMES.filter(
    (name) => !DESCRIBED.has(name) && !unstated.includes(name) && !isDefault(settings, name),
  );
  return [
    ...workload,
    ...unless('search', `${scenario.search.name} search`),
    ...unless('limit', !takesExactNames(scenario.search) && `${settings.limit} matches`),
    ...(settings.queries && !takesExactNames(scenario.search)
      ? [`labelled queries for ${plural(scenario.queries.labelledTools, 'tool')}`]
      : []),
    ...unless('cache', `cache ${settings.cache}`),
    ...unless('warmPrefix', settings.warmPrefix && 'warm prefix'),
    ...changed.map((name) => `${wordsOf(name)} ${formatValue(settings[name])}`.trim()),
    ...describeUnits(scenario.toolset),
    ...(Object.values(client.hostedSearchTokens ?? {}).some((size) => isEstimated(size, encoding))
      ? ["the search tool's size estimated"]
      : []),
  ];
}

function describeSharing(chance: number): string {
  return chance > 0.995
    ? 'shared prefix'
    : `a shared prefix in ${formatPercent(100 * chance, 0)} of sessions, at this volume`;
}

function formatValue(value: unknown): string {
  return value === true ? '' : Number.isInteger(value) ? formatCount(value as number) : formatSetting(value);
}

/** The widest 95% margin on these costs, as a phrase for the assumptions. */
export function describeMargin(results: readonly PolicyResult[]): string[] {
  const share = max(results, (result) => (result.usdPerSessionMargin ?? 0) / (result.usdPerSession || 1)) ?? 0;
  return share >= 0.005 ? [`costs sampled to within ±${formatPercent(100 * share, 0)}`] : [];
}

export interface Assumed {
  readonly assumptions: readonly string[];
  /** The few that matter most, as one phrase. */
  readonly mainAssumptions: string;
}

/** @param more Assumptions of the study's own. */
export function assumedIn(testbed: Testbed, more: readonly string[] = [], hasMonths = true): Assumed {
  const { settings, needs, turns } = testbed;
  const month = hasMonths ? [`${plural(settings.sessionsPerMonth, 'session')} a month`] : [];
  const session = needs ? [plural(turns, 'turn'), `${plural(needs.mean, 'server tool')} used`] : ['a written script'];
  const isDoubtful = Object.values(testbed.scenario.toolset.model.grades).some(
    (grade) => grade === 'S' || grade === 'A',
  );
  return {
    assumptions: [...assumptionsOf(testbed), ...more, ...month],
    mainAssumptions: listAll([
      ...(needs && settings.preset === 'chat' ? ['the chat preset'] : []),
      ...month,
      ...session,
      ...(isDoubtful ? ['some unconfirmed model figures'] : []),
    ]),
  };
}
