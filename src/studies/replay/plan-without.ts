import { sum } from 'd3-array';
import { instructionTokensOf } from '../../clients/sizing.js';
import { toolsOf } from '../../clients/toolset.js';
import type { Plan } from '../../policies/plan.js';

/**
 * A plan as if some tools were not there: they take no room and need no search. Tools keep their ids, so it can play
 * the timeline of the plan that it comes from.
 * @param server Without one, every deferrable tool goes, and the means of searching with them.
 */
export function planWithout(plan: Plan, server?: string): Plan {
  const { toolset, fixed, adjustment } = plan.scenario;
  const { client, encoding, catalog } = toolset;
  const gone = server === undefined ? toolset.tools : toolsOf(toolset, server);
  const upFront = Uint8Array.from(plan.upFront);
  for (const { id } of gone) upFront[id] = 1;
  const frame = server === undefined ? undefined : plan.frames?.get(server);
  const isDeferred = gone.some(({ id }) => !plan.upFront[id]);
  const { system, builtins, names, upFront: upFrontTokens } = plan.opening;
  const owner = catalog.servers.find(({ name }) => name === server);
  const less =
    server === undefined
      ? {
          system: toolset.instructionTokens,
          // All but the core tools go, less any deferrable built-ins that this session is known not to have been sent.
          builtins: Math.max(
            0,
            builtins -
              fixed.coreTokens +
              (plan.deferred ? 0 : Math.min(0, adjustment.deferrableTokens + fixed.deferrableTokens)),
          ),
          names,
          upFront: upFrontTokens,
        }
      : {
          system: (owner && instructionTokensOf(owner, client, encoding)) ?? 0,
          builtins: 0,
          names: Math.min(
            names,
            frame
              ? Number(isDeferred) * frame.listed
              : sum(gone, ({ id, lineTokens }) => (plan.scenario.pinned[id] ? 0 : lineTokens)),
          ),
          upFront:
            sum(gone, ({ id, tokens }) => (plan.upFront[id] ? tokens : 0)) + (frame && !isDeferred ? frame.upFront : 0),
        };
  return {
    ...plan,
    key: `${plan.key} without ${server}`,
    deferred: plan.deferred && server !== undefined,
    upFront,
    opening: {
      ...plan.opening,
      system: system - less.system,
      builtins: builtins - less.builtins,
      names: names - less.names,
      upFront: upFrontTokens - less.upFront,
    },
    openingTokens: plan.openingTokens - less.system - less.builtins - less.names - less.upFront,
    prefixTokens: plan.prefixTokens - less.builtins - less.upFront,
  };
}
