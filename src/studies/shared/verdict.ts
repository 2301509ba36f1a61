import { groups } from 'd3-array';
import type { Server } from '../../catalog/catalog.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { Plan } from '../../policies/plan.js';
import { parsePolicy, planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import type { Scenario } from '../../policies/scenario.js';
import { editorOf, requestFor } from '../../vendors/clients.js';
import { serverTools } from '../../vendors/toolset.js';
import type { Edit, Editor } from '../../vendors/vendor.js';
import { standsInForClient } from './context.js';
import type { Contender } from './ranking.js';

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
    edit: editor.policy({
      setting,
      setup,
      servers: catalog.servers.filter((server) => !isPinned(server) || !plan.deferred),
      deferral: plan.deferred
        ? {
            search: plan.scenario.search.name,
            limit: plan.scenario.settings.limit,
            pinned: serverTools(plan.scenario.toolset).filter(({ id }) => plan.upFront[id]),
          }
        : undefined,
    }),
  };
}
