import { unique } from '../../base/collections.js';
import { formatCount, formatPercent, formatShort, formatUsd, plural, wordsOf } from '../../base/format.js';
import { EAGER } from '../../policies/eager.js';
import { type Experiment, variedAxes } from '../../settings/experiment.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import type { BreakEven } from '../../studies/sweep/break-even.js';
import type { Cell, Labels } from '../../studies/sweep/sweep.js';
import { seriesWhere } from '../../studies/sweep/sweep.js';
import { formatAnswer, isThere } from './answer.js';
import { formatShare } from './figures.js';
import type { Table } from './layout.js';

const MOST_CELLS_SHOWN = 24;
const MOST_BREAK_EVENS_SHOWN = 8;

export function formatLabel(value: string | number | undefined): string {
  return typeof value === 'number' && value >= 10_000 ? formatShort(value) : String(value);
}

/** "turns 5, cache 1h". A case or a set of servers speaks for itself. */
export function describeLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([name, value]) =>
      name === 'case' || name === 'servers'
        ? value
        : name === 'window'
          ? `a ${formatLabel(value)} window`
          : `${wordsOf(name)} ${formatLabel(value)}`,
    )
    .join(', ');
}

function describeBreakEven({ policy, axis, between, at, savesAbove, where, isClear }: BreakEven): string {
  const place = at === null ? 'as it flips' : `at about ${formatShort(at)}`;
  const others = Object.keys(where).length > 0 ? `, with ${describeLabels(where)}` : '';
  const span = `between ${wordsOf(axis)} ${between.map(formatLabel).join(' and ')}`;
  const doubt = isClear ? '' : ' (within the noise)';
  return `${policy} ${savesAbove ? 'starts' : 'stops'} saving ${span}, ${place}${others}${doubt}.`;
}

export interface SweepSummary {
  readonly experiment: Experiment;
  readonly cells: readonly Cell[];
  readonly breakEvens: readonly BreakEven[];
  readonly notes: readonly string[];
  readonly folder: string;
  readonly files: readonly string[];
}

function describeResult({ usdPerSession, saving, kind, isNearThreshold, failedShare }: PolicyResult): string {
  if (usdPerSession === null) return 'infeasible';
  const saved = saving && kind !== EAGER.kind ? ` ${formatPercent(saving.percent.mean, 0).padStart(4)}` : '';
  const missing = failedShare ? ` (${formatShare(failedShare)} miss)` : '';
  return (isNearThreshold ? '?' : '') + formatUsd(usdPerSession) + saved + missing;
}

function cellTable(experiment: Experiment, cells: readonly Cell[]): Table {
  const varied = variedAxes(experiment).map(({ name }) => name);
  // A client can bring its own model.
  const axes = unique([
    ...varied,
    ...(unique(cells.map(({ labels }) => labels.model)).length > 1 && varied.includes('client') ? ['model'] : []),
  ]);
  return {
    caption: 'Dollars per session, and the saving against eager',
    headings: [...axes.map((name) => wordsOf(name).replace(' ', '\n')), ...experiment.policies],
    rows: cells.map(({ labels, rows }) => [
      ...axes.map((name) => formatLabel(labels[name])),
      ...rows.map(({ result }) => describeResult(result)),
    ]),
    textColumns: axes.length,
  };
}

export function formatSweep({ experiment, cells, breakEvens, notes, folder, files }: SweepSummary): string {
  const inDollars = breakEvens.filter(({ measure }) => measure === 'usd');
  const points = [
    ...inDollars.slice(0, MOST_BREAK_EVENS_SHOWN).map(describeBreakEven),
    ...(inDollars.length > MOST_BREAK_EVENS_SHOWN ? [`break-even.csv has all ${formatCount(inDollars.length)}.`] : []),
  ];
  const isShown = cells.length <= MOST_CELLS_SHOWN;
  const isMarked = isShown && seriesWhere(cells, ({ result }) => result.isNearThreshold).length > 0;
  return formatAnswer({
    title: experiment.title ?? 'A sweep',
    subject: [experiment.title].filter(isThere),
    headline: [`Wrote ${plural(cells.length, 'cell')} to ${folder}: ${files.join(', ')}.`],
    tables: [isShown && cellTable(experiment, cells)],
    items: points.length > 0 ? [{ heading: 'Break-even points:', paragraphs: points }] : [],
    legend: isMarked && '? marks an auto that is too close to its threshold to call.',
    remarks: notes,
  });
}
