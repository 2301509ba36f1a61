import { extent, pairs, sort } from 'd3-array';
import { at } from '../../base/collections.js';
import type { Estimate } from '../../engine/statistics.js';
import type { MetricStyle } from './metrics.js';
import { drawPlot, panelBoxes } from './plot.js';
import type { LineStyle } from './styles.js';
import { type Canvas, type Caption, element, endLabels, endLabelsWidth, fitText, frame, pathOf } from './svg.js';

interface Point<Value = Estimate> {
  readonly x: number;
  readonly value: Value;
  readonly deferred: boolean;
}

export interface Curve {
  readonly label: string;
  readonly style: LineStyle;
  /** In rising order of x. The line breaks where a value is unknown. */
  readonly points: readonly Point<Estimate | undefined>[];
}

export interface CurvePanel {
  readonly heading: string;
  readonly metric: MetricStyle;
  readonly curves: readonly Curve[];
}

const WIDEST_LABEL = 110;

/** The stretches of known values, with x on the canvas. */
function knownRuns({ points }: Curve, scale: (x: number) => number): Point[][] {
  const runs: Point[][] = [[]];
  for (const { x, value, deferred } of points) {
    if (value) runs.at(-1)?.push({ x: scale(x), value, deferred });
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

export function flipsIn<Value>(run: readonly Point<Value>[]): [Point<Value>, Point<Value>][] {
  return pairs(run).filter(([before, after]) => before.deferred !== after.deferred);
}

/** A flip is a jump, and a slope would show values that never occur. */
function withSteps(run: readonly Point[]): Point[] {
  const corners = flipsIn(run).flatMap(([before, after]) =>
    [before, after].map((point) => ({ ...point, x: (before.x + after.x) / 2 })),
  );
  return sort([...run, ...corners], ({ x }) => x);
}

/** Lines with their 95% bands, in panels that share a scale wherever they share a unit. */
export function drawCurves(caption: Caption, xLabel: string, panels: readonly CurvePanel[], canvas: Canvas): string {
  const { boxes, height } = panelBoxes(panels.length, canvas);
  const curves = panels.flatMap((panel) => panel.curves);
  const xs = curves.flatMap(({ points }) => points.map(({ x }) => x));
  const labelWidth = endLabelsWidth(curves.map(({ label }) => fitText(label, WIDEST_LABEL))) + 6;

  const markup = panels.map(({ heading, metric, curves: own }, index) => {
    const peers = panels.filter((other) => other.metric === metric || (other.metric.isSaving && metric.isSaving));
    const ys = peers.flatMap((peer) =>
      peer.curves.flatMap(({ points }) =>
        points.flatMap(({ value }) => (value ? [value.mean, value.low ?? 0, value.high ?? 0] : [])),
      ),
    );
    const domains = { xDomain: extent(xs) as [number, number], yDomain: extent([0, ...ys]) as [number, number] };
    const plot = drawPlot(
      at(boxes, index),
      {
        heading,
        xLabel,
        yLabel: metric.label,
        ...domains,
        formatY: metric.tick,
        labelWidth,
        wholeX: xs.every(Number.isInteger),
      },
      canvas,
    );
    const { x, y } = plot;

    const drawn = sort(
      own,
      ({ style }) => Number(Boolean(style.dash)),
      ({ style }) => -style.width,
    ).map((curve) => ({ ...curve, runs: knownRuns(curve, x) }));
    const bands = drawn.flatMap(({ runs, style }) =>
      runs.map((run) => {
        const edge = (side: 'low' | 'high'): [number, number][] =>
          withSteps(run).map((point) => [point.x, y(point.value[side] ?? point.value.mean)]);
        return element('path', {
          d: `${pathOf([...edge('high'), ...edge('low').reverse()])}Z`,
          fill: style.color,
          'fill-opacity': '0.15',
        });
      }),
    );
    const lines = drawn.flatMap(({ runs, style }) =>
      runs.map((run) => {
        const dots = (run.length === 1 ? run : flipsIn(run).flat()).map((point) =>
          element('circle', { cx: point.x, cy: y(point.value.mean), r: 2 + style.width / 2, fill: style.color }),
        );
        const stroke = {
          stroke: style.color,
          'stroke-width': style.width,
          'stroke-opacity': style.opacity?.toString(),
          'stroke-dasharray': style.dash,
        };
        const path = element('path', {
          d: pathOf(withSteps(run).map((point) => [point.x, y(point.value.mean)])),
          fill: 'none',
          ...stroke,
          'stroke-linecap': 'round',
          'stroke-linejoin': 'round',
        });
        return path + dots.join('');
      }),
    );
    const labels = drawn.flatMap(({ runs, label, style }) => {
      const last = runs.at(-1)?.at(-1);
      return last ? { text: fitText(label, WIDEST_LABEL), color: style.color, x: last.x, y: y(last.value.mean) } : [];
    });
    return (
      plot.markup + bands.join('') + lines.join('') + endLabels(labels, plot.right, [plot.top, plot.bottom - 3], canvas)
    );
  });
  return frame(caption, canvas, { height, markup: markup.join('') });
}
