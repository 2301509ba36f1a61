import { extent, max } from 'd3-array';
import { loadPlot } from '#runtime';
import type { Estimate } from '../../engine/statistics.js';
import { safeText, shorten, widthOf } from '../safe-text.js';
import type { Canvas } from './canvas.js';
import { type Caption, CHAR_WIDTH, columnsFor, frame, type Panel } from './frame.js';
import type { MetricStyle } from './metrics.js';
import { LOSS_COLOR } from './styles.js';

export interface Bar {
  readonly label: string;
  readonly color: string;
  /** For each metric: its figure, or why there is none. */
  readonly values: readonly (Estimate | string)[];
}

export interface BarGroup {
  readonly heading: string;
  readonly bars: readonly Bar[];
}

const ROW_HEIGHT = 25;
const LONGEST_LABEL = 28;

/** A row for each bar and a panel for each metric. Every bar has its figure, and a saving its interval. */
export function drawBars(
  caption: Caption,
  groups: readonly BarGroup[],
  metrics: readonly MetricStyle[],
  canvas: Canvas,
): string {
  const { Plot } = loadPlot();
  const columns = columnsFor(metrics.length, canvas);
  // A group of one bar is named by its heading.
  const isFlat = groups.every(({ heading, bars }) => bars.length === 1 && heading && widthOf(heading) <= LONGEST_LABEL);
  const rows = groups
    .flatMap(({ heading, bars }): { heading?: string; bar?: Bar }[] =>
      isFlat
        ? bars.map((bar) => ({ bar: { ...bar, label: heading } }))
        : [...(heading ? [{ heading }] : []), ...bars.map((bar) => ({ bar }))],
    )
    .map((row, y) => ({ ...row, y }));
  const bars = rows.flatMap(({ bar, y }) =>
    bar ? { ...bar, y, label: shorten(safeText(bar.label), LONGEST_LABEL) } : [],
  );
  const marginLeft = 12 + CHAR_WIDTH * (max(bars, ({ label }) => widthOf(label)) ?? 0);
  const atLeft = { y: 'y', frameAnchor: 'left', dx: -marginLeft } as const;
  const mostChars = (canvas.width - 44) / columns / 8.5;
  const headings = rows.flatMap(({ heading, y }) =>
    heading ? { y, heading: shorten(safeText(heading), mostChars) } : [],
  );

  const panels = metrics.map((metric, column): Panel => {
    const ends = metrics.flatMap((peer, index) =>
      peer === metric || (peer.isSaving && metric.isSaving)
        ? bars.flatMap(({ values }) =>
            typeof values[index] === 'object' ? Object.values(values[index]).map(Number) : [],
          )
        : [],
    );
    const [low = 0, high = 0] = extent([0, ...ends]);
    const own = bars.map(({ values, y, color }) => {
      const value = values[column] ?? '';
      const { mean = 0, low: from = null, high: to = null } = typeof value === 'object' ? value : {};
      const figure = typeof value === 'object' ? metric.figure(mean) : value;
      return {
        y,
        mean,
        from,
        to,
        figure,
        end: Math.max(0, mean, to ?? 0),
        fill: mean < 0 && metric.isGain ? LOSS_COLOR : color,
      };
    });
    const marks = [
      Plot.rect(own, { x1: 0, x2: 'mean', y1: ({ y }) => y - 0.34, y2: ({ y }) => y + 0.34, fill: 'fill' }),
      Plot.ruleY(
        own.filter(({ from, to }) => from !== to),
        { y: 'y', x1: 'from', x2: 'to', strokeWidth: 1.5 },
      ),
      Plot.ruleX(own, { x: 0, y1: ({ y }) => y - 0.5, y2: ({ y }) => y + 0.5, stroke: canvas.muted }),
      Plot.text(own, { x: 'end', y: 'y', text: 'figure', textAnchor: 'start', dx: 6 }),
      Plot.text(bars, { ...atLeft, text: 'label' }),
      Plot.text(headings, { ...atLeft, text: 'heading', fontWeight: 'bold' }),
    ];
    const scales = {
      x: { axis: null, domain: [low, high === low ? 1 : high] },
      y: { axis: null, type: 'linear', domain: [rows.length - 0.5, -0.5] },
      color: { type: 'identity' },
    } as const;
    return {
      label: metric.label,
      options: {
        ...scales,
        height: canvas.height ?? ROW_HEIGHT * rows.length + 4,
        margin: 2,
        marginLeft,
        marginRight: 84,
        marks,
      },
    };
  });
  return frame(caption, { panels, columns }, canvas);
}
