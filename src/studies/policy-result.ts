import { max } from 'd3-array';
import { formatPercent } from '../base/format.js';
import type { Observer } from '../simulation/ledger.js';
import { type Plan, planFor } from '../simulation/plan.js';
import { EAGER, type Policy } from '../simulation/policy.js';
import { shipsSearch } from '../simulation/scenario.js';
import { straddles } from '../simulation/threshold.js';
import { isFeasible, type Outcome, runTrials } from '../simulation/trials.js';
import { marginOf, pairedSaving, type Saving } from './statistics.js';
import type { Study } from './study.js';

/** Means over the trials. */
export interface SessionFigures {
  readonly peakContextTokens: number;
  readonly peakWindowPercent: number;
  /** Every request's whole context, cached or not. */
  readonly sessionInputTokens: number;
  readonly usdPerSession: number;
  /** Half of its 95% interval. One trial gives none. */
  readonly usdPerSessionMargin: number | null;
  readonly usdPerMonth: number;
  readonly requests: number;
  /** Searches: each is one more pass over the whole context. */
  readonly extraRoundTrips: number;
  readonly unfoundNeeds: number;
  readonly compactions: number;
  readonly loadedTokens: number;
}

interface PolicyFacts {
  readonly policy: string;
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

const UNKNOWN = {
  peakContextTokens: null,
  peakWindowPercent: null,
  sessionInputTokens: null,
  usdPerSession: null,
  usdPerSessionMargin: null,
  usdPerMonth: null,
  requests: null,
  extraRoundTrips: null,
  unfoundNeeds: null,
  compactions: null,
  loadedTokens: null,
};

export function isHypothetical({ kind }: Policy, { scenario, deferred }: Plan): boolean {
  return (
    kind === 'overflow' || (kind === 'auto' && !scenario.toolset.client.auto) || (deferred && !shipsSearch(scenario))
  );
}

export function policyResult(
  study: Study,
  policy: Policy,
  plan: Plan,
  outcome: Outcome<unknown>,
  eager: Outcome<unknown>,
): PolicyResult {
  const { settings } = study;
  const against = (name: 'usd' | 'contextTokens'): Saving | null =>
    isFeasible(outcome) && isFeasible(eager) ? pairedSaving(eager.samples[name], outcome.samples[name]) : null;
  const facts = {
    policy: policy.name,
    deferred: plan.deferred,
    hypothetical: isHypothetical(policy, plan),
    isNearThreshold: straddles(plan.scenario, policy),
    firstRequestTokens: plan.openingTokens + (settings.script?.turns[0]?.promptTokens ?? settings.promptTokens),
  };
  const savings = { saving: against('usd'), tokenSaving: against('contextTokens') };
  if (!isFeasible(outcome)) return { ...facts, infeasible: outcome.infeasible, ...UNKNOWN, ...savings };
  const { means } = outcome;
  return {
    ...facts,
    infeasible: null,
    peakContextTokens: means.peakTokens,
    peakWindowPercent: (100 * means.peakTokens) / plan.scenario.windowTokens,
    sessionInputTokens: means.contextTokens,
    usdPerSession: means.usd,
    usdPerSessionMargin: marginOf(outcome.samples.usd),
    usdPerMonth: means.usd * settings.sessionsPerMonth,
    requests: means.requests,
    extraRoundTrips: means.searches,
    unfoundNeeds: means.unfound,
    compactions: means.compactions,
    loadedTokens: means.loadedTokens,
    ...savings,
  };
}

/** Runs a study's sessions under each policy, and under eager to compare them with. */
export function runPolicies<O extends Observer | undefined = undefined>(
  study: Study,
  policies: readonly Policy[],
  observe?: () => O,
): { plan: Plan; outcome: Outcome<O>; result: PolicyResult }[] {
  const eager = planFor(study.scenario, EAGER);
  const entries = policies.map((policy) => ({ policy, plan: planFor(study.scenario, policy) }));
  const outcomeOf = runTrials([eager, ...entries.map(({ plan }) => plan)], study, observe);
  return entries.map(({ policy, plan }) => {
    const outcome = outcomeOf(plan);
    return { plan, outcome, result: policyResult(study, policy, plan, outcome, outcomeOf(eager)) };
  });
}

/** The widest 95% margin on these costs, as a phrase for the assumptions. */
export function describeMargin(results: readonly PolicyResult[]): string[] {
  const share = max(results, (result) => (result.usdPerSessionMargin ?? 0) / (result.usdPerSession || 1)) ?? 0;
  return share >= 0.005 ? [`costs sampled to within ±${formatPercent(100 * share, 0)}`] : [];
}
