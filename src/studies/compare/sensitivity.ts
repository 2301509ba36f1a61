// How far lazy's saving over eager moves with each assumption.

import { sort } from 'd3-array';
import { at } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import { serverTools } from '../../clients/toolset.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { NO_CACHE } from '../../providers/providers.js';
import { VAGUE_NOISE } from '../../search/generate-query.js';
import { takesExactNames } from '../../search/search.js';
import type { SettingName, Settings } from '../../settings/settings.js';
import { meanOfDistribution } from '../../workload/distribution.js';
import { runPolicies } from '../shared/policy-result.js';
import { rank } from '../shared/ranking.js';
import { prepareTestbed, type Testbed } from '../shared/testbed.js';

const BISECTIONS = 4;
const SIZES = ['requestsPerTurn', 'growthTokens', 'outputTokens', 'pauseSeconds'] as const;
const WHOLE: readonly SettingName[] = ['turns', 'attempts', 'overhead'];

export interface SwingEnd {
  /** For a distribution, its mean. */
  readonly value: number | boolean;
  /** Null where lazy or eager does not fit. */
  readonly savingPercent: number | null;
  readonly isLazyBest: boolean;
}

export interface Swing {
  readonly setting: SettingName;
  readonly low: SwingEnd;
  readonly high: SwingEnd;
  /** About where the other policy becomes the one to advise. Null where it does not, between these ends. */
  readonly flipsAt: number | boolean | null;
}

export interface Sensitivity {
  /** What lazy saves against eager. */
  readonly savingPercent: number | null;
  /** The widest first. */
  readonly swings: readonly Swing[];
}

type Ends = readonly [SettingName, low: number | boolean, high: number | boolean];

function endsIn({ settings, scenario, needs }: Testbed): Ends[] {
  const { turns, overhead, cache, usage } = settings;
  const around = (value: number, times: number): [number, number] => [value / times, value * times];
  const when = (holds: unknown, ...ends: Ends[]): Ends[] => (holds ? ends : []);
  const mostNeeds = Math.min(3 * (needs?.mean ?? 0), serverTools(scenario.toolset).length);
  return [
    ...when(
      needs,
      ['turns', Math.ceil(turns / 3), turns * 3],
      ...SIZES.map((name): Ends => [name, ...around(meanOfDistribution(settings[name]), 2)]),
    ),
    ...when(needs?.mean && !usage, ['toolsNeeded', (needs?.mean ?? 0) / 3, mostNeeds]),
    ...when(needs && cache !== NO_CACHE, ['missRate', 0, Math.max(0.05, settings.missRate)]),
    ...when(cache !== NO_CACHE, ['warmShare', 0, 1], ['sharedPrefix', false, true]),
    ...when(!takesExactNames(scenario.search), ['attempts', 3, 9]),
    ...when(!takesExactNames(scenario.search) && !scenario.search.hasFixedQueries, ['noise', 0, VAGUE_NOISE]),
    ['overhead', 0, Math.max(10_000, 2 * overhead)],
  ];
}

function withValue(settings: Settings, name: SettingName, value: number | boolean): Settings {
  const size = SIZES.find((candidate) => candidate === name);
  if (name === 'sharedPrefix') return { ...settings, sharedPrefix: value === true, isSharingAssumed: false };
  if (!size) return { ...settings, [name]: value };
  const old = settings[size];
  const scale = Number(value) / meanOfDistribution(old) || 0;
  const least = size === 'requestsPerTurn' ? 1 : 0;
  const scaled =
    typeof old === 'number' || old.median * scale < 1
      ? Math.max(least, Math.round(Number(value)))
      : { median: old.median * scale, mean: old.mean * scale, p90: old.p90 * scale };
  return { ...settings, [name]: scaled };
}

function outcomeIn(testbed: Testbed): Omit<SwingEnd, 'value'> {
  const rows = runPolicies([testbed], [EAGER, LAZY]);
  return {
    savingPercent: at(rows, 1).result.saving?.percent.mean ?? null,
    isLazyBest: rank(rows)?.best.policy === LAZY,
  };
}

export function sensitivityOf(catalog: Catalog, given: Settings): Sensitivity {
  const whole = prepareTestbed(catalog, given);
  const settings = { ...whole.settings, capsNeeds: true };
  const { savingPercent, isLazyBest } = outcomeIn(whole);
  const swings = endsIn(whole).map(([setting, ...values]): Swing => {
    const endAt = (value: number | boolean): SwingEnd => ({
      value,
      ...outcomeIn(prepareTestbed(catalog, withValue(settings, setting, value))),
    });
    const [low, high] = values.map(endAt) as [SwingEnd, SwingEnd];
    return { setting, low, high, flipsAt: flipBetween(low, high, isLazyBest, endAt, WHOLE.includes(setting)) };
  });
  const widthOf = ({ low, high }: Swing): number =>
    Math.abs((high.savingPercent ?? savingPercent ?? 0) - (low.savingPercent ?? savingPercent ?? 0));
  return { savingPercent, swings: sort(swings, (swing) => -widthOf(swing)) };
}

function flipBetween(
  low: SwingEnd,
  high: SwingEnd,
  isLazyBest: boolean,
  endAt: (value: number) => SwingEnd,
  isWhole: boolean,
): Swing['flipsAt'] {
  const isFlipped = (end: SwingEnd): boolean => end.isLazyBest !== isLazyBest;
  let [kept, flipped] = isFlipped(low) ? [high, low] : [low, high];
  if (!isFlipped(flipped)) return null;
  for (let step = 0; step < BISECTIONS && typeof flipped.value === 'number'; step++) {
    const middle = (Number(kept.value) + flipped.value) / 2;
    const end = endAt(isWhole ? Math.round(middle) : middle);
    if (isFlipped(end)) flipped = end;
    else kept = end;
  }
  return flipped.value;
}
