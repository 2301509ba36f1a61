import { groups, min, sort } from 'd3-array';
import { at } from '../../base/collections.js';
import { formatPercent, formatRough } from '../../base/format.js';
import { LIMITS } from '../../base/limits.js';
import { asText, field } from '../../base/values.js';
import { AUTO } from '../../policies/auto.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { COMPONENTS } from '../../policies/plan.js';
import { DEFAULT_POLICIES, parsePolicy } from '../../policies/policies.js';
import { type ChartRequest, DEFINITION_TOKENS, variedAxes } from '../../settings/experiment.js';
import { identityOfPolicy, type PolicyResult } from '../../studies/shared/policy-result.js';
import { prepareTestbed } from '../../studies/shared/testbed.js';
import { ledgerOf } from '../../studies/simulate.js';
import type { Cell, Sweep } from '../../studies/sweep/sweep.js';
import { typicalTrial } from '../../studies/sweep/typical-session.js';
import { expectedRequests } from '../../workload/generate.js';
import { chartCsv, type Row } from '../csv.js';
import { COMPONENT_LABELS } from '../text/simulate.js';
import { describeLabels, formatLabel } from '../text/sweep.js';
import { drawBars } from './bars.js';
import { type Canvas, LIGHT } from './canvas.js';
import { chartNames, planCharts } from './chart-plan.js';
import { type CurvePanel, drawCurves, type Point } from './curves.js';
import {
  flipsIn,
  growthIn,
  lowerFirst,
  outcomesIn,
  rangeIn,
  rangeOfCurves,
  thresholdIn,
  upperFirst,
} from './findings.js';
import type { Caption } from './frame.js';
import { drawGrowth, placeRequests } from './growth.js';
import { drawMap, type MapCell, outcomeOf } from './map.js';
import { columnOf, figureOf, type MetricStyle, metricStyle, metricsFor } from './metrics.js';
import { CHANCE_NOTE, GROWTH_SUBTITLE } from './study-charts.js';
import { otherStyle, PALETTE, policyStyle, policyStyles } from './styles.js';
import { labelOf, pick, spread, whereOn } from './sweep-axes.js';
import { sweepCaption } from './sweep-caption.js';
import { curveRows, marksOn, pointsAlong, resultOf } from './sweep-curves.js';

const MOST = { panels: 6, lines: 8, otherPolicies: 5, barGroups: 12, growthPanels: 3, mapSide: 60 };
const SELECTION = 'This is a selection; results.csv has every cell.';

export interface Chart {
  /** Of its files, without the ending. */
  readonly name: string;
  readonly svg: string;
  /** Just what it plots, with a column for each series. */
  readonly csv: string;
}

type Drawing = { readonly svg: string; readonly rows: readonly Row[] };

export function sweepCharts(sweep: Sweep, cells: readonly Cell[], canvas: Canvas = LIGHT): Chart[] {
  return [...chartsInTurn(sweep, cells, canvas)];
}

/** Draws each chart when it is asked for, so that one can be turned into PNG while the next is drawn. */
export function* chartsInTurn(sweep: Sweep, cells: readonly Cell[], canvas: Canvas = LIGHT): Generator<Chart> {
  const charts = planCharts(sweep.experiment);
  const names = chartNames(charts);
  for (const [index, chart] of charts.entries()) {
    const { svg, rows } = new Painter(sweep, cells, chart, canvas)[chart.type]();
    yield { name: at(names, index), svg, csv: chartCsv(rows) };
  }
}

class Painter {
  private readonly axes: readonly string[];
  private readonly policies: readonly string[];
  private readonly canvas: Canvas;

  constructor(
    private readonly sweep: Sweep,
    private readonly cells: readonly Cell[],
    private readonly chart: ChartRequest,
    canvas: Canvas,
  ) {
    this.axes = variedAxes(sweep.experiment).map(({ name }) => name);
    this.policies = sweep.experiment.policies;
    this.canvas = { ...canvas, width: chart.width ?? canvas.width, height: chart.height };
  }

