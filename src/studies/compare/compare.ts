import { least, mean } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import { meanOf, pairedSaving, type Saving } from '../../engine/statistics.js';
import { costsOfSuccess, isFeasible, type Outcome, runTrials } from '../../engine/trials.js';
import { flipPercent, type ThresholdCount, thresholdCount } from '../../policies/auto.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { buildPlan, type Plan } from '../../policies/plan.js';
import { type PolicyChoice, parsePolicies, planFor, policyChoices } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario, type Scenario, shipsSearch } from '../../policies/scenario.js';
import type { Search } from '../../search/search.js';
import { isUsersOwn } from '../../search/searches.js';
import { type Options, resolveSettings } from '../../settings/settings.js';
import { lifetimeNames } from '../../vendors/models.js';
import type { Edit } from '../../vendors/vendor.js';
import { type Assumed, assumedIn, describeMargin } from '../shared/assumptions.js';
import { type Bounds, boundsOf, contextOf, pairingNote, type ResultContext } from '../shared/context.js';
import { idleWarnings } from '../shared/idle-settings.js';
import { type PolicyResult, policyResult } from '../shared/policy-result.js';
import { prepareTestbed } from '../shared/testbed.js';
import {
  alikeGroups,
  type Contender,
  type CurrentPolicy,
  currentPolicy,
  isNearCliff,
  rank,
  settingFor,
} from '../shared/verdict.js';
import { type Sensitivity, sensitivityOf } from './sensitivity.js';

/** The sessions behind the figures that only a remark gives. */
const REMARK_TRIALS = 60;

export interface CompareOptions extends Options {
  /** Also swing each assumption. */
  readonly sensitivity?: boolean;
  readonly policies?: readonly PolicyChoice[];
  /** The policy in use now. Without it, the setup's, or else the client's default. */
  readonly current?: string;
  /** Also run lazy under each of these. */
  readonly otherSearches?: readonly (string | Search)[];
}

export type CompareRow = PolicyResult & {
  readonly search: string;
  readonly isCurrent: boolean;
  readonly isBest: boolean;
  /** It ties with the cheapest, or is the cheapest. */
  readonly isTied: boolean;
  /** Where the error of estimated sizes straddles this `auto` threshold, the result on the other side of it. */
  readonly otherOutcome?: PolicyResult;
};

export interface Ranking {
  /** The one to set: the cheapest, unless the one that the user has ties with it. */
  readonly best: string;
  /** The search that it runs with. */
  readonly search: string;
  /** The cheapest and all that tie with it. */
  readonly tied: readonly string[];
}

export interface Verdict extends Ranking {
  readonly setting: string | null;
  /** The same setting as lines for a file. */
  readonly edit: Edit | null;
  /** What the best policy saves against the current one, on a session that succeeds. */
  readonly overCurrent: Saving | null;
  /** A small change in the tools would flip the current policy. */
  readonly isCurrentNearCliff: boolean;
  /** The ranking as subscribers run, with a longer cache and a warm prefix. Null where that does not apply. */
  readonly onSubscription: Ranking | null;
}

/** A comparison at one size of any unknown servers. */
export interface Verdicts extends ResultContext, Assumed {
  readonly policies: readonly CompareRow[];
  readonly otherSearches: readonly (CompareRow & { readonly notes: readonly string[] })[];
  /** Null where no policy is feasible and succeeds. */
  readonly verdict: Verdict | null;
  readonly current: CurrentPolicy;
  /** `auto:N` defers for N up to `flipPercent`. */
  readonly auto: ThresholdCount & { readonly flipPercent: number };
  readonly alike: readonly (readonly string[])[];
  /** Lazy's dollars saved per session, by what is deferred. */
  readonly savingBySource: { readonly builtinsUsd: number; readonly serversUsd: number } | null;
  readonly sessionsPerMonth: number;
}

/** What a comparison comes to if the unknown servers are as small, or as large, as bundled ones are. */
export interface UnknownRange {
  /** For each row, the other searches' included. Null where it is infeasible at some size. */
  readonly usdPerMonth: readonly (Bounds | null)[];
  /** What the best policy saves in a month over the current one. */
  readonly savedUsdPerMonth: Bounds | null;
  readonly best: { readonly low: string | null; readonly high: string | null };
  /** The policy that is best at a typical size is best, or ties, at both ends. */
  readonly holds: boolean;
}

export interface Comparison extends Verdicts {
  /** Null where every server is known. */
  readonly range: UnknownRange | null;
  readonly sensitivity: Sensitivity | null;
}

