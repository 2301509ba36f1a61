import { formatCount, formatPercent, formatShort, formatUsd, plural } from '../../base/format.js';
import type { BreakEven } from '../../studies/break-even.js';
import { wordsOf } from '../../studies/context.js';
import { type Experiment, variedAxes } from '../../studies/experiment.js';
import type { Cell, Labels } from '../../studies/sweep.js';
import { bullets, paragraph, sections, table } from './layout.js';

const MOST_CELLS_SHOWN = 24;
const MOST_BREAK_EVENS_SHOWN = 8;

export function formatLabel(value: string | number | undefined): string {
  return typeof value === 'number' && value >= 10_000 ? formatShort(value) : String(value);
}

/** "turns 5, cache 1h". A case or a set of servers speaks for itself. */
export function describeLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([name, value]) => (name === 'case' || name === 'servers' ? value : `${wordsOf(name)} ${formatLabel(value)}`))
    .join(', ');
}

function describeBreakEven({ policy, axis, between, at, savesAbove, where, isClear }: BreakEven): string {
  const place = at === null ? 'as it flips' : `at about ${formatShort(at)}`;
  const others = Object.keys(where).length > 0 ? `, with ${describeLabels(where)}` : '';
  return `${policy} ${savesAbove ? 'starts' : 'stops'} saving between ${wordsOf(axis)} ${between.map(formatLabel).join(' and ')}, ${place}${others}${isClear ? '' : ' (within the noise)'}.`;
}

export interface SweepSummary {
  readonly experiment: Experiment;
  readonly cells: readonly Cell[];
  readonly breakEvens: readonly BreakEven[];
  readonly notes: readonly string[];
  readonly folder: string;
  readonly files: readonly string[];
}

export function formatSweep({ experiment, cells, breakEvens, notes, folder, files }: SweepSummary): string {
  const axes = variedAxes(experiment).map(({ name }) => name);
  const inDollars = breakEvens.filter(({ measure }) => measure === 'usd');
  const figures = ({ rows }: Cell): string[] =>
    rows.map(({ result: { usdPerSession, saving, policy } }) =>
      usdPerSession === null
        ? 'infeasible'
        : formatUsd(usdPerSession) +
          (saving && policy !== 'eager' ? ` ${formatPercent(saving.percent.mean, 0).padStart(4)}` : ''),
    );
  const headings = [
    ...(axes.length > 0 ? axes.map((name) => wordsOf(name).replace(' ', '\n')) : ['']),
    ...experiment.policies,
  ];
  return sections(
    experiment.title && paragraph(experiment.title),
    cells.length <= MOST_CELLS_SHOWN &&
      `Dollars per session, and the saving against eager:\n${table({ headings, rows: cells.map((cell) => [...(axes.length > 0 ? axes.map((name) => formatLabel(cell.labels[name])) : ['']), ...figures(cell)]), textColumns: Math.max(1, axes.length) })}`,
    inDollars.length > 0 &&
      `Break-even points:\n${bullets([...inDollars.slice(0, MOST_BREAK_EVENS_SHOWN).map(describeBreakEven), inDollars.length > MOST_BREAK_EVENS_SHOWN && `break-even.csv has all ${formatCount(inDollars.length)}.`])}`,
    bullets(notes),
    paragraph(`Wrote ${plural(cells.length, 'cell')} to ${folder}: ${files.join(', ')}.`),
  );
}
