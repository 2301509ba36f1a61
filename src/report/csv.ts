import { stringify } from 'csv-stringify/sync';
import { at, unique } from '../base/collections.js';
import { wordsOf } from '../base/format.js';
import { METRIC_ENTRIES } from '../engine/metrics.js';
import type { Estimate, Summary } from '../engine/statistics.js';
import { COMPONENTS } from '../policies/plan.js';
import { type Experiment, variedAxes } from '../settings/experiment.js';
import type { Comparison } from '../studies/compare/compare.js';
import type { Replay } from '../studies/replay/replay.js';
import type { PolicyResult } from '../studies/shared/policy-result.js';
import type { Ledger } from '../studies/simulate.js';
import type { BreakEven } from '../studies/sweep/break-even.js';
import type { Cell, CellResult } from '../studies/sweep/sweep.js';
import { safeText } from './safe-text.js';

type Value = string | number | boolean | null | undefined;
export type Row = Readonly<Record<string, Value>>;

const DECIMALS = 1e6;
const SPREADS = METRIC_ENTRIES.flatMap(([, metric]) => (metric.hasSpread ? metric : []));

function columnOf(name: string): string {
  return wordsOf(name, '_');
}

/** Text cannot become a formula, numbers stay numbers, and what is unknown is an empty cell. */
function csv(rows: readonly Row[], header = true, columns = Object.keys(rows[0] ?? {}), headingOf = columnOf): string {
  const records = rows.map((row) => columns.map((name) => row[name]));
  return stringify(header ? [columns.map((name) => headingOf(name)), ...records] : records, {
    cast: {
      string: (value) => safeText(value).replace(/^\s*[=+\-@＝＋－＠]/, "'$&"),
      number: (value) => String(Math.round(value * DECIMALS) / DECIMALS),
      boolean: String,
    },
  });
}

/** The table behind a chart. Its headings are words, and go in as they are. */
export function chartCsv(rows: readonly Row[]): string {
  return csv(rows, true, unique(rows.flatMap((row) => Object.keys(row))), String);
}

function estimateColumns(name: string, estimate: Estimate | undefined): Row {
  return { [name]: estimate?.mean, [`${name}Low`]: estimate?.low, [`${name}High`]: estimate?.high };
}

function summaryColumns(name: string, summary: Summary | undefined): Row {
  return {
    [`${name}Mean`]: summary?.mean,
    [`${name}P10`]: summary?.p10,
    [`${name}P50`]: summary?.p50,
    [`${name}P90`]: summary?.p90,
  };
}

function resultColumns(result: PolicyResult, own: Row): Row {
  return {
    deferred: result.deferred,
    firstRequestTokens: result.firstRequestTokens,
    ...own,
    usdMargin: result.usdPerSessionMargin,
    ...estimateColumns('savingUsd', result.saving?.amount),
    ...estimateColumns('savingPercent', result.saving?.percent),
    ...estimateColumns('tokenSavingPercent', result.tokenSaving?.percent),
    usdPerSuccess: result.usdPerSuccess,
    recall: result.recall,
    addedSeconds: result.addedSeconds,
    ...Object.fromEntries(
      METRIC_ENTRIES.flatMap(([name, { column, hasSpread }]) =>
        column && !hasSpread ? [[`${column}Mean`, result[name]]] : [],
      ),
    ),
    hypothetical: result.hypothetical,
    nearThreshold: result.isNearThreshold,
    infeasible: result.infeasible,
  };
}

export function comparisonCsv({
  policies,
  otherSearches,
  search,
  incomplete,
  servers,
  client,
  model,
}: Comparison): string {
  return csv(
    [...policies.map((row) => ({ ...row, search })), ...otherSearches].map((row) => {
      const { peakContextTokens, peakWindowPercent, sessionInputTokens, usdPerSession, usdPerMonth } = row;
      return {
        policy: row.policy,
        search: row.search,
        ...resultColumns(row, { peakContextTokens, peakWindowPercent, sessionInputTokens, usdPerSession, usdPerMonth }),
        incomplete,
        servers: servers.join(' '),
        client,
        model,
      };
    }),
  );
}

