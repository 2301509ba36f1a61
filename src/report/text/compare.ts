import { least, sum } from 'd3-array';
import { at } from '../../base/collections.js';
import { formatCount, formatPercent, formatRough, formatShort, listSome, signed } from '../../base/format.js';
import { EAGER } from '../../policies/eager.js';
import type { CompareRow, Comparison } from '../../studies/compare/compare.js';
import { rowsOf } from '../../studies/compare/compare.js';
import type { OtherClient } from '../../studies/compare/other-clients.js';
import type { Bounds } from '../../studies/shared/context.js';
import type { Flip } from '../../studies/shared/guesses.js';
import { MOST_MISSING_SHARE } from '../../studies/shared/ranking.js';
import { type Answer, formatAnswer, isThere, type Maybe, type Style, subjectOf } from './answer.js';
import { checksOn, labelledRows, remarksOn } from './compare-remarks.js';
import {
  describeFlips,
  describePolicies,
  describeSaving,
  describeSubscriber,
  formatMonthly,
  formatMonthlyRange,
  formatSaving,
  formatSeconds,
  formatShare,
  MISS_WORDS,
  orBlank,
  sessionFormat,
  tokensOnlyAnswer,
} from './figures.js';
import { BLANK, type Table } from './layout.js';
import { describeSensitivity, sensitivityTable } from './sensitivity.js';

export function formatComparison(
  comparison: Comparison & { readonly otherClients?: readonly OtherClient[] },
  style: Style = {},
): string {
  const answer = comparisonAnswer(comparison, style);
  return formatAnswer({ ...answer, asides: comparison.otherClients?.map(describeOther) }, style);
}

function describeOther({ from, title, firstRequestTokens, usdPerMonth, incomplete }: OtherClient): string {
  const month = usdPerMonth === null ? '' : `, ${formatMonthly(usdPerMonth)} a month`;
  return `Also ${title} (--from ${from}): ${incomplete ? 'about ' : ''}${formatCount(firstRequestTokens)} tokens${month}.`;
}

export function comparisonAnswer(comparison: Comparison, { verbose }: Style = {}): Answer {
  const { verdict, current } = comparison;
  const rows = rowsOf(comparison);
  if (comparison.unpriced)
    return tokensOnlyAnswer(comparison, (rows.find(({ isCurrent }) => isCurrent) ?? at(rows, 0)).firstRequestTokens);
  const fails = rows.some(({ failedShare }) => failedShare);
  const verdictWords = verdictText(comparison);
  const legend = [
    rows.some(({ isCurrent }) => isCurrent) && `* is what you have now: ${current.reason}.`,
    describePolicies(rows.filter(({ description }) => !verdictWords.includes(description ?? ''))),
    verbose && 'Added wait is per session, against eager.',
    fails && MISS_WORDS,
  ];
  return {
    title: 'What these tools cost',
    subject: subjectOf(comparison),
    headline: [
      describeSubscriber(
        comparison,
        rows.find(({ isCurrent }) => isCurrent),
      ),
      verdictWords,
      describeDoubts(comparison),
      describeRange(comparison),
      comparison.sensitivity && describeSensitivity(comparison.sensitivity),
    ],
    edits:
      verdict?.edit && !rows.some((row) => row.isBest && row.isCurrent) && !current.forced
        ? [{ ...verdict.edit, where: verdict.edit.where ?? 'your requests' }]
        : [],
    tables: [comparisonTable(comparison, verbose), comparison.sensitivity && sensitivityTable(comparison.sensitivity)],
    legend: legend.filter(isThere).join(' '),
    remarks: remarksOn(comparison),
    checks: checksOn(comparison),
    isShort: true,
    result: comparison,
  };
}

