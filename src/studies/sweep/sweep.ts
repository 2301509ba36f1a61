import { max, mean, range, sort, sum } from 'd3-array';
import { at, cached, lazy, RecentCache, unique } from '../../base/collections.js';
import { InputError, unknownName } from '../../base/error.js';
import { formatPercent, listAll, listSome } from '../../base/format.js';
import { checkLimit, LIMITS } from '../../base/limits.js';
import type { Catalog } from '../../catalog/catalog.js';
import { mergeCatalogs } from '../../catalog/merge.js';
import { serverTools } from '../../clients/toolset.js';
import type { Totals } from '../../engine/ledger.js';
import { METRIC_ENTRIES } from '../../engine/metrics.js';
import { type Summary, summarize } from '../../engine/statistics.js';
import { isFeasible, type Trials } from '../../engine/trials.js';
import { flipPercent } from '../../policies/auto.js';
import { parsePolicy } from '../../policies/policies.js';
import type { CellChange, Experiment } from '../../settings/experiment.js';
import { variedAxes, variedSettings } from '../../settings/experiment.js';
import { parseOptions, type Settings } from '../../settings/settings.js';
import { settingsWithin } from '../../settings/within.js';
import { expectedRequests } from '../../workload/generate.js';
import { assumptionsOf, describeUnits } from '../shared/assumptions.js';
import { contextOf, pairingNote, type ResultContext } from '../shared/context.js';
import { idleWarnings } from '../shared/idle-settings.js';
import { type PolicyResult, runPolicies } from '../shared/policy-result.js';
import { resolveQuestion, type StudyOptions } from '../shared/question.js';
import { checkSessionLength, checkWork, prepareTestbed, type Testbed } from '../shared/testbed.js';
import { GrowthObserver, type GrowthRow } from './growth.js';
import { batchesFor, sampleCatalog } from './sample.js';

export type Labels = Readonly<Record<string, string | number>>;

export interface SweepRow {
  /** The policy as the experiment lists it. A plain `auto` is one series over all thresholds. */
  readonly series: string;
  readonly result: PolicyResult;
  readonly summaries: Readonly<Partial<Record<keyof Totals, Summary>>> | null;
}

export interface Cell {
  readonly index: number;
  /** Each axis's value, and the main settings whether they vary or not. */
  readonly labels: Labels;
  readonly rows: readonly SweepRow[];
  /** The servers' definitions, and the share of the window that `auto` counts. */
  readonly definitionTokens: number;
  readonly flipPercent: number;
  /** The client's own tools that can be deferred, which `auto` counts too. */
  readonly builtinTokens: number;
  readonly notes: readonly string[];
  /** The assumptions that come with its model and tokenizer. */
  readonly units: readonly string[];
}

export interface CellResult extends Cell {
  readonly context: ResultContext;
  /** On the settings that have no effect in this cell. */
  readonly idleWarnings: readonly string[];
  /** For each row, its context turn by turn. */
  readonly growth: readonly (readonly GrowthRow[])[];
}

const CATALOGS_REMEMBERED = 4;

/** The axes that decide which text is counted go outermost, so that it is counted once. */
const SLOW_AXES = [
  'servers',
  'serverCount',
  'catalogSize',
  'client',
  'model',
  'tokenizer',
  'descriptionCap',
  'seed',
  'noise',
];

/** An experiment's cells, each of which can be run by itself. */
export class Sweep {
  /** Settings for every cell, under the experiment's own. */
  readonly base: StudyOptions;
  readonly size: number;
  /** About how many it simulates. */
  readonly requests: number;
  private readonly axes: Experiment['axes'];
  /** Clients that are compared do the same work, whatever their own presets are. */
  private readonly variesClient: boolean;
  private readonly pools = new RecentCache<string, Catalog>(CATALOGS_REMEMBERED);
  private readonly samples = new RecentCache<string, Catalog[]>(1);

