import { InputError, quote } from '../base/error.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { readNumber } from './kinds.js';

const NUMBER = '[\\d_]+(?:\\.\\d+)?[km]?';
const RANGE = new RegExp(`^([a-z]+:)?(${NUMBER})\\s*(?:\\.\\.|-)\\s*(${NUMBER})(?:\\s*:\\s*(x?)(${NUMBER}))?$`, 'i');

/**
 * The items of a list that may hold ranges: `1,5,20`, `0..20`, `0..20:2` (in steps), `10..10k:x10` (by a factor).
 * A range of policies is written `auto:0..20`.
 */
export function expandList(text: string, place: string): string[] {
  const items = text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
  if (items.length > 1 && items.some((item) => /^0\d\d$/.test(item))) {
    throw new InputError(
      place,
      `${quote(text)} could be one number or several`,
      'Commas separate values here, so write thousands as 200k or 200000.',
    );
  }
  const values: string[] = [];
  for (const item of items) {
    for (const value of expandRange(item, place)) values.push(value);
    checkValueCount(values.length, place);
  }
  return values;
}

export function checkValueCount(count: number, place: string): void {
  checkLimit(place, count, LIMITS.axisValues, 'values', 'Use a larger step, as in 0..1000:50.');
}

function expandRange(item: string, place: string): string[] {
  const [, prefix = '', first, last, isFactor, stepText = '1'] = RANGE.exec(item) ?? [];
  if (first === undefined) return [item];
  const [start, end, step] = [first, last, stepText].map(readNumber) as [number, number, number];
  const steps = isFactor ? Math.log(end / start) / Math.log(step) : (end - start) / step;
  if (!(start <= end && steps >= 0 && Number.isFinite(steps) && step > (isFactor ? 1 : 0))) {
    throw new InputError(
      place,
      `the range ${quote(item)} does not rise`,
      'Write it like 1..20, 0..100:5 or 10..10000:x10.',
    );
  }
  const count = Math.floor(steps + 1e-9) + 1;
  checkValueCount(count, place);
  return Array.from(
    { length: count },
    (_, index) => prefix + Number((isFactor ? start * step ** index : start + step * index).toPrecision(12)),
  );
}
