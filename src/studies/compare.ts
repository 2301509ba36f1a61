import { plural } from '../base/format.js';
import type { Catalog, Setup } from '../catalog/catalog.js';
import { pairedSaving, type Saving } from '../engine/statistics.js';
import { isFeasible, type Outcome, runTrials } from '../engine/trials.js';
import { flipPercent, type ThresholdCount, thresholdCount } from '../policies/auto.js';
import { EAGER } from '../policies/eager.js';
import { LAZY } from '../policies/lazy.js';
import { buildPlan, type Plan } from '../policies/plan.js';
import { type PolicyChoice, parsePolicies, planFor, policyChoices } from '../policies/policies.js';
import type { Policy } from '../policies/policy.js';
import { buildScenario, type Scenario } from '../policies/scenario.js';
import type { Search } from '../search/search.js';
import { type Options, resolveSettings } from '../settings/settings.js';
import { lifetimeNames } from '../vendors/models.js';
import { assumptionsOf, describeMargin } from './shared/assumptions.js';
import { contextOf, pairingNote, type ResultContext } from './shared/context.js';
import { currentSetup } from './shared/current-setup.js';
import { idleWarnings } from './shared/idle-settings.js';
import { type PolicyResult, policyResult } from './shared/policy-result.js';
import { prepareTestbed, type Testbed } from './shared/testbed.js';
import { alikeGroups, type Contender, type Ranking, rank, settingFor } from './shared/verdict.js';

export interface CompareOptions extends Options {
  readonly policies?: readonly PolicyChoice[];
  /** The policy in use now. A captured catalog brings its own. */
  readonly current?: string;
  /** Also run lazy under each of these. */
  readonly otherSearches?: readonly (string | Search)[];
}

export type CompareRow = PolicyResult & {
  readonly isCurrent: boolean;
  /** Where the estimate's error band straddles this `auto` threshold, the result on the other side of it. */
  readonly otherOutcome?: PolicyResult;
};

export interface Verdict extends Ranking {
  readonly setting: string | null;
  /** What the best policy saves against the current one. */
  readonly overCurrent: Saving | null;
  /** The ranking at a 1-hour cache with a warm prefix, which is how subscribers run. */
  readonly onSubscription: Ranking | null;
}

export interface Comparison extends ResultContext {
  readonly policies: readonly CompareRow[];
  readonly otherSearches: readonly (PolicyResult & {
    readonly search: string;
    readonly notes: readonly string[];
  })[];
  /** Null where no policy is feasible. */
  readonly verdict: Verdict | null;
  readonly current: Setup | null;
  /** `auto:N` defers for N up to `flipPercent`. */
  readonly auto: ThresholdCount & { readonly flipPercent: number };
  readonly alike: readonly (readonly string[])[];
  /** Lazy's dollars saved per session, by what is deferred. */
  readonly savingBySource: { readonly builtinsUsd: number; readonly serversUsd: number } | null;
  readonly sessionsPerMonth: number;
  readonly assumptions: readonly string[];
}