  /** @param catalogs The catalog for each name under `servers`. */
  constructor(
    readonly experiment: Experiment,
    readonly catalogs: ReadonlyMap<string, Catalog>,
    given: StudyOptions = {},
  ) {
    const { workload, history, current, ...flags } = given;
    this.base = { workload, history, current, ...parseOptions(flags) };
    this.axes = sort(experiment.axes, ({ name }) =>
      SLOW_AXES.includes(name) ? SLOW_AXES.indexOf(name) : SLOW_AXES.length,
    );
    this.variesClient = variedAxes(experiment).some(({ values }) => values.some(({ change }) => change.client));
    this.size = this.axes.reduce((size, { values }) => size * values.length, 1);
    checkLimit('sweep', this.size, LIMITS.cells, 'cells', 'Use fewer axes or values.');
    let [sessions, requests] = [0, 0];
    for (let index = 0; index < this.size; index++) {
      const settings = this.settingsAt(index);
      if (settings.unpriced)
        throw new InputError('sweep', settings.unpriced, 'Give --client and --model to price these servers on.');
      checkSessionLength(settings);
      sessions += settings.trials;
      requests += settings.trials * expectedRequests(settings);
    }
    this.requests = requests * experiment.policies.length;
    checkWork('sweep', sessions, this.requests);
  }

  *[Symbol.iterator](): Generator<CellResult> {
    for (let index = 0; index < this.size; index++) yield this.run(index);
  }

  /** With `catalogSize`, that of the first batch. */
  testbed(index: number): Testbed {
    return at(this.batches(index), 0);
  }

  /** A cell's trials. With `catalogSize` they come in batches, each on a sample of its own. */
  private batches(index: number): Testbed[] {
    const { servers = [], serverCount, catalogSize } = this.changeAt(index).change;
    const [whole, settings] = [this.whole(), this.settingsAt(index)];
    const pool = cached(this.pools, JSON.stringify([servers, serverCount]), () => {
      const all = this.merged(servers);
      checkLimit('--server-count', serverCount ?? 0, all.servers.length, 'servers', 'Name more servers, or lower it.');
      return { ...all, servers: all.servers.slice(0, serverCount) };
    });
    const { seed, trials } = settings;
    const count = catalogSize === undefined ? 1 : batchesFor(catalogSize, trials);
    const catalogs =
      catalogSize === undefined
        ? [pool]
        : cached(this.samples, JSON.stringify([servers, serverCount, catalogSize, seed, count]), () =>
            range(count).map((batch) => sampleCatalog(pool, catalogSize, seed, batch, count)),
          );
    return catalogs.map((catalog, batch) => {
      const testbed = prepareTestbed(catalog, settingsWithin({ ...settings, queriesFrom: whole }, catalog, whole));
      const [first, end] = [batch, batch + 1].map((edge) => Math.floor((edge * trials) / count)) as [number, number];
      return { ...testbed, trials: end - first, firstTrial: first };
    });
  }

  run(index: number): CellResult {
    const batches = this.batches(index);
    const testbed = at(batches, 0);
    const series = this.experiment.policies;
    const policies = series.map((name) => parsePolicy(name, 'policies', testbed.settings.threshold));
    const runs = runPolicies(batches, policies, () => new GrowthObserver(testbed.turns));
    const rows = runs.map(({ result, outcome }, row) => ({
      series: at(series, row),
      result,
      summaries: isFeasible(outcome) ? summariesOf(outcome.samples) : null,
    }));
    const context = contextOf(testbed.scenario, []);
    return {
      index,
      definitionTokens: mean(batches, ({ scenario }) =>
        sum(serverTools(scenario.toolset), ({ tokens }) => tokens),
      ) as number,
      builtinTokens: sum(testbed.scenario.toolset.tools, ({ role, tokens }) => (role === 'mcp' ? 0 : tokens)),
      flipPercent: mean(batches, ({ scenario }) => flipPercent(scenario)) as number,
      context,
      idleWarnings: idleWarnings(testbed.scenario),
      notes: context.notes.filter((note) => note !== pairingNote(testbed.scenario)),
      units: describeUnits(testbed.scenario.toolset),
      labels: { ...mainLabels(testbed, context), ...this.changeAt(index).labels },
      rows,
      growth: runs.map(({ plan, outcome }) => (isFeasible(outcome) ? outcome.observer.rows(plan) : [])),
    };
  }

