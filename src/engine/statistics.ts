import { quantileSorted } from 'd3-array';

/** A smaller difference than this share of the cost is a tie. */
const TIE_PERCENT = 2;
const Z_95 = 1.959964;
const EXACT_T_95 = [12.706, 4.303, 3.182, 2.776];

export interface Summary {
  readonly mean: number;
  readonly p10: number;
  readonly p50: number;
  readonly p90: number;
}

/** A mean with its 95% interval over trials. One trial gives no interval. */
export interface Estimate {
  readonly mean: number;
  readonly low: number | null;
  readonly high: number | null;
}

export interface Saving {
  /** Per session, in the samples' unit. Negative for a loss. */
  readonly amount: Estimate;
  readonly percent: Estimate;
  /** The interval covers zero, or the difference is under 2%. */
  readonly isTie: boolean;
}

/** As d3's mean, which takes several times as long on a typed array. */
export function meanOf(samples: Float64Array): number {
  let total = 0;
  for (let index = 0; index < samples.length; index++) total += samples[index] as number;
  return total / samples.length;
}

export function summarize(samples: Float64Array): Summary {
  const sorted = samples.slice().sort();
  const quantile = (p: number): number => quantileSorted(sorted as unknown as number[], p) as number;
  return { mean: meanOf(samples), p10: quantile(0.1), p50: quantile(0.5), p90: quantile(0.9) };
}

/** Student's t, by the Cornish-Fisher expansion where that is good to 1%. */
function t95(freedom: number): number {
  return EXACT_T_95[freedom - 1] ?? Z_95 + 2.3723 / freedom + 2.8225 / freedom ** 2 + 2.5558 / freedom ** 3;
}

/** Half of the 95% interval of the samples' mean. */
export function marginOf(samples: Float64Array): number | null {
  const { length } = samples;
  const center = meanOf(samples);
  let squares = 0;
  for (let index = 0; index < length; index++) squares += ((samples[index] as number) - center) ** 2;
  return length < 2 ? null : t95(length - 1) * Math.sqrt(squares / (length - 1) / length);
}

function estimate(center: number, margin: number | null, scale = 1): Estimate {
  return margin === null
    ? { mean: center, low: null, high: null }
    : { mean: center, low: center - scale * margin, high: center + scale * margin };
}

/** What `candidate` saves against `reference`, trial by trial. The percentage is a ratio of means. */
export function pairedSaving(reference: Float64Array, candidate: Float64Array): Saving {
  const differences = reference.map((value, trial) => value - (candidate[trial] as number));
  const base = meanOf(reference) || Number.POSITIVE_INFINITY;
  const amount = estimate(meanOf(differences), marginOf(differences));
  const ratio = amount.mean / base;
  const percent = estimate(
    100 * ratio,
    marginOf(differences.map((difference, trial) => difference - ratio * (reference[trial] as number))),
    100 / base,
  );
  const coversZero = amount.low !== null && amount.high !== null && amount.low <= 0 && amount.high >= 0;
  return { amount, percent, isTie: coversZero || Math.abs(percent.mean) < TIE_PERCENT };
}
