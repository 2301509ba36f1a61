import type { Catalog } from '../catalog/catalog.js';
import { type Canvas, LIGHT } from '../report/charts/svg.js';
import { sweepCharts } from '../report/charts/sweep-charts.js';
import { resultsCsv } from '../report/csv.js';
import { parseExperiment } from '../settings/experiment.js';
import type { Options } from '../settings/settings.js';
import { type CellResult, Sweep } from '../studies/sweep/sweep.js';
import { download, make } from './dom.js';

/** Fewer than the table's, so that dragging stays smooth. The bands show what that costs. */
const MOST_TRIALS = 100;
const POINTS = { turns: [1, 2, 4, 7, 12, 20, 40], toolsNeeded: [0, 1, 3, 6, 10, 20, 30] };

/** A savings curve over one setting, which is simulated again only when another setting changes. */
export class CurveFigure {
  readonly element = make('figure');
  private readonly picture = make('div');
  private drawn: { key: string; catalog: Catalog; sweep: Sweep; cells: CellResult[] } | undefined;
  private canvasKey = '';

  constructor(private readonly axis: keyof typeof POINTS) {
    const stem = `savings-by-${axis === 'turns' ? 'turns' : 'tools-needed'}`;
    const button = (label: string, onclick: () => void): HTMLElement =>
      make('button', { type: 'button', onclick }, label);
    this.element.append(
      this.picture,
      button('Download chart (SVG)', () => download(`${stem}.svg`, 'image/svg+xml', this.svg(LIGHT))),
      button('Download data (CSV)', () =>
        download(`${stem}.csv`, 'text/csv', this.drawn?.cells.map(resultsCsv).join('') ?? ''),
      ),
    );
  }

  update(catalog: Catalog, options: Options, policies: readonly string[], toolCount: number, canvas: Canvas): void {
    const base = {
      ...options,
      [this.axis]: undefined,
      threshold: undefined,
      trials: Math.min(options.trials ?? MOST_TRIALS, MOST_TRIALS),
    };
    const key = JSON.stringify([base, policies]);
    const points = POINTS[this.axis].filter((value) => this.axis === 'turns' || value <= toolCount);
    this.element.hidden = points.length < 2;
    if (this.element.hidden) return;
    if (this.drawn?.key !== key || this.drawn.catalog !== catalog) {
      const experiment = parseExperiment({
        document: { servers: ['page'], policies, [this.axis]: points, charts: [{ type: 'curves' }] },
      });
      const given = Object.fromEntries(Object.entries(base).filter(([, value]) => value !== undefined));
      const sweep = new Sweep(experiment, new Map([['page', catalog]]), given);
      this.drawn = { key, catalog, sweep, cells: [...sweep] };
      this.canvasKey = '';
    }
    if (this.canvasKey === JSON.stringify(canvas)) return;
    this.canvasKey = JSON.stringify(canvas);
    // The chart escapes every name that it draws.
    this.picture.innerHTML = this.svg(canvas);
  }

  private svg(canvas: Canvas): string {
    return this.drawn ? (sweepCharts(this.drawn.sweep, this.drawn.cells, canvas)[0]?.svg ?? '') : '';
  }
}