/** The main job: each policy on the same sessions, and a verdict. */
export function compare(catalog: Catalog, options: CompareOptions = {}): Comparison {
  const { policies: given, current: currentName, otherSearches = [], ...rest } = options;
  const settings = resolveSettings(rest, catalog);
  const testbed = prepareTestbed(catalog, settings);
  const { scenario } = testbed;
  const current = currentSetup(scenario, currentName);
  const names = policyChoices(given, rest.threshold !== undefined);
  const policies = parsePolicies(current ? [...names, current.policy] : names, settings.threshold);

  const { client, model } = scenario.toolset;
  const subscriptionCache = lifetimeNames(model).find((name) => name === client.subscriptionCache);
  const subscription = subscriptionCache
    ? buildScenario(catalog, { ...settings, cache: subscriptionCache, warmPrefix: true })
    : scenario;
  const entries = policies.map((policy) => {
    const plan = planFor(scenario, policy);
    return {
      policy,
      plan,
      subscribed: planFor(subscription, policy),
      other: policy.planIfMiscounted?.(scenario),
    };
  });
  const searched = otherSearches.map((search) =>
    planFor(buildScenario(catalog, resolveSettings({ ...settings, search })), LAZY),
  );
  const [eager, lazy] = [planFor(scenario, EAGER), planFor(scenario, LAZY)];
  // Deferring the built-ins alone tells their saving from the servers'.
  const builtinsOnly = buildPlan(scenario, { key: 'built-ins only', keeps: ({ role }) => role === 'mcp' });
  const plans = [
    eager,
    lazy,
    builtinsOnly,
    ...searched,
    ...entries.flatMap(({ plan, subscribed, other }) => [plan, subscribed, other ?? plan]),
  ];
  const outcomeOf = runTrials(plans, testbed);

  const resultOf = (policy: Policy, plan: Plan): PolicyResult =>
    policyResult(testbed, policy, plan, outcomeOf(plan), outcomeOf(eager));
  const contenders = entries.map(({ policy, plan }) => ({ policy, plan, outcome: outcomeOf(plan) }));
  const subscribers = entries.map(({ policy, subscribed }) => ({
    policy,
    plan: subscribed,
    outcome: outcomeOf(subscribed),
  }));
  const context = contextWithoutPairing(scenario, idleWarnings(scenario, ...searched.map((plan) => plan.scenario)));
  const rows = entries.map(({ policy, plan, other }) => ({
    ...resultOf(policy, plan),
    isCurrent: policy.name === current?.policy,
    otherOutcome: other && resultOf(policy, other),
  }));
  return {
    ...context,
    policies: rows,
    otherSearches: searched.map((plan) => ({
      search: plan.scenario.search.name,
      ...resultOf(LAZY, plan),
      notes: contextWithoutPairing(plan.scenario).notes.filter((note) => !context.notes.includes(note)),
    })),
    verdict: verdictOf(contenders, subscriptionCache ? subscribers : [], current?.policy),
    current: current ?? null,
    auto: { ...thresholdCount(scenario), flipPercent: flipPercent(scenario) },
    alike: alikeGroups(contenders),
    savingBySource: savingBySource(testbed, outcomeOf(eager), outcomeOf(builtinsOnly), outcomeOf(lazy)),
    sessionsPerMonth: settings.sessionsPerMonth,
    assumptions: [
      ...assumptionsOf(testbed),
      ...describeMargin(rows),
      `${plural(settings.sessionsPerMonth, 'session')} a month`,
    ],
  };
}

/** Here each row says for itself whether its search is hypothetical. */
function contextWithoutPairing(scenario: Scenario, idle?: string[]): ResultContext {
  const context = contextOf(scenario, idle);
  return { ...context, notes: context.notes.filter((note) => note !== pairingNote(scenario)) };
}

function verdictOf(
  contenders: readonly Contender[],
  subscribers: readonly Contender[],
  current?: string,
): Verdict | null {
  const ranking = rank(contenders, current);
  const [best, now] = [ranking?.best, current].map((name) => contenders.find(({ policy }) => policy.name === name));
  if (!ranking || !best) return null;
  return {
    ...ranking,
    setting: settingFor(best.policy, best.plan),
    overCurrent:
      now && isFeasible(now.outcome) && isFeasible(best.outcome)
        ? pairedSaving(now.outcome.samples.usd, best.outcome.samples.usd)
        : null,
    onSubscription: rank(subscribers, current),
  };
}

function savingBySource(
  { scenario }: Testbed,
  eager: Outcome,
  builtinsOnly: Outcome,
  lazy: Outcome,
): Comparison['savingBySource'] {
  const { tools, model } = scenario.toolset;
  if (!model.supportsToolSearch || tools.every(({ role }) => role === 'mcp')) return null;
  if (!isFeasible(eager) || !isFeasible(builtinsOnly) || !isFeasible(lazy)) return null;
  return { builtinsUsd: eager.means.usd - builtinsOnly.means.usd, serversUsd: builtinsOnly.means.usd - lazy.means.usd };
}
