import { type ScaleContinuousNumeric, scaleLinear, scaleLog } from 'd3-scale';
import { formatShort } from '../../base/format.js';
import { type Canvas, fitText, line, MARGIN, text, textWidth } from './svg.js';

type Scale = ScaleContinuousNumeric<number, number>;

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface PlotSpec {
  readonly heading: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly xDomain: readonly [number, number];
  readonly yDomain: readonly [number, number];
  readonly formatY: (value: number) => string;
  /** Room on the right for labels. */
  readonly labelWidth: number;
  readonly wholeX: boolean;
}

/** An axis that spans this ratio or more is logarithmic. */
const LOG_RATIO = 100;
const NARROWEST_PANEL = 280;

/** Splits the body of a chart into equal panels. */
export function panelBoxes(
  count: number,
  canvas: Canvas,
  mostColumns = count === 4 ? 2 : 3,
): { boxes: Box[]; height: number } {
  const room = canvas.width - 2 * MARGIN;
  const columns = Math.max(1, Math.min(count, mostColumns, Math.floor(room / NARROWEST_PANEL)));
  const width = room / columns;
  const height = count === 1 ? Math.max(260, Math.min(400, room / 2)) : columns === 3 ? 260 : 300;
  const boxes = Array.from({ length: count }, (_, index) => ({
    left: MARGIN + (index % columns) * width,
    top: Math.floor(index / columns) * height,
    width,
    height,
  }));
  return { boxes, height: Math.ceil(count / columns) * height };
}

/** Draws a panel's heading, grid and axes, and gives the scales for what goes in it. */
export function drawPlot(
  box: Box,
  spec: PlotSpec,
  canvas: Canvas,
): { x: Scale; y: Scale; right: number; top: number; bottom: number; markup: string } {
  const { heading, xLabel, yLabel, xDomain, yDomain, formatY } = spec;
  const top = box.top + (heading ? 46 : 30);
  const bottom = box.top + box.height - 52;
  const y = scaleLinear(yDomain[0] === yDomain[1] ? [yDomain[0], yDomain[0] + 1] : yDomain, [bottom, top]).nice(5);
  const left = box.left + 10 + Math.max(...y.ticks(5).map((tick) => textWidth(formatY(tick))));
  const right = box.left + box.width - spec.labelWidth;
  const isLog = xDomain[0] > 0 && xDomain[1] / xDomain[0] >= LOG_RATIO;
  const x = (isLog ? scaleLog() : scaleLinear()).domain(xDomain).range([left, right]);
  const xTicks = isLog
    ? x.ticks().filter((tick) => /^(0\.0*)?10*$/.test(String(tick)))
    : x.ticks(Math.max(3, (right - left) / 70)).filter((tick) => !spec.wholeX || Number.isInteger(tick));

  const markup = [
    text(box.left, box.top + 14, fitText(heading, box.width - 12, true), canvas.ink, { 'font-weight': 'bold' }),
    text(box.left, top - 14, fitText(yLabel, box.width - 12), canvas.muted),
    ...y
      .ticks(5)
      .map(
        (tick) =>
          line(left, y(tick), right, y(tick), tick === 0 ? canvas.muted : canvas.grid) +
          text(left - 8, y(tick) + 4, formatY(tick), canvas.muted, { 'text-anchor': 'end' }),
      ),
    ...xTicks.map(
      (tick) =>
        line(x(tick), bottom, x(tick), bottom + 5, canvas.muted) +
        text(x(tick), bottom + 18, formatShort(tick), canvas.muted, { 'text-anchor': 'middle' }),
    ),
    text((left + right) / 2, bottom + 36, xLabel + (isLog ? ' (log scale)' : ''), canvas.muted, {
      'text-anchor': 'middle',
    }),
  ];
  return { x, y, right, top, bottom, markup: markup.join('') };
}
