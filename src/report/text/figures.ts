import { formatPercent, formatShort, formatUsd, listAll } from '../../base/format.js';
import type { Saving } from '../../engine/statistics.js';
import { BLANK } from './layout.js';

export function orBlank(value: number | null | undefined, format: (value: number) => string): string {
  return value === null || value === undefined ? BLANK : format(value);
}

/** A month's cost, to the precision that it deserves. */
export function formatMonthly(usd: number): string {
  if (Math.abs(usd) >= 1e5) return `$${formatShort(usd)}`.replace('$-', '-$');
  return formatUsd(usd, Math.abs(usd) >= 100 ? 0 : 2);
}

/** "36.8% ±1.2": the mean, and half of its 95% interval. */
export function formatSaving(saving: Saving | null): string {
  if (!saving) return BLANK;
  const { mean, high } = saving.percent;
  return formatPercent(mean) + (high === null ? '' : ` ±${(high - mean).toFixed(1)}`);
}

export function describeSaving(saving: Saving, sessionsPerMonth: number): string {
  const { amount, percent } = saving;
  return `${formatUsd(amount.mean)} a session (${formatPercent(percent.mean)}), or ${formatMonthly(amount.mean * sessionsPerMonth)} a month`;
}

export function describeHypothetical(labels: readonly string[], client: string): string | false {
  return (
    labels.length > 0 &&
    `${listAll(labels)} ${labels.length > 1 ? 'are' : 'is'} hypothetical: ${client} does not ship that policy with that search.`
  );
}
