// Names each line at its end, so that a chart needs no legend.

import { groups, sort } from 'd3-array';
import { at } from '../../base/collections.js';
import { safeText, shorten } from '../safe-text.js';
import type { Curve } from './curves.js';

const LONGEST_LABEL = 22;
/** Two lines coincide if they are never further apart than this share of the panel's height. */
const SAME_SHARE = 0.005;

export interface LineLabel {
  readonly text: string;
  readonly color: string;
  readonly x: number;
  readonly y: number;
}

/**
 * A label for each line, moved apart where they would overlap. A line that lies on an earlier one says so.
 * @param step The height of a label, in the units of the figures.
 */
export function labelsFor(curves: readonly Curve[], [low, high]: readonly [number, number], step: number): LineLabel[] {
  const simulated = ({ points }: Curve): Curve['points'] => points.filter(({ isFlip }) => !isFlip);
  const coincide = (a: Curve, b: Curve): boolean =>
    simulated(a).every(({ x, value }, index) => {
      const other = simulated(b)[index];
      return (
        other?.x === x &&
        (value && other.value
          ? Math.abs(value.mean - other.value.mean) <= SAME_SHARE * (high - low)
          : value === other.value)
      );
    });
  const drawn = sort(
    curves.filter(({ points }) => points.some(({ value }) => value)),
    ({ style }) => -style.width,
  );
  const ends = groups(drawn, (curve) => drawn.find((other) => coincide(other, curve))).map(([first, alike]) => {
    const last = (first as Curve).points.findLast(({ value }) => value);
    return { alike, x: last?.x ?? 0, y: last?.value?.mean ?? 0 };
  });
  const labels = sort(ends, ({ y }) => -y).flatMap(({ alike, x, y }) =>
    alike.map(({ label, style }, index) => ({
      text: `${index > 0 ? '= ' : ''}${shorten(safeText(label), LONGEST_LABEL)}`,
      color: style.color,
      x,
      y,
    })),
  );
  for (let index = 1; index < labels.length; index++)
    at(labels, index).y = Math.min(at(labels, index).y, at(labels, index - 1).y - step);
  // Those that were pushed under the axis come back up.
  return labels.map((label, index) => ({ ...label, y: Math.max(label.y, low + (labels.length - 1 - index) * step) }));
}