function comparisonTable(comparison: Comparison, isWhole = false): Table {
  const rows = rowsOf(comparison);
  const labels = labelledRows(comparison).map(({ label, result }) => label + (result.isCurrent ? '*' : ''));
  const now = rows.find(({ isCurrent }) => isCurrent)?.usdPerMonth ?? null;
  const fails = rows.some(({ failedShare }) => failedShare);
  const compacts = rows.some(({ compactions }) => (compactions ?? 0) >= 0.05);
  const perSession = sessionFormat(
    rows.map(({ usdPerSession }) => usdPerSession),
    comparison.sessionsPerMonth,
  );
  const columns: Maybe<[string, (row: CompareRow, index: number) => string]>[] = [
    ['Policy', (_, index) => at(labels, index)],
    ['Defers', (row) => (row.deferred ? 'yes' : 'no') + (row.otherOutcome ? '?' : '')],
    ['First\nrequest', (row) => formatCount(row.firstRequestTokens)],
    ['Per\nsession', (row) => (row.infeasible === null ? perSession(row.usdPerSession) : 'infeasible')],
    [
      'Per\nmonth',
      (row, index) =>
        comparison.range?.usdPerMonth[index]
          ? formatMonthlyRange(comparison.range.usdPerMonth[index])
          : orBlank(row.usdPerMonth, formatMonthly),
    ],
    fails && ['Miss\na tool', (row) => orBlank(row.failedShare, formatShare)],
    now !== null && [
      'Against\nnow',
      (row) => (row.isCurrent ? BLANK : orBlank(row.usdPerMonth, (usd) => signed(usd - now, formatMonthly))),
    ],
    [
      'Added\nwait',
      (row) =>
        row.kind === EAGER.kind ? BLANK : orBlank(row.addedSeconds, (seconds) => signed(seconds, formatSeconds)),
    ],
    (compacts || isWhole) && ['Compac-\ntions', (row) => orBlank(row.compactions, (count) => count.toFixed(1))],
    isWhole && ['Extra\ntrips', (row) => orBlank(row.extraRoundTrips, (trips) => trips.toFixed(1))],
    isWhole && [
      'Peak, and\nof window',
      (row) =>
        row.infeasible === null
          ? `${formatShort(row.peakContextTokens)} ${formatPercent(row.peakWindowPercent, 0).padStart(3)}`
          : BLANK,
    ],
    isWhole && ['Session\ntokens', (row) => orBlank(row.sessionInputTokens, formatShort)],
    isWhole && ['Saving\nvs eager', (row) => (row.kind === EAGER.kind ? BLANK : formatSaving(row.saving))],
  ];
  const shown = columns.filter(isThere);
  return {
    headings: shown.map(([heading]) => heading),
    isFlat: !isWhole,
    textColumns: 2,
    rows: rows.map((row, index) => shown.map(([, cell]) => cell(row, index))),
  };
}