  private readonly whole = lazy(() => this.merged([...this.catalogs.keys()]));

  private settingsAt(index: number): Settings {
    const { servers: _, serverCount: __, catalogSize: ___, ...change } = this.changeAt(index).change;
    const preset = this.variesClient ? (this.base.workload?.preset ?? 'coding') : undefined;
    return resolveQuestion(this.whole(), { preset, ...this.base, script: this.experiment.script, ...change }).settings;
  }

  private changeAt(index: number): { change: CellChange; labels: Labels } {
    let stride = this.size;
    const picks = this.axes.map(({ name, values }) => {
      stride /= values.length;
      return { name, ...at(values, Math.floor(index / stride) % values.length) };
    });
    return {
      change: Object.assign({}, ...picks.map(({ change }) => change)),
      labels: Object.fromEntries(picks.map(({ name, label }) => [name, label])),
    };
  }

  private merged(names: readonly string[]): Catalog {
    return mergeCatalogs(
      names.map((name) => {
        const catalog = this.catalogs.get(name);
        if (!catalog) throw unknownName('servers', 'catalog', name, [...this.catalogs.keys()]);
        return catalog;
      }),
    );
  }
}

function mainLabels({ settings, turns, needs }: Testbed, context: ResultContext): Labels {
  return {
    tools: context.toolCount,
    client: context.client,
    model: context.model,
    window: context.windowTokens,
    search: context.search,
    limit: settings.limit,
    cache: settings.cache,
    turns,
    toolsNeeded: needs?.mean ?? '',
    trials: settings.trials,
  };
}

function summariesOf(samples: Trials['samples']): SweepRow['summaries'] {
  return Object.fromEntries(
    METRIC_ENTRIES.flatMap(([, { total, hasSpread }]) => (hasSpread ? [[total, summarize(samples[total])]] : [])),
  );
}

/** The series of which something is true in any of these cells. */
export function seriesWhere(cells: readonly Cell[], holds: (row: SweepRow) => boolean): string[] {
  return unique(cells.flatMap(({ rows }) => rows.filter(holds).map(({ series }) => series)));
}

/** Names what the client cannot be set to: a search, or a whole policy. */
export function describeHypothetical(cells: readonly Cell[]): string[] {
  const names = cells.flatMap(({ rows, labels }) =>
    rows.flatMap(({ series, result }) =>
      result.hypothetical ? (result.deferred ? `${series} with ${labels.search} search` : series) : [],
    ),
  );
  return names.length > 0
    ? [`The figures for ${listAll(unique(names))} are hypothetical, since the client has no such setting.`]
    : [];
}

export function describeFailures(cells: readonly Cell[]): string[] {
  const share = max(cells, ({ rows }) => max(rows, ({ result }) => result.failedShare)) ?? 0;
  return share >= 0.005
    ? [`Up to ${formatPercent(100 * share, 0)} of sessions miss a tool: no search finds one that they need.`]
    : [];
}

/** What a reader of these cells must know. */
export function notesOn(cells: readonly Cell[]): string[] {
  const misfit = cells.flatMap(({ rows }) => rows).find(({ result }) => result.infeasible)?.result;
  const near = seriesWhere(cells, ({ result }) => result.isNearThreshold);
  return [
    ...describeHypothetical(cells),
    ...(near.length > 0
      ? [
          `In some cells ${listSome(near)} may fall on the other side of its threshold, which is within the token estimate's error; results.csv marks them near_threshold.`,
        ]
      : []),
    ...describeFailures(cells),
    ...(misfit ? [`Some cells are infeasible: under ${misfit.policy}, for one, ${misfit.infeasible}.`] : []),
    ...unique(cells.flatMap(({ notes }) => notes)),
  ];
}

/** What all of a sweep's cells assume. */
export function sweepAssumptions(sweep: Sweep, cells: readonly Cell[]): string[] {
  return unique([
    ...assumptionsOf(sweep.testbed(sweep.size - 1), variedSettings(sweep.experiment)),
    ...cells.flatMap(({ units }) => units),
  ]);
}
