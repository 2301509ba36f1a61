import { unique } from '../../base/collections.js';
import { formatCount, formatPercent, formatShort, formatUsd } from '../../base/format.js';
import { type DERIVED_CHART_NAMES, METRIC_ENTRIES, type Unit } from '../../engine/metrics.js';
import type { Estimate } from '../../engine/statistics.js';
import { EAGER } from '../../policies/eager.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import type { Cell } from '../../studies/sweep/sweep.js';
import type { Row } from '../csv.js';

export interface MetricStyle {
  readonly title: string;
  /** With its unit. */
  readonly label: string;
  /** A percentage saved against eager. */
  readonly isSaving: boolean;
  /** More is better, and below zero is a loss. */
  readonly isGain?: boolean;
  /** Undefined where it is not known. */
  of(result: PolicyResult): Estimate | undefined;
  /** For a table of figures: the unit where the label lacks it, and what to multiply by to get that unit. */
  readonly unit?: { readonly name: string; readonly scale: number };
  tick(value: number): string;
  figure(value: number): string;
}

const plain = (mean: number | null): Estimate | undefined =>
  mean === null ? undefined : { mean, low: null, high: null };
const UNIT_STYLES: Readonly<Record<Unit, Pick<MetricStyle, 'tick' | 'figure' | 'unit'>>> = {
  percent: {
    unit: { name: '%', scale: 1 },
    tick: (value) => `${formatShort(value)}%`,
    figure: (value) => formatPercent(value),
  },
  tokens: {
    tick: (value) => formatShort(value),
    figure: (value) => (value < 1e6 ? formatCount(value) : formatShort(value)),
  },
  usd: {
    tick: (value) => `${value < 0 ? '-' : ''}$${formatShort(Math.abs(value))}`,
    figure: (value) => (Math.abs(value) < 0.1 ? formatUsd(value, Math.abs(value) < 0.01 ? 4 : 3) : formatUsd(value)),
  },
  share: {
    unit: { name: '%', scale: 100 },
    tick: (value) => `${formatShort(100 * value)}%`,
    figure: (value) => formatPercent(100 * value),
  },
  seconds: { tick: (value) => `${formatShort(value)} s`, figure: (value) => `${formatShort(value)} s` },
  count: { tick: (value) => formatShort(value), figure: (value) => formatShort(value) },
};

const DERIVED: Readonly<Record<(typeof DERIVED_CHART_NAMES)[number], MetricStyle>> = {
  usdSaved: {
    ...UNIT_STYLES.percent,
    isSaving: true,
    isGain: true,
    title: 'Saving against eager',
    label: "Share of eager's cost saved",
    of: (result) => result.saving?.percent,
  },
  tokensSaved: {
    ...UNIT_STYLES.percent,
    isSaving: true,
    isGain: true,
    title: 'Saving in input tokens',
    label: "Share of eager's input tokens saved",
    of: (result) => result.tokenSaving?.percent,
  },
  dollarsSaved: {
    ...UNIT_STYLES.usd,
    isSaving: false,
    isGain: true,
    title: 'Saving in dollars',
    label: 'US dollars saved per session',
    of: (result) => result.saving?.amount,
  },
  usdPerSuccess: {
    ...UNIT_STYLES.usd,
    isSaving: false,
    title: 'Cost for each session that misses no tool',
    label: 'US dollars per session that misses no tool',
    of: (result) => plain(result.usdPerSuccess),
  },
  recall: {
    ...UNIT_STYLES.share,
    isSaving: false,
    title: 'Recall',
    label: 'Searches that find their tool',
    of: (result) => plain(result.recall),
  },
  addedSeconds: {
    ...UNIT_STYLES.seconds,
    isSaving: false,
    title: 'Waiting added against eager',
    label: 'Seconds added per session',
    of: (result) => plain(result.addedSeconds),
  },
  firstRequest: {
    ...UNIT_STYLES.tokens,
    isSaving: false,
    title: 'Size of the first request',
    label: 'First request (tokens)',
    of: (result) => plain(result.firstRequestTokens),
  },
};

const STYLES = new Map<string, MetricStyle>([
  ...Object.entries(DERIVED),
  ...METRIC_ENTRIES.map(([name, { chartName = name, title, label, unit }]): [string, MetricStyle] => [
    chartName,
    { ...UNIT_STYLES[unit], title, label, isSaving: false, of: (result) => plain(result[name]) },
  ]),
]);

/** @param name One of CHART_NAMES. */
export function metricStyle(name: string): MetricStyle {
  return STYLES.get(name) as MetricStyle;
}

/** The metrics of a sweep's chart, from the names that it asks for. */
export function metricsFor(names: readonly string[], cells: readonly Cell[]): MetricStyle[] {
  const metrics = names.map(metricStyle);
  const hasSaving = cells.some(({ rows }) => rows.some(({ result }) => result.kind !== EAGER.kind && result.saving));
  return unique(metrics.map((metric) => (metric.isGain && !hasSaving ? metricStyle('usd') : metric)));
}

/** A policy's figure, or why it has none. */
export function figureOf(metric: MetricStyle, result: PolicyResult): Estimate | string {
  if (result.infeasible !== null) return metric.of(result) ?? 'does not fit';
  return (
    metric.of(result) ?? (result.failedShare === 1 ? 'always misses' : result.saving ? 'none' : 'eager does not fit')
  );
}

/** A figure as a column of a chart's CSV, whose heading names the series and the unit. */
export function columnOf(
  { label, unit }: MetricStyle,
  value: Pick<Estimate, 'mean'> | string | undefined,
  ...series: readonly string[]
): Row {
  const [whose, withUnit] = [
    series.filter(Boolean).join(', '),
    unit && !label.includes(unit.name) ? `${label} (${unit.name})` : label,
  ];
  return {
    [whose ? `${whose}: ${withUnit}` : withUnit]: typeof value === 'object' ? value.mean * (unit?.scale ?? 1) : null,
  };
}
