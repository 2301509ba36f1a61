import { at } from '../../base/collections.js';
import { formatCount, formatPercent, formatShort, formatUsd, listAll, plural } from '../../base/format.js';
import { AUTO } from '../../policies/auto.js';
import { LAZY } from '../../policies/lazy.js';
import type { CompareRow, Comparison, Verdict } from '../../studies/compare.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import { describeHypothetical, describeSaving, formatMonthly, formatSaving, orBlank } from './figures.js';
import { describeScenario, describeServers } from './heading.js';
import { assumptionsLine, BLANK, bullets, paragraph, sections, snippet, type Table, table } from './layout.js';

export function formatComparison(comparison: Comparison): string {
  const setting = comparison.verdict?.setting;
  return sections(
    `${paragraph(describeServers(comparison))}\n${paragraph(describeScenario(comparison))}`,
    table(comparisonTable(comparison)),
    paragraph(verdictText(comparison)),
    setting && snippet(setting),
    bullets(remarksOn(comparison)),
    paragraph(assumptionsLine(comparison.assumptions)),
  );
}

/** Each row's name and figures, the other searches included. */
export function labelledRows({ policies, otherSearches }: Comparison): { label: string; result: PolicyResult }[] {
  return [
    ...policies.map((result) => ({ label: result.policy, result })),
    ...otherSearches.map((result) => ({ label: `lazy ${result.search}`, result })),
  ];
}

export function comparisonTable(comparison: Comparison): Table {
  return {
    headings: [
      'Policy',
      'Defers',
      'First\nrequest',
      'Peak, and\nof window',
      'Session\ntokens',
      'Per\nsession',
      'Per\nmonth',
      'Saving\nvs eager',
      'Extra\ntrips',
    ],
    textColumns: 2,
    rows: labelledRows(comparison).map(({ label, result }) => [
      label + ((result as CompareRow).isCurrent ? '*' : ''),
      (result.deferred ? 'yes' : 'no') + ((result as CompareRow).otherOutcome ? '?' : ''),
      formatCount(result.firstRequestTokens),
      result.infeasible === null
        ? `${formatShort(result.peakContextTokens)} ${formatPercent(result.peakWindowPercent, 0).padStart(3)}`
        : 'infeasible',
      orBlank(result.sessionInputTokens, formatShort),
      orBlank(result.usdPerSession, formatUsd),
      orBlank(result.usdPerMonth, formatMonthly),
      result.policy === 'eager' ? BLANK : formatSaving(result.saving),
      orBlank(result.extraRoundTrips, (trips) => trips.toFixed(1)),
    ]),
  };
}

export function verdictText(comparison: Comparison): string {
  const { verdict, policies, alike, sessionsPerMonth, incomplete } = comparison;
  if (!verdict) return 'No policy fits this window. Remove servers or pins, or use a larger window.';
  const { best, tied } = verdict;
  const rowOf = (name: string): CompareRow | undefined => policies.find(({ policy }) => policy === name);
  const twins = alike.find((names) => names.includes(best)) ?? [best];
  const rivals = tied.filter((name) => !twins.includes(name));
  const { saving } = rowOf(best) as CompareRow;
  const lazy = rowOf('lazy');
  const lead = incomplete ? 'For the servers that could be sized: ' : '';

  if (saving && !saving.isTie && saving.amount.mean < 0)
    return `${lead}Of these, ${best} is the cheapest, but it costs ${formatPercent(-saving.percent.mean)} more than eager.`;
  if (rivals.length > 0) {
    const room = (rowOf('eager')?.firstRequestTokens ?? 0) - (lazy?.firstRequestTokens ?? 0);
    const tradeOff =
      tied.includes('eager') && tied.includes('lazy') && room > 0
        ? ` lazy leaves ${formatCount(room)} more tokens free at the start; eager never waits for a search.`
        : '';
    const overEager =
      saving && !saving.isTie ? ` Against eager, ${best} saves ${describeSaving(saving, sessionsPerMonth)}.` : '';
    const tie = `A tie: ${listAll(tied)} cost the same, to within 2% or the spread of the trials.`;
    return `${lead}${tie}${tradeOff}${overEager} You can ${rowOf(best)?.isCurrent ? 'keep' : 'use'} ${best}.`;
  }
  if (!saving) return `${lead}Use ${best}: eager does not fit.`;
  if (saving.amount.mean > 0)
    return `${lead}Use ${best}. Against eager it saves ${describeSaving(saving, sessionsPerMonth)}.`;
  const loss = lazy?.saving?.amount.mean
    ? ` Here lazy costs ${formatPercent(-lazy.saving.percent.mean)} more than eager: its searches outweigh what it defers.`
    : '';
  return `${lead}Use ${best}.${loss}`;
}