  curves(): Drawing {
    const { x = '', lines, across, scale } = this.chart;
    const metrics = metricsFor(this.chart.metrics ?? ['usdSaved'], this.cells);
    const other = across === undefined || across === DEFINITION_TOKENS ? undefined : metricStyle(across);
    const facets = this.facets(this.axes.filter((name) => name !== x && name !== lines));
    const shown = spread(facets, Math.max(1, Math.floor(MOST.panels / metrics.length)));
    const hidesEager = (lines || metrics.every(({ isGain }) => isGain)) && this.policies.length > 1;
    const wanted = this.policies.filter((name) => !hidesEager || name !== EAGER.name);
    const others = spread(
      wanted.filter((name) => !DEFAULT_POLICIES.includes(name)),
      MOST.otherPolicies,
    );
    const policies = wanted.filter((name) => DEFAULT_POLICIES.includes(name) || others.includes(name));
    const styles = policyStyles(policies.map((name) => identityOfPolicy(parsePolicy(name, 'policies', 0))));
    const isByTokens = across === DEFINITION_TOKENS;
    const xOf = (cell: Cell): number =>
      isByTokens ? cell.builtinTokens + cell.definitionTokens : Number(cell.labels[x]);
    const againstOther = (along: readonly Cell[], policy: string, metric: MetricStyle): Point[] =>
      along.flatMap((cell) => {
        const result = resultOf(cell, policy) as PolicyResult;
        const place = other?.of(result)?.mean;
        return place === undefined ? [] : { x: place, value: metric.of(result), setting: Number(cell.labels[x]) };
      });
    const panels = metrics.flatMap((metric) =>
      shown.map(([heading, own]): CurvePanel => {
        const all = groups(sort(own, xOf), ({ labels }) => lines && labels[lines]).flatMap(([value, along]) =>
          policies.map((policy) => ({
            label: this.named(lines ? `${policies.length > 1 ? `${policy}, ` : ''}${formatLabel(value)}` : policy),
            points: other ? againstOther(along, policy, metric) : pointsAlong(along, policy, metric, xOf),
          })),
        );
        const curves = (lines ? spread(all, MOST.lines) : all).map((curve, index) => ({
          ...curve,
          style: lines ? otherStyle(index) : at(styles, index),
        }));
        return { heading, metric, curves, marks: marksOn(curves, x === 'threshold') };
      }),
    );
    const builtinTokens = isByTokens ? (min(this.cells, (cell) => cell.builtinTokens) ?? 0) : 0;
    const xAxis = isByTokens ? across : x;
    const xLabel = labelOf(xAxis) + (builtinTokens > 0 ? ', with built-ins' : '');
    const main = policies.includes(LAZY.name) ? policies.indexOf(LAZY.name) : policies.length - 1;
    const subject = lines && policies.length > 1 ? 'deferring' : this.named(at(policies, main));
    const finding =
      (x === 'threshold' ? thresholdIn(panels) : isByTokens ? flipsIn(panels) : undefined) ??
      rangeOfCurves(panels, subject, lines ? undefined : main, whereOn(xAxis));
    const points = panels.flatMap(({ curves }) => curves.flatMap((curve) => curve.points));
    const drawn = `${at(metrics, 0).label}${other ? ` against ${lowerFirst(other.title)}, numbered by ${lowerFirst(xLabel)}` : ''}`;
    const notes = [
      policies.some((name) => parsePolicy(name, 'policies', 0).kind === AUTO) &&
        !lines &&
        'Where one line runs along another, the two policies do the same.',
      points.some(({ value }) => value === undefined) &&
        'A gap in a line means that the tools do not fit the window there, under that policy or under eager.',
      metrics.some(({ isGain }) => isGain) && CHANCE_NOTE,
      (shown.length < facets.length || policies.length < wanted.length) && SELECTION,
    ];
    const start =
      builtinTokens > 0 ? { to: builtinTokens, label: `Built-in tools: ${formatRough(builtinTokens)}` } : undefined;
    const axes = { xLabel: other?.label ?? xLabel, xTick: other?.tick, scale, start };
    const rows = curveRows(panels, xLabel, other);
    return { rows, svg: drawCurves(this.caption(finding, drawn, notes), axes, panels, this.canvas) };
  }

