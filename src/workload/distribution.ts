import { mean as meanOf, quantile } from 'd3-array';
import { cached } from '../base/collections.js';

export interface Spread {
  readonly median: number;
  readonly mean: number;
  readonly p90: number;
}

/** A fixed amount, or a skewed spread. */
export type Distribution = number | Spread;

export const QUANTILE_BITS = 10;
export const QUANTILES = 2 ** QUANTILE_BITS;
const P90_ODDS = 9;
const TAIL_START = Math.round(0.9 * QUANTILES);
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
  const table = new Int32Array(QUANTILES);
  /** Fills a stretch of the table with a curve through the p90, and gives its sum before rounding. */
  const fill = (start: number, end: number, slope: number): number => {
    let total = 0;
    for (let index = start; index < end; index++) {
      const value = p90 * ((index + 0.5) / (QUANTILES - index - 0.5) / P90_ODDS) ** slope;
      table[index] = Math.min(Math.round(value), LARGEST_VALUE);
      total += value;
    }
    return total;
  };
  const tailTotal = mean * QUANTILES - fill(0, TAIL_START, Math.log(p90 / median) / Math.log(P90_ODDS));

  let [low, high] = [0, STEEPEST_TAIL];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (fill(TAIL_START, QUANTILES, middle) < tailTotal) low = middle;
    else high = middle;
  }
  fill(TAIL_START, QUANTILES, low);
  return table;
}

export function meanOfDistribution(distribution: Distribution): number {
  return typeof distribution === 'number' ? distribution : distribution.mean;
}

/** Whether some distribution of our shape has these three figures. */
export function isAttainable(spread: Spread): boolean {
  if (!(spread.median >= 1 && spread.median <= spread.p90)) return false;
  return Math.abs((meanOf(quantilesOf(spread)) as number) / spread.mean - 1) <= MEAN_TOLERANCE;
}

/** The spread of observed values. Where none has all three of their figures, it has those that `keeps` names. */
export function fitDistribution(
  values: readonly number[],
  keeps: 'mean' | 'quantiles' = 'mean',
): Distribution | undefined {
  const mean = meanOf(values);
  if (mean === undefined) return undefined;
  const rounded = (value = 0): number => Math.round(value * 10) / 10;
  const spread = { median: rounded(quantile(values, 0.5)), mean: rounded(mean), p90: rounded(quantile(values, 0.9)) };
  if (isAttainable(spread)) return spread;
  if (keeps === 'mean') return Math.round(mean);
  const nearest = { ...spread, mean: rounded(meanOf(quantilesOf(spread))) };
  return isAttainable(nearest) ? nearest : Math.round(spread.median);
}
