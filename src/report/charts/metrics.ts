import { formatCount, formatPercent, formatShort, formatUsd } from '../../base/format.js';
import type { Metric } from '../../studies/experiment.js';
import type { PolicyResult } from '../../studies/policy-result.js';
import type { Estimate } from '../../studies/statistics.js';

export interface MetricStyle {
  readonly title: string;
  /** With its unit. */
  readonly label: string;
  readonly isSaving: boolean;
  /** Undefined where it is not known. */
  of(result: PolicyResult): Estimate | undefined;
  tick(value: number): string;
  figure(value: number): string;
}

const plain = (mean: number | null): Estimate | undefined =>
  mean === null ? undefined : { mean, low: null, high: null };
const saving = { isSaving: true, tick: (value: number): string => `${formatShort(value)}%`, figure: formatPercent };
const tokens = {
  isSaving: false,
  tick: formatShort,
  figure: (value: number): string => (value < 1e6 ? formatCount(value) : formatShort(value)),
};

export const METRIC_STYLES: Readonly<Record<Metric, MetricStyle>> = {
  usdSaved: {
    ...saving,
    title: 'Dollars saved against eager',
    label: 'Dollars saved vs eager (%)',
    of: (result) => result.saving?.percent,
  },
  tokensSaved: {
    ...saving,
    title: 'Input tokens saved against eager',
    label: 'Input tokens saved vs eager (%)',
    of: (result) => result.tokenSaving?.percent,
  },
  usd: {
    title: 'Cost of a session',
    label: 'US dollars per session',
    isSaving: false,
    of: (result) => plain(result.usdPerSession),
    tick: (value) => `$${formatShort(value)}`,
    figure: (value) => formatUsd(value),
  },
  inputTokens: {
    ...tokens,
    title: 'Input tokens of a session',
    label: 'Input tokens per session',
    of: (result) => plain(result.sessionInputTokens),
  },
  firstRequest: {
    ...tokens,
    title: 'Size of the first request',
    label: 'First request (tokens)',
    of: (result) => plain(result.firstRequestTokens),
  },
};

/** Why a figure is missing. */
export function gapReason(result: PolicyResult): string {
  return result.infeasible === null ? 'eager does not fit' : 'does not fit';
}
