import type { Observer } from '../../engine/ledger.js';
import { type MetricName, mapMetrics } from '../../engine/metrics.js';
import { marginOf, pairedSaving, type Saving } from '../../engine/statistics.js';
import { isFeasible, type Outcome, runTrials } from '../../engine/trials.js';
import { EAGER } from '../../policies/eager.js';
import type { Plan } from '../../policies/plan.js';
import { planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { shipsSearch } from '../../policies/scenario.js';
import type { Testbed } from './testbed.js';

/** Means over the trials. */
export type SessionFigures = Readonly<Record<MetricName, number>> & {
  /** Half of the 95% interval of `usdPerSession`. One trial gives none. */
  readonly usdPerSessionMargin: number | null;
};

export interface PolicyIdentity {
  readonly policy: string;
  readonly kind: string;
  readonly thresholdPercent: number | null;
}

interface PolicyFacts extends PolicyIdentity {
  readonly deferred: boolean;
  /** The client does not ship this policy, or the search that it uses. */
  readonly hypothetical: boolean;
  /** The token estimate's error band straddles this `auto`'s threshold. */
  readonly isNearThreshold: boolean;
  readonly firstRequestTokens: number;
  /** In dollars, against eager. Null where either is infeasible. */
  readonly saving: Saving | null;
  readonly tokenSaving: Saving | null;
}

export type FeasibleResult = PolicyFacts & SessionFigures & { readonly infeasible: null };
export type PolicyResult =
  FeasibleResult | (PolicyFacts & { readonly [Name in keyof SessionFigures]: null } & { readonly infeasible: string });

export function isHypothetical({ kind }: Policy, { scenario, deferred }: Plan): boolean {
  return !Object.hasOwn(scenario.toolset.client.policySettings, kind) || (deferred && !shipsSearch(scenario));
}

/** What a report needs to know of a policy, so that none has to take its name apart. */
export function identityOfPolicy({ name, kind, thresholdPercent }: Policy): PolicyIdentity {
  return { policy: name, kind, thresholdPercent: thresholdPercent ?? null };
}

export function policyResult(
  testbed: Testbed,
  policy: Policy,
  plan: Plan,
  outcome: Outcome<unknown>,
  eager: Outcome<unknown>,
): PolicyResult {
  const { settings } = testbed;
  const against = (name: 'usd' | 'contextTokens'): Saving | null =>
    isFeasible(outcome) && isFeasible(eager) ? pairedSaving(eager.samples[name], outcome.samples[name]) : null;
  const facts = {
    ...identityOfPolicy(policy),
    deferred: plan.deferred,
    hypothetical: isHypothetical(policy, plan),
    isNearThreshold: policy.planIfMiscounted?.(plan.scenario) !== undefined,
    firstRequestTokens: plan.openingTokens + (settings.script?.turns[0]?.promptTokens ?? settings.promptTokens),
  };
  const savings = { saving: against('usd'), tokenSaving: against('contextTokens') };
  if (!isFeasible(outcome))
    return {
      ...facts,
      infeasible: outcome.infeasible,
      ...mapMetrics(() => null),
      usdPerSessionMargin: null,
      ...savings,
    };
  const context = { windowTokens: plan.scenario.windowTokens, sessionsPerMonth: settings.sessionsPerMonth };
  return {
    ...facts,
    infeasible: null,
    ...mapMetrics(({ total, scale }) => scale?.(outcome.means[total], context) ?? outcome.means[total]),
    usdPerSessionMargin: marginOf(outcome.samples.usd),
    ...savings,
  };
}

/** Runs a study's sessions under each policy, and under eager to compare them with. */
export function runPolicies<O extends Observer | undefined = undefined>(
  testbed: Testbed,
  policies: readonly Policy[],
  observe?: () => O,
): { plan: Plan; outcome: Outcome<O>; result: PolicyResult }[] {
  const eager = planFor(testbed.scenario, EAGER);
  const entries = policies.map((policy) => ({ policy, plan: planFor(testbed.scenario, policy) }));
  const outcomeOf = runTrials([eager, ...entries.map(({ plan }) => plan)], testbed, observe);
  return entries.map(({ policy, plan }) => {
    const outcome = outcomeOf(plan);
    return { plan, outcome, result: policyResult(testbed, policy, plan, outcome, outcomeOf(eager)) };
  });
}
