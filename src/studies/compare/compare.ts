import { least, mean } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { atEachSize } from '../../catalog/assumed-servers.js';
import type { Catalog } from '../../catalog/catalog.js';
import { clientOf } from '../../clients/clients.js';
import type { Edit } from '../../clients/editor.js';
import { pairedSaving, type Saving } from '../../engine/statistics.js';
import { isFeasible, type Outcome, runTrials } from '../../engine/trials.js';
import { flipPercent, type ThresholdCount, thresholdCount } from '../../policies/auto.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { buildPlan, type Plan } from '../../policies/plan.js';
import { type PolicyChoice, parsePolicies, planFor, policyChoices } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario, type Scenario, shipsSearch } from '../../policies/scenario.js';
import { lifetimeNames } from '../../providers/providers.js';
import type { Search } from '../../search/search.js';
import { type Options, parseOptions, type Settings } from '../../settings/settings.js';
import { type Assumed, assumedIn, describeMargin } from '../shared/assumptions.js';
import {
  type Bounds,
  boundsOf,
  contextOf,
  pairingNote,
  type ResultContext,
  withKnownPrices,
} from '../shared/context.js';
import { dependsOnQueries, type Flip, guessesFor, vagueOptions } from '../shared/guesses.js';
import { idleWarnings } from '../shared/idle-settings.js';
import { type PolicyResult, policyResult } from '../shared/policy-result.js';
import { type CurrentPolicy, type Question, resolveQuestion, type StudyOptions } from '../shared/question.js';
import { type Contender, costsOf, type Ranked, rank } from '../shared/ranking.js';
import { prepareTestbed } from '../shared/testbed.js';
import { alikeGroups, settingFor } from '../shared/verdict.js';
import { type Sensitivity, sensitivityOf } from './sensitivity.js';

export interface CompareOptions extends StudyOptions {
  /** Also swing each assumption. */
  readonly sensitivity?: boolean;
  readonly policies?: readonly PolicyChoice[];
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
  /** What the best policy saves against the current one. */
  readonly overCurrent: Saving | null;
  /** A small change in the tools would flip the current policy. */
  readonly isCurrentNearCliff: boolean;
  /** Where the way that a model searches here has little evidence behind it, a sentence that says so. */
  readonly restsOn: string | null;
  /** Each other plausible assumption under which another row wins. */
  readonly flips: readonly Flip[];
  /** The ranking with the longer cache that subscribers get. Null where that does not apply. */
  readonly onSubscription: Ranking | null;
}

/** A comparison at one size of any unknown servers. */
export interface Verdicts extends ResultContext, Assumed {
  readonly policies: readonly CompareRow[];
  readonly otherSearches: readonly (CompareRow & { readonly notes: readonly string[] })[];
  /** Null where no policy is feasible. */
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
  const { sensitivity, policies: chosen, otherSearches = [], ...options } = given;
  const question = resolveQuestion(catalog, options);
  const { settings, current } = question;
  const choices =
    settings.unpriced && !chosen
      ? [current.policy]
      : policyChoices(chosen, options.threshold !== undefined, clientOf(settings.client));
  const isKnown = options.current !== undefined || catalog.setup !== undefined;
  const policies = parsePolicies(isKnown ? [...choices, current.policy] : choices, settings.threshold);
  const searches = [settings.search, ...otherSearches.map((search) => parseOptions({ search }).search)];
  const { typical, ends } = atEachSize(
    (assumedSize) => compareOnce(catalog, { ...question, settings: { ...settings, assumedSize } }, policies, searches),
    () => catalog.missing.length > 0,
  );
  const search = searches[1 + typical.otherSearches.findIndex(({ isBest }) => isBest)];
  return withKnownPrices({
    ...typical,
    range: ends.length > 0 ? rangeOf(at(ends, 0), typical, at(ends, 1)) : null,
    sensitivity: sensitivity ? sensitivityOf(catalog, { ...settings, search }) : null,
  });
}

export function rowsOf({ policies, otherSearches }: Verdicts): CompareRow[] {
  return [...policies, ...otherSearches];
}