/** The answer in words, measured from what the user has now. */
function verdictText(comparison: Comparison): string {
  const { verdict, current, sessionsPerMonth, range } = comparison;
  const rows = rowsOf(comparison);
  if (!verdict) return 'No policy fits this window. Remove servers or pins, or use a larger window.';
  const best = rows.find(({ isBest }) => isBest) as CompareRow;
  const now = rows.find(({ isCurrent }) => isCurrent);
  const name =
    best.policy + (comparison.otherSearches.length > 0 && best.deferred ? ` with ${best.search} search` : '');
  const bounds = range?.usdPerMonth[rows.indexOf(best)];
  const cost = `${bounds ? formatMonthlyRange(bounds) : `about ${formatMonthly(best.usdPerMonth as number)}`} a month`;
  const what = best.thresholdPercent === null && best.description ? `${name}, which ${best.description}` : name;

  if (best === now) return `Keep what you have: ${what}. It costs ${cost}, and ${describeRivals(rows, best)}.`;
  if (!now) return `Of these, ${name} is the cheapest, at ${cost}${describeLoss(best)}.`;
  const saving = verdict.overCurrent;
  const blocked = current.forced ? ` But first remove what prevents it: ${current.reason}.` : '';
  if (!saving) return `Switch to ${what}: ${now.policy} does not fit. It costs ${cost}.${blocked}`;
  if ((now.failedShare ?? 0) > MOST_MISSING_SHARE)
    return `Switch to ${what}: ${formatShare(now.failedShare ?? 0)} of sessions miss a tool under ${now.policy}. It costs ${cost}.${blocked}`;
  if (saving.isTie)
    return `Switch to ${what}. It costs the same as ${now.policy}, ${cost}, but a small change in your tools would flip ${now.policy}.`;
  const wait = (best.waitSeconds as number) - (now.waitSeconds as number);
  const waiting =
    Math.abs(wait) >= 1 ? ` A session waits ${formatSeconds(Math.abs(wait))} ${wait > 0 ? 'longer' : 'less'}.` : '';
  const saved = comparison.isSubscription
    ? `${formatPercent(saving.percent.mean, 0)} of your usage`
    : range?.savedUsdPerMonth
      ? describeSavedRange(range.savedUsdPerMonth)
      : describeSaving(saving, sessionsPerMonth);
  const failing = best.failedShare ? ` ${formatShare(best.failedShare)} of sessions then miss a tool.` : '';
  return `Switch from ${now.policy} to ${what}. That saves ${saved}.${failing}${waiting}${blocked}`;
}

function describeSavedRange({ low, high }: Bounds): string {
  return low < 0
    ? `up to ${formatMonthly(high)} a month, and at worst costs ${formatMonthly(-low)} more`
    : `${formatMonthlyRange({ low, high })} a month`;
}

/** Eager may have been left out of the comparison. */
function describeLoss({ saving }: CompareRow): string {
  return saving && !saving.isTie && saving.amount.mean < 0
    ? `, but it costs ${formatPercent(-saving.percent.mean)} more than eager`
    : '';
}

function describeRivals(rows: readonly CompareRow[], best: CompareRow): string {
  const plain = rows.filter((row) => row.deferred !== best.deferred && row.thresholdPercent === null);
  const rival = least(plain, (row) => row.usdPerSession ?? Number.MAX_VALUE);
  if (!rival) return `no other policy here is cheaper${describeLoss(best)}`;
  if (rival.hypothetical && !rival.isTied) return `${rival.policy} is hypothetical here`;
  if (rival.infeasible) return `${rival.policy} does not fit`;
  if (rival.isTied) return `${rival.policy} ties with it`;
  if ((rival.failedShare ?? 0) > MOST_MISSING_SHARE)
    return `${formatShare(rival.failedShare ?? 0)} of sessions would miss a tool under ${rival.policy}`;
  return `${rival.policy} would cost ${formatPercent((100 * (rival.usdPerSession as number)) / (best.usdPerSession as number) - 100, 0)} more`;
}

/** What the verdict rests on that a user should hear with it. */
function describeDoubts(comparison: Comparison): string | false {
  const { verdict, otherSearches } = comparison;
  if (!verdict) return false;
  const nameOf = ({ best, search }: Flip): string =>
    otherSearches.length > 0 && best !== EAGER.name ? `${best} with ${search} search` : best;
  return [describeFlips(verdict.flips, nameOf), verdict.restsOn].filter(isThere).join(' ');
}

function describeRange({ range, unknownServers }: Comparison): string | false {
  if (!range) return false;
  const names = listSome(unknownServers.map(({ name }) => name));
  const [low, high] = [
    sum(unknownServers, ({ tokens }) => tokens.low),
    sum(unknownServers, ({ tokens }) => tokens.high),
  ];
  const size = `The size of ${names} is unknown, and taken as ${formatRough(low)} to ${formatRough(high)} tokens.`;
  return range.holds
    ? `${size} The verdict holds either way.`
    : `${size} The verdict depends on it: ${range.best.low ?? 'no policy'} is best at the low end, and ${range.best.high ?? 'no policy'} at the high end.`;
}
