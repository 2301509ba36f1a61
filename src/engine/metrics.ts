import type { Totals } from './ledger.js';

export type Unit = 'usd' | 'tokens' | 'percent' | 'count' | 'share' | 'seconds';

/** One figure of a policy's result: the mean over the trials of one of a session's totals. */
export interface Metric {
  readonly total: keyof Totals;
  readonly unit: Unit;
  /** A chart's title, and its axis with the unit. */
  readonly title: string;
  readonly label: string;
  /** Turns the total's mean into this figure. */
  scale?(mean: number, context: { readonly windowTokens: number; readonly sessionsPerMonth: number }): number;
  /** Its name in an experiment's charts, where that is not its name here. */
  readonly chartName?: string;
  /** The stem of its columns in CSV. */
  readonly column?: string;
  /** A sweep gives its percentiles as well as its mean. */
  readonly hasSpread?: boolean;
}

/** Results, JSON, CSV and charts all take their figures from this table. */
const METRICS = {
  usdPerSession: {
    total: 'usd',
    unit: 'usd',
    title: 'Cost of a session',
    label: 'US dollars per session',
    chartName: 'usd',
    column: 'usd',
    hasSpread: true,
  },
  /** Every request's whole context, cached or not. */
  sessionInputTokens: {
    total: 'contextTokens',
    unit: 'tokens',
    title: 'Input tokens of a session',
    label: 'Input tokens per session',
    chartName: 'inputTokens',
    column: 'sessionInputTokens',
    hasSpread: true,
  },
  peakContextTokens: {
    total: 'peakTokens',
    unit: 'tokens',
    title: 'Largest context of a session',
    label: 'Peak context (tokens)',
    column: 'peakTokens',
    hasSpread: true,
  },
  requests: {
    total: 'requests',
    unit: 'count',
    title: 'Requests of a session',
    label: 'Requests per session',
    column: 'requests',
    hasSpread: true,
  },
  peakWindowPercent: {
    total: 'peakTokens',
    unit: 'percent',
    title: 'Share of the window used',
    label: 'Peak context (% of window)',
    scale: (mean, { windowTokens }) => (100 * mean) / windowTokens,
  },
  usdPerMonth: {
    total: 'usd',
    unit: 'usd',
    title: 'Cost of a month',
    label: 'US dollars per month',
    scale: (mean, { sessionsPerMonth }) => mean * sessionsPerMonth,
  },
  /** Each search is one more pass over the whole context. */
  extraRoundTrips: {
    total: 'searches',
    unit: 'count',
    title: 'Searches of a session',
    label: 'Searches per session',
    column: 'searches',
  },
  unfoundNeeds: {
    total: 'unfound',
    unit: 'count',
    title: 'Tools that no search found',
    label: 'Needed tools not found, per session',
    column: 'unfound',
  },
  failedShare: {
    total: 'failed',
    unit: 'share',
    title: 'Sessions that miss a tool',
    label: 'Share of sessions that miss a tool',
    column: 'failed',
  },
  waitSeconds: {
    total: 'waitSeconds',
    unit: 'seconds',
    title: 'Waiting for the model',
    label: 'Seconds of waiting per session',
    column: 'waitSeconds',
  },
  compactions: {
    total: 'compactions',
    unit: 'count',
    title: 'Compactions of a session',
    label: 'Compactions per session',
    column: 'compactions',
  },
  loadedTokens: {
    total: 'loadedTokens',
    unit: 'tokens',
    title: 'Definitions loaded by search',
    label: 'Loaded tokens per session',
    column: 'loadedTokens',
  },
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
export const METRIC_ENTRIES = Object.entries(METRICS) as [MetricName, Metric][];

/** The figures that a chart can also plot, which are not means of a total. */
export const DERIVED_CHART_NAMES = [
  'usdSaved',
  'tokensSaved',
  'dollarsSaved',
  'usdPerSuccess',
  'recall',
  'addedSeconds',
  'firstRequest',
] as const;
export const CHART_NAMES: readonly string[] = [
  ...DERIVED_CHART_NAMES,
  ...METRIC_ENTRIES.map(([name, { chartName }]) => chartName ?? name),
];

export function mapMetrics<T>(figureOf: (metric: Metric) => T): Record<MetricName, T> {
  return Object.fromEntries(METRIC_ENTRIES.map(([name, metric]) => [name, figureOf(metric)])) as Record<MetricName, T>;
}