/** The main job: each policy on the same sessions, and a verdict. */
export function compare(catalog: Catalog, given: CompareOptions = {}): Comparison {
  const { sensitivity, ...options } = given;
  const { policies: _, current: __, otherSearches: ___, ...settings } = options;
  const typical = compareOnce(catalog, options);
  const search = options.otherSearches?.[typical.otherSearches.findIndex(({ isBest }) => isBest)] ?? options.search;
  const sized = (standIns: 'low' | 'high'): Verdicts => compareOnce(catalog, { ...options, standIns }, false);
  return {
    ...typical,
    range: typical.incomplete ? rangeOf(sized('low'), typical, sized('high')) : null,
    sensitivity: sensitivity ? sensitivityOf(catalog, { ...settings, search }) : null,
  };
}

export function rowsOf({ policies, otherSearches }: Verdicts): CompareRow[] {
  return [...policies, ...otherSearches];
}

function rangeOf(low: Verdicts, typical: Verdicts, high: Verdicts): UnknownRange {
  const best = rowsOf(typical).findIndex(({ isBest }) => isBest);
  const now = rowsOf(typical).findIndex(({ isCurrent }) => isCurrent);
  const savedAt = (end: Verdicts): number | null => {
    const [was, is] = [now, best].map((row) => rowsOf(end)[row]?.successUsdPerMonth);
    return typeof was === 'number' && typeof is === 'number' ? was - is : null;
  };
  return {
    usdPerMonth: rowsOf(typical).map((_, row) =>
      boundsOf([low, typical, high].map((end) => rowsOf(end)[row]?.successUsdPerMonth ?? null)),
    ),
    savedUsdPerMonth: boundsOf([low, typical, high].map(savedAt)),
    best: { low: low.verdict?.best ?? null, high: high.verdict?.best ?? null },
    holds: [low, high].every((end) => rowsOf(end)[best]?.isTied),
  };
}

/** @param hasDetail Whether to run the sessions that only the remarks need. */
function compareOnce(catalog: Catalog, options: CompareOptions, hasDetail = true): Verdicts {
  const { policies: given, current: currentName, otherSearches = [], ...rest } = options;
  // Searches are compared on the same queries.
  const usesExportedQueries = [rest.search, ...otherSearches].some(isUsersOwn);
  const settings = resolveSettings({ ...rest, usesExportedQueries }, catalog);
  const testbed = prepareTestbed(catalog, settings);
  const { scenario } = testbed;
  const current = currentPolicy(scenario, currentName);
  const choices = policyChoices(given, rest.threshold !== undefined, scenario.toolset.client);
  const isKnown = currentName !== undefined || catalog.setup !== undefined;
  const policies = parsePolicies(isKnown ? [...choices, current.policy] : choices, settings.threshold);

  const searched = otherSearches.map((search) => buildScenario(catalog, resolveSettings({ ...settings, search })));
  const entriesIn = (change: Options = {}): Omit<Contender, 'outcome'>[] => {
    const [first, ...others] = [scenario, ...searched].map((own) => ({
      ...own,
      settings: { ...own.settings, ...change },
    }));
    return [
      ...policies.map((policy) => ({ policy, plan: planFor(first as Scenario, policy) })),
      ...others.map((own) => ({ policy: LAZY, plan: planFor(own, LAZY) })),
    ];
  };
  const entries = entriesIn();
  const own = entries[0]?.plan.scenario as Scenario;
  const subscribed = hasDetail ? subscriptionOf(scenario) : undefined;
  const subscribers = subscribed ? entriesIn(subscribed) : [];
  const miscounted = entries.map(({ policy, plan }) => policy.planIfMiscounted?.(plan.scenario));
  const [eager, lazy] = [planFor(own, EAGER), planFor(own, LAZY)];
  // Deferring the built-ins alone tells their saving from the servers'.
  const builtinsOnly = hasDetail
    ? buildPlan(own, { key: 'built-ins only', keeps: ({ role }) => role === 'mcp' })
    : eager;
  const plansOf = (list: typeof entries): Plan[] => list.map(({ plan }) => plan);
  const main = [eager, lazy, ...plansOf(entries), ...miscounted.flatMap((plan) => plan ?? [])];
  const few = Math.min(testbed.trials, REMARK_TRIALS);
  const outcomeOf = runTrials([...main, builtinsOnly, ...plansOf(subscribers)], testbed, {
    trialsFor: (plan) => (main.includes(plan) ? testbed.trials : few),
  });

  const run = (list: typeof entries): Contender[] =>
    list.map((entry) => ({ ...entry, outcome: outcomeOf(entry.plan) }));
  const contenders = run(entries);
  const now = currentAmong(contenders, current);
  const ranking = rank(contenders, now);
  const resultOf = (policy: Policy, plan: Plan): PolicyResult =>
    policyResult(testbed, policy, plan, outcomeOf(plan), outcomeOf(eager));
  const rows = contenders.map((contender, index): CompareRow => {
    const { policy, plan } = contender;
    return {
      ...resultOf(policy, plan),
      search: plan.scenario.search.name,
      isCurrent: contender === now,
      isBest: contender === ranking?.best,
      isTied: ranking?.tied.includes(contender) ?? false,
      otherOutcome: miscounted[index] && resultOf(policy, miscounted[index]),
    };
  });
  const context = contextWithoutPairing(scenario, idleWarnings(scenario, ...searched));
  return {
    ...context,
    policies: rows.slice(0, policies.length),
    otherSearches: searched.map((other, index) => ({
      ...(rows[policies.length + index] as CompareRow),
      notes: contextWithoutPairing(other).notes.filter((note) => !context.notes.includes(note)),
    })),
    verdict: ranking ? verdictOf(ranking, now, run(subscribers), current) : null,
    current,
    auto: { ...thresholdCount(scenario), flipPercent: flipPercent(scenario) },
    alike: alikeGroups(contenders.slice(0, policies.length)),
    savingBySource: hasDetail ? savingBySource(scenario, [eager, builtinsOnly, lazy].map(outcomeOf)) : null,
    sessionsPerMonth: settings.sessionsPerMonth,
    ...assumedIn(testbed, describeMargin(rows)),
  };
}

