import { max } from 'd3-array';
import { scaleLinear } from 'd3-scale';
import { at } from '../../base/collections.js';
import { formatPercent, formatShort, signed } from '../../base/format.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import type { MetricStyle } from './metrics.js';
import { PALETTE } from './styles.js';
import { type Canvas, type Caption, element, frame, LIGHT, line, MARGIN, text, textWidth } from './svg.js';

export interface SavingMap {
  readonly xLabel: string;
  readonly yLabel: string;
  readonly xs: readonly number[];
  readonly ys: readonly number[];
  /** By row from the bottom, then by column. */
  readonly results: readonly (readonly PolicyResult[])[];
  readonly metric: MetricStyle;
}

const TALLEST_ROW = 42;
const TALLEST_GRID = 440;
const BREAK_EVEN = { 'stroke-width': 3, 'stroke-linecap': 'square' };

/** One policy's saving over two axes, with the line on which it changes sign. */
export function drawMap(
  caption: Caption,
  { xLabel, yLabel, xs, ys, results, metric }: SavingMap,
  canvas: Canvas,
): string {
  const left = MARGIN + 10 + (max(ys, (value) => textWidth(formatShort(value))) ?? 0);
  const [width, height] = [(canvas.width - MARGIN - left) / xs.length, Math.min(TALLEST_ROW, TALLEST_GRID / ys.length)];
  const top = 54;
  const bottom = top + height * ys.length;
  const savings = results.map((row) => row.map((result) => metric.of(result)?.mean));
  const reach = max(savings.flat(), (value) => Math.abs(value ?? 0)) || 1;
  // The root keeps small losses visible beside large savings.
  const ramp = scaleLinear([-1, 0, 1], [PALETTE.orange, '#f7f7f7', PALETTE.sky]);
  const colorOf = (value: number): string => ramp(Math.sign(value) * Math.sqrt(Math.abs(value) / reach));
  const centered = { 'text-anchor': 'middle' };
  const hasRoom = width >= 48 && height >= 18;

  const cells: string[] = [];
  const borders: string[] = [];
  for (const [row, values] of savings.entries()) {
    for (const [column, value] of values.entries()) {
      const [x, y] = [left + column * width, bottom - (row + 1) * height];
      const label =
        value === undefined
          ? at(at(results, row), column).infeasible === null
            ? 'must defer'
            : 'no fit'
          : signed(value, (percent) => formatPercent(percent, Math.abs(percent) < 10 ? 1 : 0));
      cells.push(
        element('rect', {
          x,
          y,
          width,
          height,
          fill: value === undefined ? LIGHT.grid : colorOf(value),
          stroke: hasRoom ? canvas.paper : undefined,
        }),
      );
      if (hasRoom && textWidth(label) < width)
        cells.push(text(x + width / 2, y + height / 2 + 4, label, LIGHT.ink, centered));
      if ((value ?? 0) * (values[column + 1] ?? 0) < 0)
        borders.push(line(x + width, y, x + width, y + height, LIGHT.ink, BREAK_EVEN));
      if ((value ?? 0) * (savings[row + 1]?.[column] ?? 0) < 0)
        borders.push(line(x, y, x + width, y, LIGHT.ink, BREAK_EVEN));
    }
  }

  let keyX = MARGIN;
  const key = (label: string, draw: (x: number) => string): string => {
    const x = keyX;
    keyX += 42 + textWidth(label);
    return draw(x) + text(x + 22, 14, label, canvas.ink);
  };
  const swatch =
    (fill: string) =>
    (x: number): string =>
      element('rect', { x, y: 3, width: 16, height: 13, fill });
  const legend = [
    key(`saves (up to ${formatPercent(max(savings.flat(), (value) => value) ?? 0, 0)})`, swatch(PALETTE.sky)),
    key('loses', swatch(PALETTE.orange)),
    borders.length > 0 ? key('break-even', (x) => line(x + 1, 10, x + 15, 10, canvas.ink, BREAK_EVEN)) : '',
    savings.flat().includes(undefined) ? key('eager does not fit the window', swatch(LIGHT.grid)) : '',
  ];
  const every = (size: number, least: number, index: number): boolean => index % Math.ceil(least / size) === 0;
  const axes = [
    text(MARGIN, top - 10, yLabel, canvas.muted),
    ...ys.map((value, row) =>
      every(height, 15, row)
        ? text(left - 8, bottom - (row + 0.5) * height + 4, formatShort(value), canvas.muted, { 'text-anchor': 'end' })
        : '',
    ),
    ...xs.map((value, column) =>
      every(width, 42, column)
        ? text(left + (column + 0.5) * width, bottom + 18, formatShort(value), canvas.muted, centered)
        : '',
    ),
    text((left + canvas.width - MARGIN) / 2, bottom + 38, xLabel, canvas.muted, centered),
  ];
  return frame(caption, canvas, { height: bottom + 48, markup: [...legend, ...axes, ...cells, ...borders].join('') });
}
