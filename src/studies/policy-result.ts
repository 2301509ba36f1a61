import type { Plan } from '../simulation/plan.js';
import type { Policy } from '../simulation/policy.js';
import { isFeasible, type Outcome } from '../simulation/trials.js';
import { pairedSaving, type Saving } from './statistics.js';
import type { Study } from './study.js';

/** Means over the trials. */
export interface SessionFigures {
  readonly peakContextTokens: number;
  readonly peakWindowPercent: number;
  /** Every request's whole context, cached or not. */
  readonly sessionInputTokens: number;
  readonly usdPerSession: number;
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
  /** No recorded client has this policy. */
  readonly hypothetical: boolean;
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
  usdPerMonth: null,
  requests: null,
  extraRoundTrips: null,
  unfoundNeeds: null,
  compactions: null,
  loadedTokens: null,
};

export function isHypothetical(policy: Policy, { scenario }: Plan): boolean {
  return policy.kind === 'overflow' || (policy.kind === 'auto' && !scenario.toolset.client.auto);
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
    usdPerMonth: means.usd * settings.sessionsPerMonth,
    requests: means.requests,
    extraRoundTrips: means.searches,
    unfoundNeeds: means.unfound,
    compactions: means.compactions,
    loadedTokens: means.loadedTokens,
    ...savings,
  };
}
