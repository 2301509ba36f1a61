import { groups } from 'd3-array';
import type { Server } from '../../catalog/catalog.js';
import { editorOf } from '../../clients/clients.js';
import type { Edit, Editor } from '../../clients/editor.js';
import { serverTools } from '../../clients/toolset.js';
import type { Plan } from '../../policies/plan.js';
import type { Policy } from '../../policies/policy.js';
import type { Scenario } from '../../policies/scenario.js';
import type { Contender } from './ranking.js';
import { canBeSet, shippedTwinOf } from './ranking.js';

/** The groups of two or more policies that come to the same plan. */
export function alikeGroups(contenders: readonly Contender[]): string[][] {
  return groups(contenders, ({ plan }) => plan.key)
    .map(([, alike]) => alike.map(({ policy }) => policy.name))
    .filter((names) => names.length > 1);
}

/** How the user changes this setup. There is no way to say for a client that is not modelled. */
export function editorFor({ toolset, settings }: Scenario): Editor | undefined {
  return settings.unpriced ? undefined : editorOf(toolset.client);
}

/** What to set to get a policy or, where the client does not ship it, another that comes to the same plan. */
export function settingFor(policy: Policy, plan: Plan): { setting: string; edit: Edit } | undefined {
  const { client, setup, catalog } = plan.scenario.toolset;
  const shipped = canBeSet({ policy, plan }) && shippedTwinOf(policy, plan);
  const editor = editorFor(plan.scenario);
  if (!shipped || !editor?.policy) return undefined;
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