function rangeOf(low: Verdicts, typical: Verdicts, high: Verdicts): UnknownRange {
  const best = rowsOf(typical).findIndex(({ isBest }) => isBest);
  const now = rowsOf(typical).findIndex(({ isCurrent }) => isCurrent);
  const savedAt = (end: Verdicts): number | null => {
    const [was, is] = [now, best].map((row) => rowsOf(end)[row]?.usdPerMonth);
    return typeof was === 'number' && typeof is === 'number' ? was - is : null;
  };
  return {
    usdPerMonth: rowsOf(typical).map((_, row) =>
      boundsOf([low, typical, high].map((end) => rowsOf(end)[row]?.usdPerMonth ?? null)),
    ),
    savedUsdPerMonth: boundsOf([low, typical, high].map(savedAt)),
    best: { low: low.verdict?.best ?? null, high: high.verdict?.best ?? null },
    holds: [low, high].every((end) => rowsOf(end)[best]?.isTied),
  };
}

/** A row before its sessions are run. */
interface Entry extends Pick<Contender, 'policy' | 'plan'> {
  readonly vaguePlan: Plan | undefined;
}

function compareOnce(
  catalog: Catalog,
  { settings, current }: Question,
  policies: readonly Policy[],
  searches: readonly Settings['search'][],
): Verdicts {
  const testbed = prepareTestbed(catalog, settings);
  const { scenario } = testbed;
  // At the ends of an unknown server's range, only the rows and their ranking are wanted.
  const hasDetail = settings.assumedSize === 'typical';
  const entriesWith = (change: Options): Entry[] =>
    searches.flatMap((search, index) => {
      const own = buildScenario(catalog, { ...settings, ...change, search });
      const vague = buildScenario(catalog, { ...own.settings, ...vagueOptions(own.settings) });
      return (index === 0 ? policies : [LAZY]).map((policy) => {
        const plan = planFor(own, policy);
        return {
          policy,
          plan,
          vaguePlan: searches.length > 1 && dependsOnQueries(plan) ? planFor(vague, policy) : undefined,
        };
      });
    });
  const entries = entriesWith({});
  const searched = entries.slice(policies.length).map(({ plan }) => plan.scenario);
  const own = at(entries, 0).plan.scenario;
  // Where only one plan can run, no guess can make another win.
  const hasRivals = unique(entries.flatMap(({ plan }) => (plan.infeasible ? [] : plan.key))).length > 1;
  const guesses =
    hasDetail && hasRivals
      ? guessesFor(
          own,
          entries.map(({ plan }) => plan),
        )
      : [];
  // Vague queries change only the rows that search in words, so the other rows keep their sessions.
  const guessed = guesses.map(({ setting, value }) =>
    entriesWith({ [setting]: value }).map((entry, row) =>
      setting === 'noise' && !dependsOnQueries(entry.plan) ? at(entries, row) : entry,
    ),
  );
  const subscribed = hasDetail ? subscriptionOf(scenario) : undefined;
  const subscribers = subscribed ? entriesWith(subscribed) : [];
  const miscounted = entries.map(({ policy, plan }) => policy.planIfMiscounted?.(plan.scenario));
  const [eager, lazy] = [planFor(own, EAGER), planFor(own, LAZY)];
  // Deferring the built-ins alone tells their saving from the servers'.
  const builtinsOnly = hasDetail ? buildPlan(own, { keeps: ({ role }) => role === 'mcp' }) : eager;
  const plans = [entries, subscribers, ...guessed].flat().flatMap(({ plan, vaguePlan }) => [plan, vaguePlan]);
  const outcomeOf = runTrials(
    [eager, lazy, builtinsOnly, ...plans, ...miscounted].filter((plan) => plan !== undefined),
    testbed,
  );
  const run = (list: readonly Entry[]): Contender[] =>
    list.map(({ policy, plan, vaguePlan }) => ({
      policy,
      plan,
      outcome: outcomeOf(plan),
      ifVague: vaguePlan && outcomeOf(vaguePlan),
    }));

  const contenders = run(entries);
  const now = currentAmong(contenders, current);
  const ranking = rank(contenders, now);
  const flips = guesses.flatMap((guess, index): Flip[] => {
    const others = run(at(guessed, index));
    const winner = rank(others, currentAmong(others, current))?.best;
    const usual = ranking && others[contenders.indexOf(ranking.best)];
    if (!winner || winner.outcome === usual?.outcome) return [];
    return [{ ...guess, best: winner.policy.name, search: winner.plan.scenario.search.name }];
  });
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
  const otherContexts = searched.map((other) => contextWithoutPairing(other));
  const context = contextWithoutPairing(scenario, idleWarnings(scenario, ...searched));
  return {
    ...context,
    provenance: unique([context, ...otherContexts].flatMap(({ provenance }) => provenance)),
    policies: rows.slice(0, policies.length),
    otherSearches: otherContexts.map((other, index) => ({
      ...(rows[policies.length + index] as CompareRow),
      notes: other.notes.filter((note) => !context.notes.includes(note)),
    })),
    verdict: ranking
      ? {
          ...verdictOf(ranking, contenders, now, run(subscribers), current),
          flips,
          restsOn: scenario.search.note ?? null,
        }
      : null,
    current,
    auto: { ...thresholdCount(scenario), flipPercent: flipPercent(scenario) },
    alike: alikeGroups(contenders.slice(0, policies.length)),
    savingBySource: hasDetail ? savingBySource(scenario, [eager, builtinsOnly, lazy].map(outcomeOf)) : null,
    sessionsPerMonth: settings.sessionsPerMonth,
    ...assumedIn(testbed, describeMargin(rows)),
  };
}