  bars(): Drawing {
    const { metrics: names = ['usd', 'usdSaved'], published = {} } = this.chart;
    const metrics = metricsFor(names, this.cells);
    const hidesEager = metrics.every(({ isGain }) => isGain);
    const simulated = spread(this.facets(this.axes), MOST.barGroups).map(([heading, own]) => ({
      heading,
      bars: at(own, 0)
        .rows.filter(({ series }) => !hidesEager || series !== EAGER.name)
        .map(({ result }) => ({
          label: this.named(result.policy),
          color: policyStyle(result).color,
          values: metrics.map((metric) => figureOf(metric, result)),
        })),
    }));
    const errors: number[] = [];
    const shown = simulated.map(({ heading, bars }) => ({
      heading,
      bars: bars.flatMap((bar) => {
        const figures = published[bar.label];
        if (!figures) return bar;
        const values = bar.values.map((own, column) => {
          const mean = figures[names[column] ?? ''];
          if (mean && typeof own === 'object') errors.push(100 * Math.abs(own.mean / mean - 1));
          return mean === undefined ? 'not published' : { mean, low: null, high: null };
        });
        return [
          { ...bar, label: `${bar.label}, predicted` },
          { label: `${bar.label}, published`, color: PALETTE.green, values },
        ];
      }),
    }));
    const finding =
      errors.length > 0
        ? `Each prediction is within ${formatPercent(Math.ceil(10 * Math.max(...errors)) / 10)} of the published figure`
        : rangeIn(simulated, metrics, simulated.length > 1 ? metrics.length - 1 : 0);
    const notes = [metrics.some(({ isGain }) => isGain) && CHANCE_NOTE, shown.length < this.cells.length && SELECTION];
    const caption = this.caption(finding, 'The mean of simulated sessions', notes);
    const rows = shown.flatMap(({ heading, bars }) =>
      bars.map(
        ({ label, values }): Row =>
          Object.assign(
            { Case: [heading, (bars.length > 1 || !heading) && label].filter(Boolean).join(', ') },
            ...metrics.map((metric, column) => columnOf(metric, values[column])),
          ),
      ),
    );
    return { rows, svg: drawBars(caption, shown, metrics, this.canvas) };
  }

  map(): Drawing {
    const { x = '', y = '', metrics = ['usdSaved'] } = this.chart;
    const policy = this.policies.includes(LAZY.name) ? LAZY.name : (this.policies.at(-1) as string);
    const metric = metricStyle(at(metrics, 0));
    const [heading, own] = at(this.facets(this.axes.filter((name) => name !== x && name !== y)), 0);
    const ordered = sort(
      own,
      ({ labels }) => labels[y],
      ({ labels }) => labels[x],
    );
    const cells = spread(
      groups(ordered, ({ labels }) => labels[y]),
      MOST.mapSide,
    ).flatMap(([, row]) =>
      spread(row, MOST.mapSide).map((cell): MapCell => {
        const result = resultOf(cell, policy) as PolicyResult;
        const outcome = outcomeOf(result, at(metrics, 0) === 'tokensSaved' ? result.tokenSaving : result.saving);
        return { x: Number(cell.labels[x]), y: Number(cell.labels[y]), value: metric.of(result)?.mean, outcome };
      }),
    );
    const grid = { xLabel: labelOf(x), yLabel: labelOf(y), policy: this.named(policy), metric, cells };
    const caption = this.caption(
      outcomesIn(grid, whereOn(x), whereOn(y)),
      `${metric.label} under ${grid.policy}${heading && `, with ${heading}`}`,
      [
        cells.some(({ outcome }) => outcome === 'ties') &&
          'A tie is a difference too small to tell from chance, or to matter.',
      ],
    );
    const rows = groups(cells, (cell) => cell.y).map(
      ([place, row]): Row =>
        Object.assign(
          { [grid.yLabel]: place },
          ...row.map((cell) =>
            columnOf(
              metric,
              cell.value === undefined ? undefined : { mean: cell.value },
              upperFirst(whereOn(x)(cell.x)),
            ),
          ),
        ),
    );
    return { rows, svg: drawMap(caption, grid, this.canvas) };
  }

