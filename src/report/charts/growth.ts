import { groups, max, sum } from 'd3-array';
import { at } from '../../base/collections.js';
import { formatShort, formatUsd } from '../../base/format.js';
import type { LedgerRow } from '../../engine/ledger.js';
import { COMPONENTS } from '../../policies/plan.js';
import type { Ledger } from '../../studies/simulate.js';
import { COMPONENT_LABELS } from '../text/simulate.js';
import { drawPlot, panelBoxes } from './plot.js';
import { COMPONENT_COLORS } from './styles.js';
import { type Canvas, type Caption, element, endLabels, endLabelsWidth, frame, line, pathOf } from './svg.js';

const MOST_POINTS = 1200;

interface Placed {
  readonly row: LedgerRow;
  /** In turns. A turn's requests share it equally. */
  readonly from: number;
  readonly to: number;
}

function place({ requests }: Ledger): Placed[] {
  const turns = groups(
    requests.filter(({ depth }) => depth === 0),
    ({ turn }) => turn,
  );
  return turns.flatMap(([turn, rows]) =>
    rows.map((row, index) => ({ row, from: turn - 1 + index / rows.length, to: turn - 1 + (index + 1) / rows.length })),
  );
}

function headingOf({ policy, totals }: Ledger): string {
  return `${policy}: ${totals ? formatUsd(totals.usd) : 'does not fit'}`;
}

/** The context of each request, stacked by component, with a panel for each ledger. */
export function drawGrowth(caption: Caption, ledgers: readonly Ledger[], canvas: Canvas): string {
  const { boxes, height } = panelBoxes(ledgers.length, canvas, 1);
  const placed = ledgers.map(place);
  const domains = {
    xDomain: [0, max(placed.flat(), ({ to }) => to) ?? 1],
    yDomain: [0, 1.04 * (max(placed.flat(), ({ row }) => row.contextTokens) ?? 1)],
  } as const;
  const labelWidth = endLabelsWidth(Object.values(COMPONENT_LABELS));

  const markup = ledgers.map((ledger, index) => {
    const spec = {
      heading: headingOf(ledger),
      xLabel: 'Turns',
      yLabel: 'Context per request (tokens)',
      ...domains,
      formatY: formatShort,
      labelWidth,
      wholeX: true,
    };
    const plot = drawPlot(at(boxes, index), spec, canvas);
    const { x, y } = plot;
    const all = at(placed, index);
    const stride = Math.ceil(all.length / MOST_POINTS);
    const shown = all.filter(({ row }, position) => position % stride === 0 || row.kind === 'compaction');
    const stacked = (row: LedgerRow, layers: number): number =>
      y(sum(COMPONENTS.slice(0, layers), (name) => row.components[name]));
    const edge = (layers: number): [number, number][] =>
      shown.flatMap(({ row, from }, position): [number, number][] =>
        [from, shown[position + 1]?.from ?? (all.at(-1) as Placed).to].map((turn) => [x(turn), stacked(row, layers)]),
      );

    const layers = COMPONENTS.map((name, layer) => ({ name, layer })).filter(({ name }) =>
      shown.some(({ row }) => row.components[name] > 0),
    );
    const areas = layers.map(({ name, layer }) =>
      element('path', {
        d: `${pathOf([...edge(layer + 1), ...edge(layer).reverse()])}Z`,
        fill: COMPONENT_COLORS[name],
      }),
    );
    const labels = layers.map(({ name, layer }) => {
      const { row, to } = all.at(-1) as Placed;
      return {
        text: COMPONENT_LABELS[name],
        color: COMPONENT_COLORS[name],
        x: x(to),
        y: (stacked(row, layer) + stacked(row, layer + 1)) / 2,
      };
    });
    const marks = all.map(({ row, from, to }) => {
      if (row.kind === 'compaction')
        return line(x(to), plot.top, x(to), plot.bottom, canvas.ink, { 'stroke-dasharray': '4 3' });
      const [tipX, tipY] = [x((from + to) / 2), y(row.contextTokens) - 2];
      return row.kind === 'search'
        ? element('path', {
            d: `${pathOf([
              [tipX, tipY],
              [tipX - 4, tipY - 8],
              [tipX + 4, tipY - 8],
            ])}Z`,
            fill: canvas.ink,
          })
        : '';
    });
    return (
      plot.markup +
      areas.join('') +
      [...new Set(marks)].join('') +
      endLabels(labels, plot.right, [plot.top, plot.bottom - 3], canvas)
    );
  });
  const subtitle = `${caption.subtitle ? `${caption.subtitle}. ` : ''}▼ marks a search, and a dashed line a compaction.`;
  return frame({ ...caption, subtitle }, canvas, { height, markup: markup.join('') });
}