/** Everything else that a reader should know, most pressing first. */
export function remarksOn(comparison: Comparison): string[] {
  const { policies, otherSearches, verdict, savingBySource, notes } = comparison;
  const rows = labelledRows(comparison);
  const hypothetical = rows.filter(({ result }) => result.hypothetical).map(({ label }) => label);
  const reasons = [...new Set(rows.map(({ result }) => result.infeasible))].filter((reason) => reason !== null);
  return [
    ...currentRemarks(comparison),
    ...reasons.map(
      (reason) =>
        `Infeasible under ${listAll(rows.filter(({ result }) => result.infeasible === reason).map(({ label }) => label))}: ${reason}.`,
    ),
    ...policies.flatMap(({ policy, otherOutcome }) => (otherOutcome ? describeOtherOutcome(policy, otherOutcome) : [])),
    describeFlip(comparison),
    ...describeAlike(comparison),
    savingBySource &&
      `Of lazy's saving a session, ${formatUsd(savingBySource.serversUsd)} is on servers and ${formatUsd(savingBySource.builtinsUsd)} on built-ins.`,
    verdict && describeSubscription(verdict),
    ...rows.flatMap(({ label, result }) =>
      (result.unfoundNeeds ?? 0) >= 0.005 && result.kind !== AUTO
        ? `Under ${label}, ${result.unfoundNeeds?.toFixed(2)} needs a session are never found; their work is still charged.`
        : [],
    ),
    describeHypothetical(hypothetical, comparison.client),
    ...otherSearches.flatMap((row) => row.notes),
    ...notes,
  ].filter((remark) => typeof remark === 'string');
}

function currentRemarks({ current, verdict, sessionsPerMonth }: Comparison): string[] {
  if (!current) return [];
  const saving = verdict?.overCurrent;
  const change =
    saving && !saving.isTie
      ? ` Changing to ${verdict.best} saves ${describeSaving(saving, sessionsPerMonth)}.`
      : saving
        ? ' A change would gain nothing.'
        : '';
  const isBlocked = current.forced && verdict?.best !== current.policy;
  return [
    `* Your current policy is ${current.policy}: ${current.reason}.${change}${isBlocked ? ' The setting has no effect until that cause is removed.' : ''}`,
  ];
}

function describeOtherOutcome(policy: string, other: PolicyResult): string {
  const cost = other.infeasible === null ? `cost ${formatUsd(other.usdPerSession)} a session` : 'be infeasible';
  return `${policy} is too close to call: its threshold is within the token estimate's error. It may ${other.deferred ? 'defer' : 'not defer'} after all, and then ${cost}.`;
}

function describeFlip({ auto, windowTokens }: Comparison): string {
  if (auto.flipPercent < 0.1) return 'auto:N does not defer at any N from 0.1 up: there is too little to count.';
  const percent = (tokens: number): string => (Math.floor((1000 * tokens) / windowTokens) / 10).toFixed(1);
  const band = percent(auto.high) === percent(auto.low) ? '' : ` (${percent(auto.low)} to ${percent(auto.high)})`;
  const counted = `it counts ${formatCount(auto.tokens)} deferrable tokens`;
  return auto.flipPercent >= 100
    ? `auto:N defers for every N under 100: ${counted}.`
    : `auto:N flips at N = ${percent(auto.tokens)}${band}: ${counted}, and defers at any N up to there.`;
}

function describeAlike({ alike, policies }: Comparison): string[] {
  const groups = alike.map((names) => {
    const rows = policies.filter(({ policy }) => names.includes(policy));
    const { deferred } = at(rows, 0);
    const hasThreshold = rows.some(({ thresholdPercent }) => thresholdPercent !== null);
    const reason = deferred
      ? rows.some(({ kind }) => kind !== AUTO && kind !== LAZY.kind)
        ? 'they defer the same tools'
        : 'over its threshold, auto defers everything'
      : names.includes('lazy') || !hasThreshold
        ? 'there is nothing to defer'
        : 'the tools are under the threshold, so nothing is deferred';
    return `${listAll(names)} behave alike: ${reason}.`;
  });
  const eager = policies.find(({ policy }) => policy === 'eager');
  const listing = policies.filter((row) => eager && !row.deferred && row.firstRequestTokens > eager.firstRequestTokens);
  if (!eager || listing.length === 0) return groups;
  const extra = plural(at(listing, 0).firstRequestTokens - eager.firstRequestTokens, 'token');
  return [
    ...groups,
    `Under the threshold, ${listAll(listing.map(({ policy }) => policy))} ${listing.length > 1 ? 'are' : 'is'} eager plus a list of names (${extra}).`,
  ];
}

function describeSubscription({ best, onSubscription }: Verdict): string | undefined {
  if (!onSubscription) return undefined;
  const where = 'With a 1-hour cache and a warm prefix, as subscribers run,';
  if (!onSubscription.tied.includes(best)) return `${where} the verdict changes: ${onSubscription.best} is cheapest.`;
  return `${where} ${best !== 'eager' && onSubscription.tied.includes('eager') ? `${best} ties with eager` : 'the verdict holds'}.`;
}
