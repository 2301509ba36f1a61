import { at, unique } from '../../base/collections.js';
import { formatUsd, listAll, plural } from '../../base/format.js';
import { AUTO } from '../../policies/auto.js';
import { GATEWAY } from '../../policies/gateway.js';
import { LAZY } from '../../policies/lazy.js';
import { SEARCH_NAMES } from '../../search/searches.js';
import type { CompareRow, Comparison, Verdict } from '../../studies/compare/compare.js';
import { rowsOf } from '../../studies/compare/compare.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import { isThere } from './answer.js';
import { describeHypothetical, formatFlip } from './figures.js';

/** Everything else that a reader should know, most pressing first. */
export function remarksOn(comparison: Comparison): string[] {
  const { policies, otherSearches, verdict, notes, isSubscription } = comparison;
  const rows = labelledRows(comparison);
  const labelsOf = (holds: (row: CompareRow) => boolean): string[] =>
    rows.filter(({ result }) => holds(result)).map(({ label }) => label);
  const reasons = unique(rows.map(({ result }) => result.infeasible)).filter((reason) => reason !== null);
  const subscription = !isSubscription && verdict && describeSubscription(verdict);
  const changesVerdict = verdict?.onSubscription?.tied.includes(verdict.best) === false;
  return [
    ...reasons.map(
      (reason) => `Infeasible under ${listAll(labelsOf(({ infeasible }) => infeasible === reason))}: ${reason}.`,
    ),
    ...policies.flatMap(({ policy, otherOutcome }) => (otherOutcome ? describeOtherOutcome(policy, otherOutcome) : [])),
    describeHypothetical(
      rows.flatMap(({ result: { hypothetical, policy, deferred, search } }) =>
        hypothetical
          ? deferred
            ? `${policy} with ${SEARCH_NAMES.includes(search) ? search : 'your own'} search`
            : policy
          : [],
      ),
      comparison.client,
    ),
    changesVerdict && subscription,
    policies.some(({ kind }) => kind === GATEWAY.kind) &&
      "The gateway is taken to search with BM25, and to be as large as Qwen Code's own. Set yours with --search, --gateway-tokens and --wrapper-tokens.",
    ...notes,
    ...otherSearches.flatMap((row) => row.notes),
    policies.some(({ kind }) => kind === AUTO) && describeFlip(comparison),
  ].filter(isThere);
}

/** What bears the figures out, and changes no decision. */
export function checksOn(comparison: Comparison): string[] {
  const { verdict, savingBySource, isSubscription } = comparison;
  return [
    ...describeAlike(comparison),
    !isSubscription && verdict?.onSubscription?.tied.includes(verdict.best) && describeSubscription(verdict),
    savingBySource &&
      `Of lazy's saving over eager in a session, ${formatUsd(savingBySource.serversUsd)} is on servers and ${formatUsd(savingBySource.builtinsUsd)} on built-ins.`,
  ].filter(isThere);
}

/** Each row's name and figures. Where there are several searches, a row that uses one is named with it. */
export function labelledRows(comparison: Comparison): { label: string; result: CompareRow }[] {
  const namesSearch = comparison.otherSearches.length > 0;
  return rowsOf(comparison).map((result) => ({
    label: namesSearch && result.deferred ? `${result.policy} ${result.search}` : result.policy,
    result,
  }));
}

function describeOtherOutcome(policy: string, other: PolicyResult): string {
  const cost = other.infeasible === null ? `cost ${formatUsd(other.usdPerSession)} a session` : 'be infeasible';
  return `${policy} is too close to call: its threshold is within the error of the estimated sizes. It may ${other.deferred ? 'defer' : 'not defer'} after all, and then ${cost}.`;
}

/** What `auto` compares with its N, which includes any built-ins that can be deferred. */
function describeFlip({ auto, policies }: Comparison): string {
  const [deferring, other] = [true, false].map((defers) =>
    policies.flatMap(({ policy, kind, deferred }) => (kind === AUTO && deferred === defers ? policy : [])),
  ) as [string[], string[]];
  const outcomes = [
    deferring.length > 0 && `${listAll(deferring)} ${deferring.length > 1 ? 'defer' : 'defers'} them`,
    other.length > 0 &&
      `${listAll(other)} ${other.length > 1 ? 'do' : 'does'} not${deferring.length > 0 ? '' : ' defer them'}`,
  ];
  const share = auto.flipPercent < 0.1 ? 'under 0.1' : formatFlip(auto.flipPercent);
  return `Your tools fill ${share}% of the window, so ${outcomes.filter(isThere).join(' and ')}.`;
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
  const where = 'With the 1-hour cache that subscribers get,';
  if (!onSubscription.tied.includes(best)) return `${where} the verdict changes: ${onSubscription.best} is cheapest.`;
  return `${where} ${best !== 'eager' && onSubscription.tied.includes('eager') ? `${best} ties with eager` : 'the verdict holds'}.`;
}
