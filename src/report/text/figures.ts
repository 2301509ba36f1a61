import { groups, min } from 'd3-array';
import { unique } from '../../base/collections.js';
import { formatCount, formatPercent, formatShort, formatUsd, listAll } from '../../base/format.js';
import type { Saving } from '../../engine/statistics.js';
import type { Bounds, ResultContext } from '../../studies/shared/context.js';
import type { Flip } from '../../studies/shared/guesses.js';
import type { PolicyIdentity, PolicyResult } from '../../studies/shared/policy-result.js';
import { type Answer, subjectOf } from './answer.js';
import { BLANK } from './layout.js';

export function orBlank(value: number | null | undefined, format: (value: number) => string): string {
  return value === null || value === undefined ? BLANK : format(value);
}

/** A month's cost, to the precision that it deserves. */
export function formatMonthly(usd: number): string {
  if (Math.abs(usd) >= 1e5) return `$${formatShort(usd)}`.replace('$-', '-$');
  return formatUsd(usd, Math.abs(usd) >= 100 ? 0 : 2);
}

/** Formats sessions' costs with enough digits that each, times the sessions in a month, gives the month as it is shown. */
export function sessionFormat(costs: readonly (number | null)[], sessionsPerMonth: number): (usd: number) => string {
  const least = min(costs, (usd) => usd || undefined) ?? 1;
  const monthDigit =
    least * sessionsPerMonth >= 1e5
      ? Math.floor(Math.log10(least * sessionsPerMonth)) - 2
      : least * sessionsPerMonth >= 100
        ? 0
        : -2;
  const decimals = Math.max(2, Math.ceil(Math.log10(sessionsPerMonth)) - monthDigit);
  return (usd) => formatUsd(usd, decimals);
}

/** "36.8% ±1.2": the mean, and half of its 95% interval. */
export function formatSaving(saving: Saving | null): string {
  if (!saving) return BLANK;
  const { mean, high } = saving.percent;
  return formatPercent(mean) + (high === null ? '' : ` ±${(high - mean).toFixed(1)}`);
}

export function describeSaving(saving: Saving, sessionsPerMonth: number): string {
  const { amount, percent } = saving;
  return `${formatMonthly(amount.mean * sessionsPerMonth)} a month (${formatPercent(percent.mean, 0)})`;
}

export function describeHypothetical(labels: readonly string[], client: string): string | false {
  return labels.length > 0 && `${client} cannot be set to ${labels.join(' or ')}, so those figures are hypothetical.`;
}

export function formatMonthlyRange({ low, high }: Bounds): string {
  return unique([low, high].map(formatMonthly)).join(' to ');
}

export function formatSeconds(seconds: number): string {
  return Math.abs(seconds) >= 120
    ? `${formatCount(seconds / 60)} min`
    : `${Math.abs(seconds) < 10 ? Number(seconds.toFixed(1)) : formatCount(seconds)} s`;
}

export function describePolicies(rows: readonly PolicyIdentity[]): string {
  return unique(
    rows.flatMap(({ policy, kind, description, thresholdPercent }) =>
      description ? `${thresholdPercent === null ? policy : `${kind}:N`} ${description}.` : [],
    ),
  ).join(' ');
}

/** A subscription is not billed by the token, so its answer starts with the context. */
export function describeSubscriber(
  { isSubscription, windowTokens }: ResultContext,
  now: PolicyResult | undefined,
): string | false {
  if (!isSubscription || !now) return false;
  const compactions = now.compactions ?? 0;
  const compacted =
    compactions < 0.05 ? 'Sessions are seldom compacted' : `A session is compacted ${compactions.toFixed(1)} times`;
  return `${formatPercent((100 * now.firstRequestTokens) / windowTokens)} of your window is gone before the first prompt. ${compacted}. On a subscription, dollars are list prices.`;
}

/** The whole answer where the setup has no price: what it takes of the window. */
export function tokensOnlyAnswer(result: ResultContext, firstRequestTokens: number): Answer {
  const { unpriced, windowTokens, model, setup, unknownServers } = result;
  const share = formatPercent((100 * firstRequestTokens) / windowTokens);
  const size = `${formatCount(firstRequestTokens)} tokens, ${share} of a ${formatShort(windowTokens)} window`;
  const about = unknownServers.length > 0 ? 'about ' : '';
  return {
    title: 'What these tools take',
    subject: subjectOf(result).slice(0, 1),
    headline: [
      setup?.isModelled === false
        ? `If they are all sent, these tools take ${about}${size}. That is as ${model} counts them.`
        : `The first request takes ${about}${size}. That is as ${model} would get it.`,
      `${unpriced}, so there are no dollars and no advice. To price these servers on something else, give ${setup?.isModelled === false ? '--client' : '--model'}.`,
    ],
    tables: [],
    remarks: result.notes,
    result: { setup },
  };
}

export const MISS_WORDS = 'A session misses a tool if no search finds it, and is still billed.';

/** A small share must not look like none. */
export function formatShare(share: number): string {
  return share > 0 && share < 0.005 ? '<1%' : formatPercent(100 * share, 0);
}

/** One sentence on the other assumptions under which another row wins, and how to find out. */
export function describeFlips(
  flips: readonly Flip[],
  nameOf: (flip: Flip) => string = ({ best }) => best,
): string | false {
  const condition = ({ setting, value }: Flip): string =>
    setting === 'noise' ? "the model's searches are vague" : `every session starts ${value ? 'warm' : 'cold'}`;
  const cases = groups(flips, nameOf).map(([name, own]) => `${name} wins if ${own.map(condition).join(' or if ')}`);
  const checks = unique(
    flips.map(({ setting }) => (setting === 'noise' ? 'your own --queries' : 'replay --save-workload')),
  );
  return flips.length > 0 && `This rests on a guess: ${cases.join(', and ')} (check with ${listAll(checks)}).`;
}

/** The N at which `auto:N` flips, rounded down so that the N shown still defers. */
export function formatFlip(percent: number): string {
  return (Math.floor(10 * percent) / 10).toFixed(1);
}
