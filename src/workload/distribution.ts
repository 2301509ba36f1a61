import { mean as meanOf, quantile } from 'd3-array';
import { cached } from '../base/collections.js';

export interface Spread {
  readonly median: number;
  readonly mean: number;
  readonly p90: number;
}

/** A fixed amount, or a skewed spread. */
export type Distribution = number | Spread;

export const QUANTILES = 1024;
const P90_LOGIT = Math.log(9);
const STEEPEST_TAIL = 8;
const LARGEST_VALUE = 2 ** 30;
const BISECTIONS = 20;
const MEAN_TOLERANCE = 0.05;

const tables = new WeakMap<Spread, Int32Array>();

/**
 * The distribution as equally likely whole values, in rising order. Its body is log-logistic through the median and
 * the p90. The tail beyond the p90 takes whichever slope gives the mean.
 */
export function quantilesOf(distribution: Distribution): Int32Array {
  if (typeof distribution === 'number') return new Int32Array(QUANTILES).fill(distribution);
  return cached(tables, distribution, () => fitTable(distribution));
}

function fitTable({ median, mean, p90 }: Spread): Int32Array {
  const table = new Float64Array(QUANTILES);
  const logits = table.map((_, index) => Math.log((index + 0.5) / (QUANTILES - index - 0.5)));
  const slope = Math.log(p90 / median) / P90_LOGIT;
  const tailStart = logits.findIndex((logit) => logit > P90_LOGIT);
  const body = logits.subarray(0, tailStart).map((logit) => median * Math.exp(slope * logit));
  const tailOf = (tailSlope: number): Float64Array =>
    logits.subarray(tailStart).map((logit) => p90 * Math.exp(tailSlope * (logit - P90_LOGIT)));
  const tailMean = (mean * QUANTILES - (meanOf(body) as number) * tailStart) / (QUANTILES - tailStart);

  let [low, high] = [0, STEEPEST_TAIL];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if ((meanOf(tailOf(middle)) as number) < tailMean) low = middle;
    else high = middle;
  }
  table.set(body);
  table.set(tailOf(low), tailStart);
  return Int32Array.from(table, (value) => Math.min(Math.round(value), LARGEST_VALUE));
}

export function meanOfDistribution(distribution: Distribution): number {
  return typeof distribution === 'number' ? distribution : distribution.mean;
}

/** Whether some distribution of our shape has these three figures. */
export function isAttainable(spread: Spread): boolean {
  if (!(spread.median >= 1 && spread.median <= spread.p90)) return false;
  return Math.abs((meanOf(quantilesOf(spread)) as number) / spread.mean - 1) <= MEAN_TOLERANCE;
}

/** The spread of observed values, or their mean where no spread fits them. */
export function fitDistribution(values: readonly number[]): Distribution | undefined {
  const mean = meanOf(values);
  if (mean === undefined) return undefined;
  const rounded = (value = 0): number => Math.round(value * 10) / 10;
  const spread = { median: rounded(quantile(values, 0.5)), mean: rounded(mean), p90: rounded(quantile(values, 0.9)) };
  return isAttainable(spread) ? spread : Math.round(mean);
}