/** How a subscriber's sessions differ, where the client has subscribers. */
function subscriptionOf({ toolset: { client, model } }: Scenario): Options | undefined {
  const cache = lifetimeNames(model).find((name) => name === client.subscriptionCache);
  return cache === undefined ? undefined : { cache, warmPrefix: true };
}

/** Of several rows with the current policy, the user has the client's own search, or else is given the cheapest. */
function currentAmong(contenders: readonly Contender[], current: CurrentPolicy): Contender | undefined {
  const same = contenders.filter(({ policy }) => policy.name === current.policy);
  const shipped = same.filter(({ plan }) => shipsSearch(plan.scenario));
  return least(
    shipped.length > 0 ? shipped : same,
    ({ outcome }) => mean(costsOfSuccess(outcome) ?? []) ?? Number.MAX_VALUE,
  );
}

/** Here each row says for itself whether its search is hypothetical. */
function contextWithoutPairing(scenario: Scenario, idle?: string[]): ResultContext {
  const context = contextOf(scenario, idle);
  return { ...context, notes: context.notes.filter((note) => note !== pairingNote(scenario)) };
}

type Ranked = NonNullable<ReturnType<typeof rank>>;

function named({ best, tied }: Ranked): Ranking {
  return {
    best: best.policy.name,
    search: best.plan.scenario.search.name,
    tied: unique(tied.map(({ policy }) => policy.name)),
  };
}

function verdictOf(
  ranking: Ranked,
  now: Contender | undefined,
  subscribers: readonly Contender[],
  current: CurrentPolicy,
): Verdict {
  const { best } = ranking;
  const [before, after] = [now, best].map((contender) => contender && costsOfSuccess(contender.outcome));
  const onSubscription = rank(subscribers, currentAmong(subscribers, current));
  const { setting = null, edit = null } = settingFor(best.policy, best.plan) ?? {};
  return {
    ...named(ranking),
    setting,
    edit,
    overCurrent: before && after ? pairedSaving(before, after) : null,
    isCurrentNearCliff: now !== undefined && isNearCliff(now.policy, now.plan.scenario),
    onSubscription: onSubscription ? named(onSubscription) : null,
  };
}

/**
 * Splits the whole saving in the proportion that a few sessions give.
 * @param outcomes Under eager, with only the built-ins deferred, and under lazy.
 */
function savingBySource({ toolset }: Scenario, outcomes: readonly Outcome[]): Verdicts['savingBySource'] {
  if (!toolset.model.supportsToolSearch || toolset.tools.every(({ role }) => role === 'mcp')) return null;
  if (!outcomes.every(isFeasible)) return null;
  const usd = (index: number): number => meanOf(at(outcomes, index).samples.usd.subarray(0, REMARK_TRIALS));
  const [rough, whole] = [usd(0) - usd(2), at(outcomes, 0).means.usd - at(outcomes, 2).means.usd];
  // A saving near zero has no proportions, so there the built-ins' part stands as it is.
  const builtinsUsd = (usd(0) - usd(1)) * (Math.abs(whole / rough - 1) < 0.5 ? whole / rough : 1);
  return { builtinsUsd, serversUsd: whole - builtinsUsd };
}
