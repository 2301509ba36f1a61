import { groups, least } from 'd3-array';
import { pairedSaving } from '../../engine/statistics.js';
import { isFeasible, type Outcome } from '../../engine/trials.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { Plan } from '../../policies/plan.js';
import { plainnessOf, planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';

export interface Contender {
  readonly policy: Policy;
  readonly plan: Plan;
  readonly outcome: Outcome;
}

export interface Ranking {
  /** The one to set: the cheapest, unless the one that the user has ties with it. */
  readonly best: string;
  /** The cheapest and all that tie with it. */
  readonly tied: readonly string[];
}

export function rank(contenders: readonly Contender[], current?: string): Ranking | null {
  const feasible = contenders.flatMap(({ policy, outcome }) => (isFeasible(outcome) ? { policy, outcome } : []));
  const cheapest = least(feasible, ({ outcome }) => outcome.means.usd);
  if (!cheapest) return null;
  const tied = feasible
    .filter(({ outcome }) => pairedSaving(outcome.samples.usd, cheapest.outcome.samples.usd).isTie)
    .map(({ policy }) => policy);
  const twins = feasible.filter(({ outcome }) => outcome === cheapest.outcome).map(({ policy }) => policy);
  const best = tied.find(({ name }) => name === current) ?? (least(twins, plainnessOf) as Policy);
  return { best: best.name, tied: tied.map(({ name }) => name) };
}

/** The groups of two or more policies that come to the same plan. */
export function alikeGroups(contenders: readonly Contender[]): string[][] {
  return groups(contenders, ({ plan }) => plan.key)
    .map(([, alike]) => alike.map(({ policy }) => policy.name))
    .filter((names) => names.length > 1);
}

/** What to paste to get a policy or, where the client does not ship it, another that comes to the same plan. */
export function settingFor(policy: Policy, plan: Plan): string | null {
  const { policySettings } = plan.scenario.toolset.client;
  const twin = [EAGER, LAZY].find((plain) => planFor(plan.scenario, plain).key === plan.key);
  const [shipped] = [policy, twin].filter((other) => other && Object.hasOwn(policySettings, other.kind));
  return shipped ? (policySettings[shipped.kind] as string).replace('{policy}', shipped.name) : null;
}

export function pinSettingFor(server: string, plan: Plan): string {
  return plan.scenario.toolset.client.pinSetting.replace('{server}', () => server);
}
