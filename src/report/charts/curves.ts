import { extent, max, sort } from 'd3-array';
import { loadPlot } from '#runtime';
import { formatShort } from '../../base/format.js';
import type { Estimate } from '../../engine/statistics.js';
import { widthOf } from '../safe-text.js';
import type { Canvas } from './canvas.js';
import { axesOf, type Caption, CHAR_WIDTH, columnsFor, frame, type Panel, strokeOf } from './frame.js';
import { labelsFor } from './line-labels.js';
import type { MetricStyle } from './metrics.js';
import type { LineStyle } from './styles.js';

export interface Point {
  readonly x: number;
  /** The line breaks where this is unknown. */
  readonly value: Estimate | undefined;
  /** It is one end of the jump where a policy flips, and not a simulated cell. */
  readonly isFlip?: boolean;
  /** Where `x` is itself a figure: the value of the setting, which is written beside the point. */
  readonly setting?: number;
}

export interface Curve {
  readonly label: string;
  readonly style: LineStyle;
  readonly points: readonly Point[];
}

export interface CurvePanel {
  readonly heading: string;
  readonly metric: MetricStyle;
  readonly curves: readonly Curve[];
  /** Places along x to name. */
  readonly marks: readonly { readonly x: number; readonly label: string }[];
}

export interface CurveAxes {
  readonly xLabel: string;
  readonly xTick?: (value: number) => string;
  readonly scale?: 'linear' | 'log';
  /** A stretch at the start of the axis to shade and name. */
  readonly start?: { readonly to: number; readonly label: string };
}

/** An axis that spans this ratio or more is logarithmic. */
const LOG_RATIO = 100;
const LABEL_HEIGHT = 14;

/** Lines with their 95% bands, in panels that share a scale wherever they share a unit. */
export function drawCurves(caption: Caption, axes: CurveAxes, panels: readonly CurvePanel[], canvas: Canvas): string {
  const { Plot } = loadPlot();
  const pointsOf = (some: readonly CurvePanel[]): Point[] =>
    some.flatMap(({ curves }) => curves.flatMap(({ points }) => points));
  const xs = pointsOf(panels).map(({ x }) => x);
  const [first = 0, last = 1] = extent(axes.start ? [0, ...xs] : xs);
  const isLog = first > 0 && (axes.scale ? axes.scale === 'log' : last / first >= LOG_RATIO);
  const isWhole = xs.every(Number.isInteger);
  const columns = columnsFor(panels.length, canvas, 2);
  const format = axes.xTick ?? formatShort;
  const x = {
    type: isLog ? 'log' : 'linear',
    domain: [first, last],
    inset: 6,
    label: axes.xLabel + (isLog ? ' (log scale)' : ''),
    ticks: Math.min(isWhole ? last - first : 10, Math.floor(canvas.width / columns / 85)),
    tickFormat: (tick: number) => (isLog && !/^(0\.0*)?[13]0*$/.test(String(tick)) ? '' : format(tick)),
  } as const;

  const drawn = panels.map(({ heading, metric, curves, marks }): Panel => {
    const peers = panels.filter((other) => other.metric === metric || (other.metric.isSaving && metric.isSaving));
    const ys = pointsOf(peers).flatMap(({ value }) => (value ? [value.mean, value.low ?? 0, value.high ?? 0] : []));
    const [low = 0, high = 0] = extent([0, ...ys]);
    const lines = sort(curves, ({ style }) => -style.width).flatMap(({ points, style }, order) => {
      const place = { x: 'x', y: ({ value }: Point) => value?.mean ?? Number.NaN };
      const edge =
        (side: 'low' | 'high') =>
        (point: Point): number =>
          point.value?.[side] ?? place.y(point);
      const dots = points.filter(
        ({ setting, value }, index) =>
          value && (setting !== undefined || !(points[index - 1]?.value ?? points[index + 1]?.value)),
      );
      return [
        Plot.areaY(points, { x: 'x', y1: edge('low'), y2: edge('high'), fill: style.color, fillOpacity: 0.13 }),
        Plot.line(points, { ...place, ...strokeOf(style) }),
        Plot.dot(dots, { ...place, fill: style.color, r: 3 }),
        Plot.text(dots, {
          ...place,
          text: ({ setting }: Point) => (setting === undefined ? null : formatShort(setting)),
          dy: order % 2 ? 12 : -10,
          fontSize: 10,
          fill: style.color,
        }),
      ];
    });
    const named = sort(marks, (mark) => mark.x).flatMap((mark, index) => {
      const isLate = mark.x > (isLog ? Math.sqrt(first * last) : (first + last) / 2) * 1.3;
      const text = {
        x: 'x',
        text: 'label',
        frameAnchor: 'top',
        fontSize: 11,
        fill: canvas.muted,
        dy: 14 * (index % 3) - 12,
      } as const;
      return [
        Plot.ruleX([mark.x], { stroke: canvas.muted, strokeDasharray: '1 3', insetTop: 14 * (index % 3) - 12 }),
        Plot.text([mark], { ...text, textAnchor: isLate ? 'end' : 'start', dx: isLate ? -4 : 4 }),
      ];
    });
    const top = high === low ? low + 1 : high * (marks.length > 0 ? 1.15 : 1);
    const height = canvas.height ?? (panels.length === 1 && canvas.width > 600 ? 340 : 270);
    const step = ((top - low) * LABEL_HEIGHT) / (height - 58);
    const labels = labelsFor(curves, [low, top], step);
    const shaded = axes.start ? [axes.start] : [];
    const all = [
      Plot.rect(shaded, { x1: 0, x2: 'to', fill: canvas.muted, fillOpacity: 0.15 }),
      Plot.text(shaded, { x: ({ to }) => to / 2, text: 'label', rotate: -90, fontSize: 11, fill: canvas.muted }),
      Plot.ruleY([0], { stroke: canvas.muted }),
      ...lines,
      ...named,
      ...labels.map((label) =>
        Plot.text([label], {
          x: 'x',
          y: 'y',
          text: 'text',
          textAnchor: 'start',
          dx: 8,
          fill: label.color,
          fontWeight: 'bold',
        }),
      ),
    ];
    const marginRight = 18 + CHAR_WIDTH * 1.1 * (max(labels, ({ text }) => widthOf(text)) ?? 1);
    return {
      heading: heading.replace(/^a /, 'With a '),
      label: metric.label,
      options: axesOf(x, { domain: [low, top], tickFormat: metric.tick }, height, canvas, all, marginRight),
    };
  });
  return frame(caption, { panels: drawn, columns }, canvas);
}
