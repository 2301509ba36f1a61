import { max } from 'd3-array';
import { loadPlot } from '#runtime';
import { unique } from '../../base/collections.js';
import { formatPercent, formatShort } from '../../base/format.js';
import type { Saving } from '../../engine/statistics.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import type { Canvas } from './canvas.js';
import { type Caption, frame } from './frame.js';
import type { MetricStyle } from './metrics.js';
import { LOSS_COLOR, PALETTE } from './styles.js';

const OUTCOME_COLORS = {
  saves: PALETTE.blue,
  ties: PALETTE.yellow,
  loses: LOSS_COLOR,
  'fits where eager does not': PALETTE.green,
  'cannot run': PALETTE.grey,
};

export function outcomeOf({ usdPerSession }: PolicyResult, saving: Saving | null): MapCell['outcome'] {
  if (saving) return saving.isTie ? 'ties' : saving.amount.mean > 0 ? 'saves' : 'loses';
  return usdPerSession === null ? 'cannot run' : 'fits where eager does not';
}

export interface MapCell {
  readonly x: number;
  readonly y: number;
  readonly value: number | undefined;
  readonly outcome: keyof typeof OUTCOME_COLORS;
}

export interface MapGrid {
  readonly xLabel: string;
  readonly yLabel: string;
  readonly policy: string;
  readonly metric: MetricStyle;
  readonly cells: readonly MapCell[];
}

const NARROWEST_FIGURE = 46;
const MOST_TICKS = 14;

/** A cell's colour says how the policy fares against eager, and its depth how large the figure is. */
export function drawMap(caption: Caption, { xLabel, yLabel, policy, metric, cells }: MapGrid, canvas: Canvas): string {
  const { Plot } = loadPlot();
  const [xs, ys] = [unique(cells.map(({ x }) => x)), unique(cells.map(({ y }) => y))];
  // A loss has no bound, and one huge loss would leave every other cell pale.
  const sizeOf = (value = 0): number => Math.min(Math.abs(value), metric.isSaving ? 100 : Number.POSITIVE_INFINITY);
  const largest = max(cells, ({ value }) => sizeOf(value)) || 1;
  const depth = ({ value, outcome }: MapCell): number =>
    outcome === 'ties' ? 0.55 : 0.2 + (0.5 * sizeOf(value)) / largest;
  const figure = ({ value }: MapCell): string => {
    if (value === undefined) return '–';
    return metric.isSaving ? formatPercent(value, 0) : metric.figure(value);
  };
  const hasFigures = (canvas.width - 110) / xs.length >= NARROWEST_FIGURE && ys.length <= 24;
  const axis = (values: readonly number[]): object => ({
    type: 'band',
    padding: 0.04,
    tickSize: 0,
    tickFormat: (value: number) => formatShort(value),
    ticks: values.filter((_, index) => index % Math.ceil(values.length / MOST_TICKS) === 0),
  });
  const options = {
    height: canvas.height ?? Math.min(560, 34 * ys.length) + 46,
    marginLeft: 46,
    marginTop: 4,
    marginBottom: 42,
    x: { ...axis(xs), domain: xs, label: xLabel, labelOffset: 38 },
    y: { ...axis(ys), domain: [...ys].reverse(), label: null },
    color: { type: 'identity' },
    opacity: { type: 'identity' },
    marks: [
      Plot.cell(cells, { x: 'x', y: 'y', fill: ({ outcome }: MapCell) => OUTCOME_COLORS[outcome], fillOpacity: depth }),
      Plot.text(hasFigures ? cells : [], { x: 'x', y: 'y', text: figure }),
    ],
  } as const;
  const entries = Object.entries(OUTCOME_COLORS)
    .filter(([name]) => cells.some(({ outcome }) => outcome === name))
    .map(([label, color]) => ({ label, style: { color, width: 12, opacity: 0.55 } }));
  const panels = [{ label: yLabel, options: { ...options, marks: [...options.marks] } }];
  return frame(caption, { panels, columns: 1, legend: { variable: `Against eager, ${policy}`, entries } }, canvas);
}
