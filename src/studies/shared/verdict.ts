import { groups, least, mean } from 'd3-array';
import type { Server } from '../../catalog/catalog.js';
import { pairedSaving } from '../../engine/statistics.js';
import { costsOfSuccess, failsMostly, type Outcome } from '../../engine/trials.js';
import { flipPercent } from '../../policies/auto.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { Plan } from '../../policies/plan.js';
import { parsePolicy, plainnessOf, planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import type { Scenario } from '../../policies/scenario.js';
import { editorOf, requestFor } from '../../vendors/clients.js';
import { serverTools } from '../../vendors/toolset.js';
import type { Edit, Editor } from '../../vendors/vendor.js';
import { standsInForClient } from './context.js';

/** A threshold is near where a change of this share in the tools would flip it. */
const NEAR_SHARE = 0.25;

export interface Contender {
  readonly policy: Policy;
  readonly plan: Plan;
  readonly outcome: Outcome;
}

/** The policy in use now, and how that is known. */
export interface CurrentPolicy {
  readonly policy: string;
  readonly reason: string;
  /** No setting of the policy would change it. */
  readonly forced?: boolean;
}

/** With nothing given and nothing set, it is the client's default. */
export function currentPolicy({ toolset }: Scenario, given: string | undefined): CurrentPolicy {
  const { client, setup, catalog } = toolset;
  if (given !== undefined) return { policy: parsePolicy(given, '--current').name, reason: 'given with --current' };
  const own = standsInForClient(toolset) ? catalog.setup : setup;
  const request = requestFor(catalog, client);
  if (!own && request)
    return request.isDeferring
      ? { policy: LAZY.name, reason: 'your request sets defer_loading' }
      : { policy: EAGER.name, reason: 'your request defers no tool' };
  if (!own) return { policy: client.defaultPolicy, reason: 'it is the default, with nothing set' };
  return { policy: parsePolicy(own.policy, 'setup').name, reason: own.reason, forced: own.forced };
}

export function isNearCliff({ thresholdPercent }: Policy, scenario: Scenario): boolean {
  return (
    thresholdPercent !== undefined && Math.abs(flipPercent(scenario) - thresholdPercent) < NEAR_SHARE * thresholdPercent
  );
}

/**
 * Ranks on the cost of a session that succeeds. The best is the cheapest, unless what the user has ties with it and has
 * no cliff nearby. Undefined where nothing can run and succeed.
 */
export function rank(
  contenders: readonly Contender[],
  current?: Contender,
): { best: Contender; tied: Contender[] } | undefined {
  const priced = contenders.flatMap((contender) => {
    const costs = costsOfSuccess(contender.outcome);
    return costs && !failsMostly(contender.outcome) ? { contender, costs } : [];
  });
  const cheapest = least(priced, ({ costs }) => mean(costs));
  if (!cheapest) return undefined;
  const tied = priced
    .filter(({ costs }) => pairedSaving(costs, cheapest.costs).isTie)
    .map(({ contender }) => contender);
  const isSafe = ({ policy, plan }: Contender): boolean => !isNearCliff(policy, plan.scenario);
  if (current && tied.includes(current) && isSafe(current)) return { best: current, tied };
  const twins = tied.filter(({ outcome }) => outcome === cheapest.contender.outcome);
  const choices = [twins.filter(isSafe), tied.filter(isSafe), twins].find(({ length }) => length > 0) ?? [];
  return { best: least(choices, ({ policy }) => plainnessOf(policy)) as Contender, tied };
}

/** The groups of two or more policies that come to the same plan. */
export function alikeGroups(contenders: readonly Contender[]): string[][] {
  return groups(contenders, ({ plan }) => plan.key)
    .map(([, alike]) => alike.map(({ policy }) => policy.name))
    .filter((names) => names.length > 1);
}

/** How the user changes this setup. Another client's config gets no setting of the one that stands in for it. */
export function editorFor({ toolset }: Scenario): Editor | undefined {
  return standsInForClient(toolset) ? undefined : editorOf(toolset.client);
}

/** What to set to get a policy or, where the client does not ship it, another that comes to the same plan. */
export function settingFor(policy: Policy, plan: Plan): { setting: string; edit: Edit } | undefined {
  const { client, setup, catalog } = plan.scenario.toolset;
  const twin = [EAGER, LAZY].find((plain) => planFor(plan.scenario, plain).key === plan.key);
  const [shipped] = [policy, twin].filter((other) => other && Object.hasOwn(client.policySettings, other.kind));
  const editor = editorFor(plan.scenario);
  if (!shipped || !editor) return undefined;
  const setting = (client.policySettings[shipped.kind] as string).replace('{policy}', shipped.name);
  // Where the setting is one for each server, a pinned server is left as it is.
  const isPinned = ({ name }: Server): boolean =>
    serverTools(plan.scenario.toolset, name).every(({ id }) => plan.scenario.pinned[id]);
  return {
    setting,
    edit: editor.policy(
      setting,
      setup,
      catalog.servers.filter((server) => !isPinned(server) || !plan.deferred),
    ),
  };
}
