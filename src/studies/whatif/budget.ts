import { formatCount, formatPercent, formatUsd } from '../../base/format.js';
import type { PolicyChange } from './whatif.js';

/** Limits on what a change adds: tokens in the first request, a percentage of it, and dollars a month. */
export interface Budget {
  readonly tokens?: number;
  readonly percent?: number;
  readonly usd?: number;
}

/** A sentence for each limit that a change passes. A range is held to its top. */
export function overspend(change: PolicyChange, budget: Budget): string[] {
  const { policy, before, after, addedTokens, addedUsdRange, addedUsdPerMonth } = change;
  const verb = addedUsdRange || addedTokens.low < addedTokens.high ? 'may add up to' : 'adds';
  const check = (
    amount: number | undefined,
    most: number | undefined,
    format: (value: number) => string,
    unit: string,
  ): string[] =>
    most !== undefined && amount !== undefined && amount > most
      ? [`Under ${policy} it ${verb} ${format(amount)} ${unit}, and the budget is ${format(most)}.`]
      : [];
  const hasBudget = Object.values(budget).some((most) => most !== undefined);
  return [
    ...(hasBudget && after.infeasible && !before.infeasible ? [`Under ${policy} it no longer fits.`] : []),
    ...check(addedTokens.high, budget.tokens, formatCount, 'tokens'),
    ...check(
      (100 * addedTokens.high) / before.firstRequestTokens,
      budget.percent,
      formatPercent,
      'to the first request',
    ),
    ...check(addedUsdRange?.high ?? addedUsdPerMonth?.mean, budget.usd, formatUsd, 'a month'),
  ];
}
