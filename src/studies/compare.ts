import { plural } from '../base/format.js';
import type { Catalog, Setup } from '../catalog/catalog.js';
import type { SearchKind } from '../providers/clients.js';
import { autoPlan, builtinsOnlyPlan, type Plan, planFor } from '../simulation/plan.js';
import { EAGER, LAZY, type Policy, parsePolicies, policyNames } from '../simulation/policy.js';
import { buildScenario, type Scenario } from '../simulation/scenario.js';
import { flipPercent, straddles, type ThresholdCount, thresholdCount } from '../simulation/threshold.js';
import { isFeasible, type Outcome, runTrials } from '../simulation/trials.js';
import { assumptionsOf, contextOf, pairingNote, type ResultContext } from './context.js';
import { currentSetup } from './current-setup.js';
import { idleWarnings } from './idle-settings.js';
import { describeMargin, type PolicyResult, policyResult } from './policy-result.js';
import { type Options, resolveSettings } from './settings.js';
import { pairedSaving, type Saving } from './statistics.js';
import { prepareStudy, type Study } from './study.js';
import { alikeGroups, type Contender, type Ranking, rank, settingFor } from './verdict.js';

export interface CompareOptions extends Options {
  readonly policies?: readonly string[];
  /** The policy in use now. A captured catalog brings its own. */
  readonly current?: string;
  /** Also run lazy under each of these. */
  readonly otherSearches?: readonly SearchKind[];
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
    readonly search: SearchKind;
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
  const study = prepareStudy(catalog, settings);
  const { scenario } = study;
  const current = currentSetup(scenario, currentName);
  const names = policyNames(given, rest.threshold !== undefined);
  const policies = parsePolicies(current ? [...names, current.policy] : names, settings.threshold);

  const subscription = buildScenario(catalog, { ...settings, cache: '1h', warmPrefix: true });
  const entries = policies.map((policy) => {
    const plan = planFor(scenario, policy);
    return {
      policy,
      plan,
      subscribed: planFor(subscription, policy),
      other: straddles(scenario, policy) ? autoPlan(scenario, !plan.deferred) : undefined,
    };
  });
  const searched = otherSearches.map((search) =>
    planFor(buildScenario(catalog, resolveSettings({ ...settings, search })), LAZY),
  );
  const [eager, lazy, builtinsOnly] = [planFor(scenario, EAGER), planFor(scenario, LAZY), builtinsOnlyPlan(scenario)];
  const plans = [
    eager,
    lazy,
    builtinsOnly,
    ...searched,
    ...entries.flatMap(({ plan, subscribed, other }) => [plan, subscribed, other ?? plan]),
  ];
  const outcomeOf = runTrials(plans, study);

  const resultOf = (policy: Policy, plan: Plan): PolicyResult =>
    policyResult(study, policy, plan, outcomeOf(plan), outcomeOf(eager));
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
      search: plan.scenario.search,
      ...resultOf(LAZY, plan),
      notes: contextWithoutPairing(plan.scenario).notes.filter((note) => !context.notes.includes(note)),
    })),
    verdict: verdictOf(contenders, subscribers, current?.policy),
    current: current ?? null,
    auto: { ...thresholdCount(scenario), flipPercent: flipPercent(scenario) },
    alike: alikeGroups(contenders),
    savingBySource: savingBySource(study, outcomeOf(eager), outcomeOf(builtinsOnly), outcomeOf(lazy)),
    sessionsPerMonth: settings.sessionsPerMonth,
    assumptions: [
      ...assumptionsOf(study),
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
  { scenario }: Study,
  eager: Outcome,
  builtinsOnly: Outcome,
  lazy: Outcome,
): Comparison['savingBySource'] {
  const { tools, model } = scenario.toolset;
  if (!model.supportsToolSearch || tools.every(({ role }) => role === 'mcp')) return null;
  if (!isFeasible(eager) || !isFeasible(builtinsOnly) || !isFeasible(lazy)) return null;
  return { builtinsUsd: eager.means.usd - builtinsOnly.means.usd, serversUsd: builtinsOnly.means.usd - lazy.means.usd };
}
