import { groups, max } from 'd3-array';
import { loadPlot } from '#runtime';
import { formatShort, formatUsd } from '../../base/format.js';
import type { LedgerRow } from '../../engine/ledger.js';
import { COMPONENTS } from '../../policies/plan.js';
import type { Ledger } from '../../studies/simulate.js';
import { COMPONENT_LABELS } from '../text/simulate.js';
import type { Canvas } from './canvas.js';
import { axesOf, type Caption, frame, type Panel } from './frame.js';
import { COMPONENT_COLORS } from './styles.js';

const MOST_POINTS = 1200;
/** The compaction line is drawn where it is within this multiple of the largest request. */
const NEAR_LINE = 1.6;

export interface Placed {
  readonly row: LedgerRow;
  /** In turns. A turn's requests share it equally. */
  readonly x: number;
}

/** The requests that are drawn. Of a very long session, that is an even selection. */
export function placeRequests({ requests }: Ledger): Placed[] {
  const own = requests.filter(({ depth }) => depth === 0);
  const stride = Math.ceil(own.length / MOST_POINTS);
  return groups(own, ({ turn }) => turn)
    .flatMap(([turn, rows]) => rows.map((row, index) => ({ row, x: turn - 1 + index / rows.length })))
    .filter(({ row }, position) => position % stride === 0 || row.kind === 'compaction');
}

/** The context of each request, stacked by component, with a panel for each ledger. */
export function drawGrowth(caption: Caption, ledgers: readonly Ledger[], canvas: Canvas): string {
  const { Plot } = loadPlot();
  const all = ledgers.flatMap(placeRequests);
  const [turns, largest] = [max(all, ({ row }) => row.turn) ?? 1, max(all, ({ row }) => row.contextTokens) ?? 1];
  const lines = ledgers
    .slice(0, 1)
    .flatMap(({ compactAtTokens }) => (compactAtTokens < NEAR_LINE * largest ? compactAtTokens : []));
  const layers = COMPONENTS.filter((name) => all.some(({ row }) => row.components[name] > 0));
  const panels = ledgers.map((ledger): Panel => {
    const own = placeRequests(ledger);
    const areas = [...own, ...own.slice(-1).map(({ row }) => ({ row, x: row.turn }))].flatMap(({ row, x }) =>
      layers.map((name) => ({ x, name, tokens: row.components[name], color: COMPONENT_COLORS[name] })),
    );
    const searches = own.filter(({ row }) => row.kind === 'search');
    const marks = [
      Plot.areaY(areas, { x: 'x', y: 'tokens', z: 'name', fill: 'color', curve: 'step-after' }),
      Plot.text(searches, { x: 'x', y: ({ row }: Placed) => row.contextTokens, text: () => '▼', dy: -7, fontSize: 10 }),
      Plot.ruleY(lines, { strokeDasharray: '4 3' }),
      Plot.text(lines, {
        y: (tokens) => tokens,
        text: (tokens) => `compacts at ${formatShort(tokens)}`,
        frameAnchor: 'left',
        dx: 4,
        dy: -9,
      }),
    ];
    const x = { domain: [0, turns], label: 'Turns', ticks: Math.min(turns, 10), tickFormat: 'd' };
    const y = { domain: [0, Math.max(largest, ...lines)], tickFormat: (tokens: number) => formatShort(tokens) };
    return {
      heading: `${ledger.policy}: ${ledger.totals ? formatUsd(ledger.totals.usd) : 'does not fit'}`,
      options: axesOf(x, y, ledgers.length > 1 ? 230 : 340, canvas, marks),
    };
  });
  const entries = layers.map((name) => ({
    label: COMPONENT_LABELS[name],
    style: { color: COMPONENT_COLORS[name], width: 12 },
  }));
  return frame(caption, { panels, columns: 1, legend: { variable: 'Part of the context', entries } }, canvas);
}