  /** A mean would smooth compactions away, so this draws one session: the median one of the middle cell that fits. */
  growth(): Drawing {
    const fitting = this.cells.filter(({ rows }) => rows.every(({ result }) => result.infeasible === null));
    const cell = fitting[Math.floor(fitting.length / 2)] ?? at(this.cells, 0);
    const whole = this.sweep.testbed(cell.index);
    // A session too long for a ledger is drawn as far as one reaches.
    const share = Math.min(1, LIMITS.ledgerRequests / 2 / expectedRequests(whole.settings));
    const turns = Math.ceil(share * whole.turns);
    const testbed = share < 1 ? prepareTestbed(whole.scenario.toolset.catalog, { ...whole.settings, turns }) : whole;
    const plain = this.policies.filter((name) => name === EAGER.name || name === LAZY.name);
    const policies = (plain.length === 2 ? plain : spread(this.policies, MOST.growthPanels)).map((name) =>
      parsePolicy(name, 'policies', testbed.settings.threshold),
    );
    const trial = typicalTrial(testbed, at(policies, policies.length - 1));
    const ledgers = policies.map((policy) => ({
      ...ledgerOf(testbed, policy, trial),
      policy: this.named(policy.name),
    }));
    const where = this.axes.length > 0 ? `, with ${describeLabels(pick(cell.labels, this.axes))}` : '';
    const note = `This is the session of median cost${where}${turns < whole.turns ? `, to turn ${turns}` : ''}.`;
    const placed = ledgers.flatMap((ledger) =>
      placeRequests(ledger).map((request) => ({ ...request, policy: ledger.policy })),
    );
    // Each policy's requests fall at their own places, so every row repeats the latest size under each.
    const latest: Record<string, number> = {};
    const rows = groups(
      sort(placed, (request) => request.x),
      (request) => request.x,
    ).map(([place, requests]): Row => {
      for (const { policy, row } of requests)
        for (const part of COMPONENTS) latest[`${policy}: ${COMPONENT_LABELS[part]} (tokens)`] = row.components[part];
      return { Turns: place, ...latest };
    });
    return {
      rows,
      svg: drawGrowth(this.caption(growthIn(ledgers), GROWTH_SUBTITLE, [note], [cell]), ledgers, this.canvas),
    };
  }

  private facets(names: readonly string[]): [string, Cell[]][] {
    return groups(this.cells, ({ labels }) => JSON.stringify(pick(labels, names))).map(([, own]) => [
      this.named(describeLabels(pick(at(own, 0).labels, names))),
      own,
    ]);
  }

  private named(series: string): string {
    return asText(field(this.chart.names ?? {}, series)) ?? series;
  }

  private caption(
    finding: string | undefined,
    drawn: string,
    notes: readonly (string | false)[],
    cells = this.cells,
  ): Caption {
    const usual = sweepCaption(this.sweep, cells, drawn);
    const { title = finding ?? 'No policy can run these sessions', subtitle = usual.subtitle } = this.chart;
    const all = [this.chart.notes ?? [], notes.filter((note) => note !== false), usual.notes].flat();
    return { ...usual, title, subtitle, notes: all };
  }
}
