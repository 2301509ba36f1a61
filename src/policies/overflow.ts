import { rollup, sum } from 'd3-array';
import { EAGER } from './eager.js';
import { LAZY } from './lazy.js';
import { buildPlan, type Plan } from './plan.js';
import type { Policy } from './policy.js';
import { type Scenario, shareOfWindow } from './scenario.js';

export const OVERFLOW = 'overflow';

/** Keeps servers up front while they fit in a share of the window, and defers the rest. */
export function overflow(thresholdPercent: number): Policy {
  return {
    name: `${OVERFLOW}:${thresholdPercent}`,
    kind: OVERFLOW,
    thresholdPercent,
    plan: (scenario) => planWithin(scenario, shareOfWindow(scenario, thresholdPercent)),
  };
}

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
    key: `overflow after ${kept.size}`,
    keeps: ({ role, server }) => role === 'mcp' && kept.has(server),
  });
}
