import { greatest, groups, sort } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { wordsOf } from '../../base/format.js';
import { LIMITS } from '../../base/limits.js';
import { DEFAULT_POLICIES, parsePolicy } from '../../policies/policies.js';
import { type ChartRequest, variedAxes } from '../../settings/experiment.js';
import { identityOfPolicy } from '../../studies/shared/policy-result.js';
import { prepareTestbed } from '../../studies/shared/testbed.js';
import { ledgerOf } from '../../studies/simulate.js';
import type { Cell, Labels, Sweep } from '../../studies/sweep/sweep.js';
import { typicalTrial } from '../../studies/sweep/typical-session.js';
import { expectedRequests } from '../../workload/generate.js';
import { describeLabels, formatLabel } from '../text/sweep.js';
import { drawBars } from './bars.js';
import { chartNames, planCharts } from './chart-plan.js';
import { type CurvePanel, drawCurves, flipsIn } from './curves.js';
import { drawGrowth } from './growth.js';
import { drawMap } from './map.js';
import { type MetricStyle, metricStyle } from './metrics.js';
import { otherStyle, policyStyles } from './styles.js';
import { type Canvas, type Caption, LIGHT } from './svg.js';
import { sweepCaption } from './sweep-caption.js';

const MOST = { panels: 6, lines: 8, otherPolicies: 5, barGroups: 12, growthPanels: 3, mapSide: 60 };
const AXIS_LABELS: Readonly<Record<string, string>> = {
  turns: 'Turns per session',
  toolsNeeded: 'Server tools used per session',
  threshold: 'N of auto:N (% of window)',
  serverCount: 'Servers',
  catalogSize: 'Tools in the catalog',
  limit: 'Matches per search',
  window: 'Window (tokens)',
  overhead: 'Overhead (tokens)',
};

const labelOf = (axis: string): string =>
  AXIS_LABELS[axis] ?? wordsOf(axis).replace(/^./, (letter) => letter.toUpperCase());
const pick = (labels: Labels, names: readonly string[]): Labels =>
  Object.fromEntries(names.map((name) => [name, labels[name] as string]));

/** At most `count` items, evenly spread, with the first and the last. */
function spread<T>(items: readonly T[], count: number): readonly T[] {
  return items.length <= count
    ? items
    : Array.from({ length: count }, (_, index) =>
        at(items, Math.round((index * (items.length - 1)) / Math.max(1, count - 1))),
      );
}

/** Draws a finished sweep. Each chart's name is that of its file. */
export function sweepCharts(
  sweep: Sweep,
  cells: readonly Cell[],
  canvas: Canvas = LIGHT,
): { name: string; svg: string }[] {
  const painter = new Painter(sweep, cells, canvas);
  const charts = planCharts(sweep.experiment);
  const names = chartNames(charts);
  return charts.map((chart, index) => ({ name: at(names, index), svg: painter[chart.type](chart) }));
}

class Painter {
  private readonly axes: readonly string[];
  private readonly policies: readonly string[];

  constructor(
    private readonly sweep: Sweep,
    private readonly cells: readonly Cell[],
    private readonly canvas: Canvas,
  ) {
    this.axes = variedAxes(sweep.experiment).map(({ name }) => name);
    this.policies = sweep.experiment.policies;
  }

  curves({ title, x = '', lines, metrics: names = ['usdSaved'] }: ChartRequest): string {
    const metrics = this.metricsFor(names);
    const rest = this.axes.filter((name) => name !== x && name !== lines);
    const facets = this.facets(rest);
    const shown = spread(facets, Math.max(1, Math.floor(MOST.panels / metrics.length)));
    const wanted = lines && this.policies.length > 1 ? this.policies.filter((name) => name !== 'eager') : this.policies;
    const others = spread(
      wanted.filter((name) => !DEFAULT_POLICIES.includes(name)),
      MOST.otherPolicies,
    );
    const policies = wanted.filter((name) => DEFAULT_POLICIES.includes(name) || others.includes(name));
    const styles = policyStyles(policies.map((name) => identityOfPolicy(parsePolicy(name, 'policies', 0))));
    const panels = metrics.flatMap((metric) =>
      shown.map(([heading, own]): CurvePanel => {
        const curves = groups(
          sort(own, ({ labels }) => labels[x]),
          ({ labels }) => lines && labels[lines],
        ).flatMap(([value, along]) =>
          policies.map((policy) => ({
            label: lines ? `${policies.length > 1 ? `${policy}, ` : ''}${formatLabel(value)}` : policy,
            points: along.map((cell) => {
              const result = this.resultOf(cell, policy);
              return { x: cell.labels[x] as number, value: metric.of(result), deferred: result.deferred };
            }),
          })),
        );
        return {
          heading,
          metric,
          curves: (lines ? spread(curves, MOST.lines) : curves).map((curve, index) => ({
            ...curve,
            style: lines ? otherStyle(index) : at(styles, index),
          })),
        };
      }),
    );
    const drawn = panels.flatMap(({ curves }) => curves);
    const hasGaps = drawn.some(({ points }) => points.some(({ value }) => !value));
    const hasFlips = drawn.some(({ points }) => flipsIn(points).length > 0);
    const notes = [
      metrics.some(({ isSaving }) => isSaving) && 'Bands are 95% intervals over paired sessions.',
      hasGaps && 'A line stops where the policy, or eager beside it, does not fit the window.',
      hasFlips && 'A step is where deferral flips, somewhere between its two dots.',
      (shown.length < facets.length || policies.length < wanted.length) &&
        'This is a selection; results.csv has every cell.',
    ];
    return drawCurves(
      this.caption(title ?? `${at(metrics, 0).title}, by ${wordsOf(x)}`, notes),
      labelOf(x),
      panels,
      this.canvas,
    );
  }