const LEDGER_COLUMNS = [
  'request',
  'turn',
  'kind',
  'tool',
  'depth',
  'seconds',
  'contextTokens',
  'inputTokens',
  'cacheWriteTokens',
  'cacheReadTokens',
  'outputTokens',
  'usd',
  ...COMPONENTS,
  'waitSeconds',
];

export function ledgerCsv({ requests }: Ledger): string {
  return csv(
    requests.map(({ components, ...row }, index) => ({ request: index + 1, ...row, ...components })),
    true,
    LEDGER_COLUMNS,
  );
}

/** One cell's rows of results.csv. The first cell's come with the header. */
export function resultsCsv({ index, labels, rows, context }: CellResult): string {
  const records = rows.map(({ result, summaries }) => ({
    policy: result.policy,
    ...labels,
    ...resultColumns(
      result,
      Object.assign({}, ...SPREADS.map(({ column, total }) => summaryColumns(column as string, summaries?.[total]))),
    ),
    incomplete: context.incomplete,
  }));
  return csv(records, index === 0);
}

const GROWTH_COLUMNS = ['turn', ...COMPONENTS, 'contextTokens', 'searches', 'compactions'];

/** One cell's rows of growth.csv. */
export function growthCsv(experiment: Experiment, { index, labels, rows, growth }: CellResult): string {
  const keys = [...new Set([...variedAxes(experiment).map(({ name }) => name), 'turns', 'toolsNeeded'])];
  const own = Object.fromEntries(keys.map((key) => [key, labels[key]]));
  const records = rows.flatMap(({ result }, row) =>
    at(growth, row).map((turn) => ({ policy: result.policy, ...own, ...turn })),
  );
  return csv(records, index === 0, ['policy', ...keys, ...GROWTH_COLUMNS]);
}

/** One row per cell and one column per policy, for a spreadsheet or a charting tool. */
export function wideCsv(
  experiment: Experiment,
  cells: readonly Cell[],
  figureOf: (result: PolicyResult) => Value,
): string {
  const axes = variedAxes(experiment).map(({ name }) => name);
  const keys = axes.length > 0 ? axes : ['turns'];
  return csv(
    cells.map(({ labels, rows }) =>
      Object.fromEntries([
        ...keys.map((key) => [key, labels[key]]),
        ...rows.map(({ series, result }) => [series, figureOf(result)]),
      ]),
    ),
  );
}

export function breakEvenCsv(experiment: Experiment, points: readonly BreakEven[]): string {
  const records = points.map(({ where, between, axis, isClear, ...point }) => ({
    ...point,
    axis: columnOf(axis),
    from: between[0],
    to: between[1],
    clear: isClear,
    ...where,
  }));
  return csv(records, true, [
    'policy',
    'measure',
    'axis',
    'from',
    'to',
    'at',
    'savesAbove',
    'clear',
    ...variedAxes(experiment).map(({ name }) => name),
  ]);
}

/** A row for the whole history, and for each server, person, project and month. */
export function replayCsv({
  sessions,
  billed,
  toolsUsd,
  builtinsUsd,
  servers,
  sources,
  projects,
  months,
  policies,
}: Replay): string {
  const underEach = (costs: readonly (number | null)[]): Row =>
    Object.fromEntries(policies.map(({ policy }, index) => [`usd_${policy}`, costs[index]]));
  const parts = Object.entries({ person: sources, project: projects, month: months }).flatMap(([kind, own]) =>
    own.map(({ usd, ...part }) => ({ group: kind, ...part, ...underEach(usd) })),
  );
  return csv([
    {
      group: 'all',
      name: 'all',
      sessions,
      sessionsUsed: null,
      billedUsd: billed.usd,
      toolsUsd,
      ...underEach(policies.map(({ usd }) => usd)),
    },
    { group: 'server', name: 'built-in tools', sessions, toolsUsd: builtinsUsd },
    ...servers.map(({ server, sessionsListed, sessionsUsed, usd }) => ({
      group: 'server',
      name: server,
      sessions: sessionsListed,
      sessionsUsed,
      toolsUsd: usd,
    })),
    ...parts,
  ]);
}
