import { groups, least } from 'd3-array';
import type { Plan } from '../simulation/plan.js';
import { environmentValueOf, type Policy } from '../simulation/policy.js';
import { isFeasible, type Outcome } from '../simulation/trials.js';
import { pairedSaving } from './statistics.js';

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

/** Among equals, a policy that cannot flip as servers come and go is better than one that can. */
const PLAINNESS = { lazy: 1, eager: 2, auto: 3, overflow: 4 };

export function rank(contenders: readonly Contender[], current?: string): Ranking | null {
  const feasible = contenders.flatMap(({ policy, outcome }) => (isFeasible(outcome) ? { policy, outcome } : []));
  const cheapest = least(feasible, ({ outcome }) => outcome.means.usd);
  if (!cheapest) return null;
  const tied = feasible
    .filter(({ outcome }) => pairedSaving(outcome.samples.usd, cheapest.outcome.samples.usd).isTie)
    .map(({ policy }) => policy);
  const twins = feasible.filter(({ outcome }) => outcome === cheapest.outcome).map(({ policy }) => policy);
  const best = tied.find(({ name }) => name === current) ?? (least(twins, ({ kind }) => PLAINNESS[kind]) as Policy);
  return { best: best.name, tied: tied.map(({ name }) => name) };
}

/** The groups of two or more policies that come to the same plan. */
export function alikeGroups(contenders: readonly Contender[]): string[][] {
  return groups(contenders, ({ plan }) => plan.key)
    .map(([, alike]) => alike.map(({ policy }) => policy.name))
    .filter((names) => names.length > 1);
}

/** What to paste to get a policy, or null where the client has no such setting. */
export function settingFor(policy: Policy, plan: Plan): string | null {
  const value = environmentValueOf(policy);
  if (plan.scenario.toolset.client.auto) return value === undefined ? null : `ENABLE_TOOL_SEARCH=${value}`;
  if (!plan.deferred) return '"defer_loading": false on every tool';
  return policy.kind === 'overflow' ? null : '"defer_loading": true on each unpinned tool, with a tool search tool';
}

export function pinSettingFor(server: string, plan: Plan): string {
  return plan.scenario.toolset.client.auto
    ? `"alwaysLoad": true in the config entry of ${server}`
    : `"defer_loading": false on the tools of ${server}`;
}
