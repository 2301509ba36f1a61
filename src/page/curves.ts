import { type Canvas, LIGHT } from '../report/charts/canvas.js';
import { type Chart, sweepCharts } from '../report/charts/sweep-charts.js';
import { resultsCsv } from '../report/csv.js';
import { parseExperiment } from '../settings/experiment.js';
import { type CellResult, Sweep } from '../studies/sweep/sweep.js';
import { DEFAULT_TOOLS_NEEDED } from '../workload/needs.js';
import { download, make } from './dom.js';
import type { Study } from './study.js';

const POINTS = { turns: [1, 2, 4, 7, 12, 20, 40], toolsNeeded: [0, 1, 3, 6, 10, 20, 30] };

/** A curve over one setting, on the same sessions as the table. It is simulated a cell at a time, between events. */
export class CurveFigure {
  readonly element = make('figure');
  private readonly picture = make('div');
  private job: { sweep: Sweep; cells: CellResult[] } | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly axis: keyof typeof POINTS) {
    const stem = `savings-by-${axis === 'turns' ? 'turns' : 'tools-needed'}`;
    const button = (label: string, onclick: () => void): HTMLElement =>
      make('button', { type: 'button', onclick }, label);
    this.element.append(
      this.picture,
      button('Download chart (SVG)', () => download(`${stem}.svg`, 'image/svg+xml', this.chart(LIGHT).svg)),
      button('Download data (CSV)', () =>
        download(`${stem}.csv`, 'text/csv', this.finished().map(resultsCsv).join('')),
      ),
    );
  }

  update({ catalog, options, settings, policies, toolCount }: Study, canvas: Canvas): void {
    clearTimeout(this.timer);
    const { [this.axis]: _, ...base } = options;
    const own = settings[this.axis] ?? DEFAULT_TOOLS_NEEDED;
    const points = [...POINTS[this.axis], own].filter((value) => this.axis === 'turns' || value <= toolCount);
    this.element.hidden = new Set(points).size < 2;
    if (this.element.hidden) return;
    const servers = catalog.servers.map(({ name }) => name).join(' ');
    const metrics = this.axis === 'turns' ? ['usd'] : ['usdSaved'];
    const document = {
      servers: [servers],
      policies,
      [this.axis]: points.sort((a, b) => a - b),
      charts: [{ type: 'curves', metrics }],
    };
    const job = {
      sweep: new Sweep(parseExperiment({ document }), new Map([[servers, catalog]]), base),
      cells: [] as CellResult[],
    };
    this.job = job;
    this.element.ariaBusy = 'true';
    const step = (): void => {
      if (job.cells.length < job.sweep.size) {
        job.cells.push(job.sweep.run(job.cells.length));
        this.timer = setTimeout(step);
        return;
      }
      // The chart escapes every name that it draws.
      this.picture.innerHTML = this.chart(canvas).svg;
      this.element.ariaBusy = 'false';
    };
    this.timer = setTimeout(step);
  }

  private finished(): CellResult[] {
    const { sweep, cells } = this.job as NonNullable<typeof this.job>;
    while (cells.length < sweep.size) cells.push(sweep.run(cells.length));
    return cells;
  }

  private chart(canvas: Canvas): Chart {
    return sweepCharts(this.job?.sweep as Sweep, this.finished(), canvas)[0] as Chart;
  }
}
