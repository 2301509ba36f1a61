// Turns a sweep's cells into lines, with each flip at its exact place.

import { max, pairs, range, sort } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { formatRough } from '../../base/format.js';
import type { Estimate } from '../../engine/statistics.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import type { Cell } from '../../studies/sweep/sweep.js';
import type { Row } from '../csv.js';
import { formatFlip } from '../text/figures.js';
import type { Curve, CurvePanel, Point } from './curves.js';
import type { MetricStyle } from './metrics.js';
import { columnOf } from './metrics.js';

export function resultOf({ rows }: Cell, series: string): PolicyResult | undefined {
  return rows.find((row) => row.series === series)?.result;
}

/** How far from the first cell to the second a threshold is crossed. Without one, half way. */
function crossing(cells: readonly [Cell, Cell], series: string): number {
  // In tokens, both the count and the line are straight between two cells.
  const [before, after] = cells.map(
    (cell) =>
      (cell.flipPercent - (resultOf(cell, series)?.thresholdPercent ?? Number.NaN)) * Number(cell.labels.window),
  ) as [number, number];
  const share = before / (before - after);
  return share >= 0 && share <= 1 ? share : 0.5;
}

/** A flip is a jump. Each side of it follows the plain policy that it behaves like, so it never passes that one. */
export function pointsAlong(
  cells: readonly Cell[],
  series: string,
  metric: MetricStyle,
  xOf: (cell: Cell) => number,
): Point[] {
  const valueIn = (cell: Cell, name = series): Estimate | undefined => {
    const result = resultOf(cell, name);
    return result && metric.of(result);
  };
  const pointOf = (cell: Cell): Point => ({ x: xOf(cell), value: valueIn(cell) });
  const rest = pairs(cells).flatMap((ends) => {
    const [before, after] = ends;
    if (resultOf(before, series)?.deferred === resultOf(after, series)?.deferred) return pointOf(after);
    const share = crossing(ends, series);
    const between = (from: number, to: number): number => from + share * (to - from);
    const sides = ends.map((cell): Point => {
      const [own, twin] = [valueIn(cell), (resultOf(cell, series)?.deferred ? LAZY : EAGER).name];
      const [first, second, here] = [before, after, cell].map((other) => valueIn(other, twin)?.mean ?? Number.NaN) as [
        number,
        number,
        number,
      ];
      const shift = between(first, second) - here || 0;
      const moved = (value: number | null): number | null => (value === null ? null : value + shift);
      const value = own && { mean: own.mean + shift, low: moved(own.low), high: moved(own.high) };
      return { x: between(xOf(before), xOf(after)), value, isFlip: true };
    });
    return [...sides, pointOf(after)];
  });
  return [pointOf(at(cells, 0)), ...rest];
}

const USUAL_THRESHOLDS = [5, 10];

/** Names each flip and, along the threshold, the usual values of it. */
export function marksOn(curves: readonly Curve[], isThreshold: boolean): CurvePanel['marks'] {
  const xs = curves.flatMap(({ points }) => points.map(({ x }) => x));
  const usual = USUAL_THRESHOLDS.filter((x) => isThreshold && x >= Math.min(...xs) && x <= Math.max(...xs));
  const flips = curves.flatMap(({ label, points }) =>
    unique(points.flatMap(({ x, isFlip }) => (isFlip ? x : []))).map((x) => ({
      x,
      label: isThreshold ? `flips at ${formatFlip(x)}` : `${label} flips at ${formatRough(x)}`,
    })),
  );
  return [...usual.map((x) => ({ x, label: `auto:${x}` })), ...flips];
}

/**
 * A row for each place along the axis, and a column for each line. A flip takes two rows, one for each of its ends.
 * @param across The figure by which points are placed, where that is not the setting.
 */
export function curveRows(panels: readonly CurvePanel[], xLabel: string, across?: MetricStyle): Row[] {
  const lines = panels.flatMap(({ heading, metric, curves }) =>
    curves.map(({ label, points }) => ({ heading, metric, label, points })),
  );
  const placeOf = ({ x, setting = x }: Point): number => setting;
  const places = sort(unique(lines.flatMap(({ points }) => points.map(placeOf))));
  return places.flatMap((place) => {
    const here = lines.map(({ points }) => points.filter((point) => placeOf(point) === place));
    return range(max(here, ({ length }) => length) ?? 1).map((end): Row => {
      const columns = lines.map(({ heading, metric, label, points }, line) => {
        const point = at(here, line)[end] ?? at(here, line)[0];
        return {
          ...(across && columnOf(across, point && { mean: point.x }, label, heading)),
          ...columnOf(metric, point ? point.value : valueBetween(points, place), label, heading),
        };
      });
      return Object.assign({ [xLabel]: place }, ...columns);
    });
  });
}

/** Where a line passes another's flip, the point on it as it is drawn. */
function valueBetween(points: readonly Point[], x: number): { mean: number } | undefined {
  const next = points.findIndex((point) => point.x > x);
  const [before, after] = [points[next - 1], points[next]];
  if (!before?.value || !after?.value || before.setting !== undefined) return undefined;
  return { mean: before.value.mean + ((after.value.mean - before.value.mean) * (x - before.x)) / (after.x - before.x) };
}
