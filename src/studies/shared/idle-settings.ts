import type { Scenario } from '../../policies/scenario.js';
import { NO_CACHE } from '../../providers/providers.js';
import { takesExactNames } from '../../search/search.js';
import {
  flagOf,
  isDefault,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
  type Settings,
} from '../../settings/settings.js';

/** The settings of the workload's group that still apply to a written script. */
const BESIDE_A_SCRIPT: readonly SettingName[] = ['trials', 'seed', 'sessionsPerMonth'];

/** Why each setting that was changed from its default can make no difference in a scenario. */
export function idleSettings(scenario: Scenario): Map<SettingName, string> {
  const settings = scenario.settings as Settings;
  const { client, tools } = scenario.toolset;
  const generated = SETTING_NAMES.filter(
    (name) => SETTINGS[name].group === 'Workload' && !BESIDE_A_SCRIPT.includes(name),
  );
  const causes: [holds: boolean, reason: string, names: readonly SettingName[]][] = [
    [settings.script !== undefined, 'the script replaces generated sessions', generated],
    [!client.caps, `${client.id} cuts no description`, ['descriptionCap']],
    [!client.results, `${client.id} has no cap on results`, ['maxResultTokens']],
    [
      !settings.script && settings.resultTokens === undefined,
      "it needs --result-tokens or a script to give a result's size",
      ['maxResultTokens'],
    ],
    [
      takesExactNames(scenario.search),
      `${scenario.search.name} loads tools by their exact names`,
      ['limit', 'noise', 'attempts'],
    ],
    [
      settings.cache === NO_CACHE,
      'the cache is off',
      [settings.warmPrefix ? 'warmPrefix' : 'warmShare', 'sharedPrefix', 'unstableTools', 'load'],
    ],
    [
      tools.every(({ role }) => role !== 'deferrable'),
      `${client.id} has no built-ins to search for`,
      ['builtinSearches'],
    ],
  ];
  const idle = causes.flatMap(([holds, reason, names]) =>
    holds
      ? names
          .filter((name) => !isDefault(settings, name) && !settings.fitted?.names.includes(name))
          .map((name) => [name, reason] as const)
      : [],
  );
  // Of two reasons for one setting, the first is kept.
  return new Map(idle.reverse());
}

/** A warning for each setting that makes no difference in any of these scenarios. */
export function idleWarnings(...scenarios: readonly Scenario[]): string[] {
  const [first = [], ...others] = scenarios.map(idleSettings);
  return [...first]
    .filter(([name]) => others.every((idle) => idle.has(name)))
    .map(([name, reason]) => `${flagOf(name)} has no effect: ${reason}.`);
}