  bars({ title, metrics: names = ['usd', 'usdSaved'] }: ChartRequest): string {
    const metrics = this.metricsFor(names);
    const savingsOnly = metrics.every(({ isSaving }) => isSaving);
    const shown = spread(this.facets(this.axes), MOST.barGroups).map(([heading, own]) => ({
      heading,
      bars: at(own, 0)
        .rows.filter(({ series }) => !savingsOnly || series !== 'eager')
        .map(({ result }) => ({ label: result.policy, result })),
    }));
    const notes = [
      metrics.some(({ isSaving }) => isSaving) && 'A black line is a 95% interval.',
      shown.length < this.cells.length && 'This is a selection; results.csv has every cell.',
    ];
    return drawBars(
      this.caption(title ?? `${at(metrics, 0).title} under each policy`, notes),
      shown,
      metrics,
      this.canvas,
    );
  }

  map({ title, x = '', y = '', metrics = ['usdSaved'] }: ChartRequest): string {
    const policy = this.policies.includes('lazy') ? 'lazy' : (this.policies.at(-1) as string);
    const metric = metricStyle(at(metrics, 0) === 'tokensSaved' ? 'tokensSaved' : 'usdSaved');
    const [heading, own] = at(this.facets(this.axes.filter((name) => name !== x && name !== y)), 0);
    const rows = spread(
      groups(
        sort(
          own,
          ({ labels }) => labels[y],
          ({ labels }) => labels[x],
        ),
        ({ labels }) => labels[y] as number,
      ),
      MOST.mapSide,
    ).map(([value, row]) => ({ value, row: spread(row, MOST.mapSide) }));
    const caption = this.caption(title ?? `Where ${policy} saves against eager, and where it loses`, [
      `Each cell is ${metric.label.toLowerCase()} under ${policy}${heading && `, with ${heading}`}.`,
    ]);
    const grid = {
      xs: at(rows, 0).row.map(({ labels }) => labels[x] as number),
      ys: rows.map(({ value }) => value),
      results: rows.map(({ row }) => row.map((cell) => this.resultOf(cell, policy))),
    };
    return drawMap(caption, { xLabel: labelOf(x), yLabel: labelOf(y), ...grid, metric }, this.canvas);
  }

  /** A mean would smooth compactions away, so this draws one session: the median one of the longest feasible cell. */
  growth({ title }: ChartRequest): string {
    const feasibleRows = ({ rows }: Cell): number => rows.filter(({ result }) => result.infeasible === null).length;
    const cell = greatest(
      [...this.cells].reverse(),
      (a, b) => feasibleRows(a) - feasibleRows(b) || Number(a.labels.turns) - Number(b.labels.turns),
    ) as Cell;
    const whole = this.sweep.testbed(cell.index);
    // A session too long for a ledger is drawn as far as one reaches.
    const share = Math.min(1, LIMITS.ledgerRequests / 2 / expectedRequests(whole.settings));
    const turns = Math.ceil(share * whole.turns);
    const testbed = share < 1 ? prepareTestbed(whole.scenario.toolset.catalog, { ...whole.settings, turns }) : whole;
    const plain = this.policies.filter((name) => name === 'eager' || name === 'lazy');
    const policies = (plain.length === 2 ? plain : spread(this.policies, MOST.growthPanels)).map((name) =>
      parsePolicy(name, 'policies', testbed.settings.threshold),
    );
    const trial = typicalTrial(testbed, at(policies, policies.length - 1));
    const where = this.axes.length > 0 ? `, with ${describeLabels(pick(cell.labels, this.axes))}` : '';
    const note = `The session of median cost (trial ${trial + 1})${where}${turns < whole.turns ? `, to turn ${turns}` : ''}; growth.csv has the means.`;
    const caption = this.caption(title ?? 'How the context grows in a typical session', [note], [cell]);
    return drawGrowth(
      caption,
      policies.map((policy) => ledgerOf(testbed, policy, trial)),
      this.canvas,
    );
  }

  /** With eager alone there is no saving to draw. */
  private metricsFor(names: NonNullable<ChartRequest['metrics']>): MetricStyle[] {
    const metrics = names.map(metricStyle);
    const hasSaving = this.cells.some(({ rows }) =>
      rows.some(({ series, result }) => series !== 'eager' && result.saving),
    );
    return hasSaving ? metrics : unique(metrics.map((metric) => (metric.isSaving ? metricStyle('usd') : metric)));
  }

  private facets(names: readonly string[]): [string, Cell[]][] {
    return groups(this.cells, ({ labels }) => JSON.stringify(pick(labels, names))).map(([, own]) => [
      describeLabels(pick(at(own, 0).labels, names)),
      own,
    ]);
  }

  private resultOf(cell: Cell, policy: string): Cell['rows'][number]['result'] {
    return at(cell.rows, this.policies.indexOf(policy)).result;
  }

  private caption(title: string, notes: readonly (string | false)[], cells = this.cells): Caption {
    return sweepCaption(this.sweep, cells, title, notes);
  }
}