/** How a subscriber's sessions differ, where the client has subscribers. */
function subscriptionOf({ toolset: { client, model }, settings }: Scenario): Options | undefined {
  const cache = lifetimeNames(model).find((name) => name === client.subscriptionCache);
  return cache === undefined || cache === settings.cache ? undefined : { cache };
}

/** Of several rows with the current policy, the user has the client's own search, or else is given the cheapest. */
function currentAmong(contenders: readonly Contender[], current: CurrentPolicy): Contender | undefined {
  const same = contenders.filter(({ policy }) => policy.name === current.policy);
  const shipped = same.filter(({ plan }) => shipsSearch(plan.scenario));
  return least(shipped.length > 0 ? shipped : same, ({ outcome }) => mean(costsOf(outcome) ?? []) ?? Number.MAX_VALUE);
}

/** Here each row says for itself whether its search is hypothetical. */
function contextWithoutPairing(scenario: Scenario, idle?: string[]): ResultContext {
  const context = contextOf(scenario, idle);
  return {
    ...context,
    notes: context.notes.filter((note) => note !== pairingNote(scenario) && note !== scenario.search.note),
  };
}

function named({ best, tied }: Ranked, rows: readonly Contender[]): Ranking {
  return {
    best: best.policy.name,
    search: best.plan.scenario.search.name,
    tied: unique(rows.filter((row) => tied.includes(row)).map(({ policy }) => policy.name)),
  };
}

function verdictOf(
  ranking: Ranked,
  rows: readonly Contender[],
  now: Contender | undefined,
  subscribers: readonly Contender[],
  current: CurrentPolicy,
): Omit<Verdict, 'flips' | 'restsOn'> {
  const { best } = ranking;
  const [before, after] = [now, best].map((contender) => contender && costsOf(contender.outcome));
  const onSubscription = rank(subscribers, currentAmong(subscribers, current));
  const { setting = null, edit = null } = settingFor(best.policy, best.plan) ?? {};
  return {
    ...named(ranking, rows),
    setting,
    edit,
    overCurrent: before && after ? pairedSaving(before, after) : null,
    isCurrentNearCliff: now?.policy.isNearCliff?.(now.plan.scenario) ?? false,
    onSubscription: onSubscription ? named(onSubscription, subscribers) : null,
  };
}

/** @param outcomes Under eager, with only the built-ins deferred, and under lazy. */
function savingBySource({ toolset }: Scenario, outcomes: readonly Outcome[]): Verdicts['savingBySource'] {
  if (!toolset.model.supportsToolSearch || toolset.tools.every(({ role }) => role === 'mcp')) return null;
  if (!outcomes.every(isFeasible)) return null;
  const usd = (index: number): number => at(outcomes, index).means.usd;
  return { builtinsUsd: usd(0) - usd(1), serversUsd: usd(1) - usd(2) };
}
