import { extent } from 'd3-array';
import { formatCount, formatPercent, listAll } from '../../base/format.js';
import { flagOf } from '../../settings/settings.js';
import type { Sensitivity, Swing } from '../../studies/compare/sensitivity.js';
import { orBlank } from './figures.js';
import { BLANK, type Table } from './layout.js';

export function formatSwingValue(value: number | boolean): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  return value >= 100 ? formatCount(value) : String(Number(value.toPrecision(2)));
}

export function savingSpan({ swings }: Sensitivity): string {
  const ends = extent(swings.flatMap(({ low, high }) => [low.savingPercent ?? [], high.savingPercent ?? []].flat()));
  return ends.map((percent) => orBlank(percent ?? null, (value) => formatPercent(value, 0))).join(' to ');
}

export function describeSensitivity(sensitivity: Sensitivity): string {
  if (sensitivity.savingPercent === null)
    return 'There is no saving to swing: lazy or eager cannot run these sessions.';
  const flips = sensitivity.swings.flatMap(({ setting, flipsAt }) =>
    flipsAt === null ? [] : `${flagOf(setting)} ${formatSwingValue(flipsAt)}`,
  );
  const verdict =
    flips.length > 0 ? `The verdict flips at about ${listAll(flips)}.` : 'No one of them flips the verdict.';
  return `As each assumption swings, lazy's saving over eager runs from ${savingSpan(sensitivity)}. ${verdict}`;
}

export function sensitivityTable({ swings }: Sensitivity): Table {
  const cells = ({ value, savingPercent }: Swing['low']): string[] => [
    formatSwingValue(value),
    orBlank(savingPercent, (percent) => formatPercent(percent)),
  ];
  return {
    headings: ['Assumption', 'From', 'Lazy saves', 'To', 'Lazy saves', 'Flips at'],
    rows: swings.map(({ setting, low, high, flipsAt }) => [
      flagOf(setting),
      ...cells(low),
      ...cells(high),
      flipsAt === null ? BLANK : formatSwingValue(flipsAt),
    ]),
  };
}
