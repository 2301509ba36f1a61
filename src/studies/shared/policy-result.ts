import { mean } from 'd3-array';
import { at } from '../../base/collections.js';
import type { Observer } from '../../engine/ledger.js';
import { type MetricName, mapMetrics } from '../../engine/metrics.js';
import { marginOf, pairedSaving, type Saving } from '../../engine/statistics.js';
import { isFeasible, joinOutcomes, type Outcome, runTrials } from '../../engine/trials.js';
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
  readonly description: string | null;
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
  /** Waiting per session, against eager. */
  readonly addedSeconds: number | null;
  /** The bill divided by the share of sessions that miss no tool. Null where all of them miss one. */
  readonly usdPerSuccess: number | null;
  /** The share of searches that return the tool that they are for. Null where there are none. */
  readonly recall: number | null;
}

export type FeasibleResult = PolicyFacts & SessionFigures & { readonly infeasible: null };
export type PolicyResult =
  FeasibleResult | (PolicyFacts & { readonly [Name in keyof SessionFigures]: null } & { readonly infeasible: string });

export function isHypothetical({ kind, worksAnywhere }: Policy, { scenario, deferred }: Plan): boolean {
  if (worksAnywhere) return false;
  return !Object.hasOwn(scenario.toolset.client.policySettings, kind) || (deferred && !shipsSearch(scenario));
}

/** What a report needs to know of a policy, so that none has to take its name apart. */
export function identityOfPolicy({ name, kind, description, thresholdPercent }: Policy): PolicyIdentity {
  return { policy: name, kind, description: description ?? null, thresholdPercent: thresholdPercent ?? null };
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
  const usdPerSuccess =
    isFeasible(outcome) && outcome.means.failed < 1 ? outcome.means.usd / (1 - outcome.means.failed) : null;
  const savings = {
    saving: against('usd'),
    tokenSaving: against('contextTokens'),
    addedSeconds: isFeasible(outcome) && isFeasible(eager) ? outcome.means.waitSeconds - eager.means.waitSeconds : null,
    usdPerSuccess,
    recall:
      isFeasible(outcome) && outcome.means.searches > 0 ? 1 - outcome.means.misses / outcome.means.searches : null,
  };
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

/** Runs a study's sessions, in one batch or more, under each policy and under eager to compare them with. */
export function runPolicies<O extends Observer | undefined = undefined>(
  batches: readonly Testbed[],
  policies: readonly Policy[],
  observe?: () => O,
): { policy: Policy; plan: Plan; outcome: Outcome<O>; result: PolicyResult }[] {
  const runs = batches.map((testbed) => {
    const plans = [EAGER, ...policies].map((policy) => planFor(testbed.scenario, policy));
    return { plans, outcomes: plans.map(runTrials(plans, testbed, observe)) };
  });
  const outcomeAt = (index: number): Outcome<O> => joinOutcomes(runs.map(({ outcomes }) => at(outcomes, index)));
  const eager = outcomeAt(0);
  return policies.map((policy, index) => {
    const [plans, outcome] = [runs.map((run) => at(run.plans, index + 1)), outcomeAt(index + 1)];
    const plan = at(plans, 0);
    const openingTokens = Math.round(mean(plans, (own) => own.openingTokens) as number);
    const result = policyResult(at(batches, 0), policy, { ...plan, openingTokens }, outcome, eager);
    const isMixed = plans.some(({ deferred }) => deferred !== plan.deferred);
    return { policy, plan, outcome, result: isMixed ? { ...result, isNearThreshold: true } : result };
  });
}
