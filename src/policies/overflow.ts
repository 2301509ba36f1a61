import { rollup, sum } from 'd3-array';
import { EAGER } from './eager.js';
import { LAZY } from './lazy.js';
import { buildPlan, type Plan } from './plan.js';
import { NEAR_SHARE, type PolicyFamily } from './policy.js';
import { type Scenario, shareOfWindow } from './scenario.js';

/** Keeps servers up front while they fit in a share of the window, and defers the rest. */
export const OVERFLOW: PolicyFamily = {
  kind: 'overflow',
  at(thresholdPercent) {
    const planAt = (scenario: Scenario, scale = 1): Plan =>
      planWithin(scenario, scale * shareOfWindow(scenario, thresholdPercent));
    return {
      name: `overflow:${thresholdPercent}`,
      kind: 'overflow',
      description: 'sends servers up front until they fill N% of the window',
      thresholdPercent,
      plan: (scenario) => planAt(scenario),
      isNearCliff: (scenario) => planAt(scenario, 1 - NEAR_SHARE).key !== planAt(scenario, 1 + NEAR_SHARE).key,
    };
  },
};

function planWithin(scenario: Scenario, roomTokens: number): Plan {
  const unpinned = scenario.toolset.tools.filter(({ id, role }) => role === 'mcp' && !scenario.pinned[id]);
  const servers = rollup(
    unpinned,
    (tools) => sum(tools, (tool) => tool.tokens),
    ({ server }) => server,
  );
  const kept = new Set<string>();
  let room = roomTokens;
  for (const [server, tokens] of servers) {
    room -= tokens;
    if (room >= 0) kept.add(server);
  }
  if (kept.size === servers.size) return EAGER.plan(scenario);
  if (kept.size === 0) return LAZY.plan(scenario);
  return buildPlan(scenario, {
    keeps: ({ role, server }) => role === 'mcp' && kept.has(server),
  });
}
