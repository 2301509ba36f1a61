import { rollup, sum } from 'd3-array';
import { formatCount } from '../base/format.js';
import type { SizedTool } from '../providers/toolset.js';
import type { Policy } from './policy.js';
import type { Scenario } from './scenario.js';
import { thresholdCount, thresholdTokens } from './threshold.js';

/** The API takes no more deferred tools than this. */
const MOST_DEFERRED_TOOLS = 10_000;

/** The context of a request, by where its tokens come from. */
export interface Components {
  /** The tool preamble, the client's own text, server instructions and the user's overhead. */
  readonly system: number;
  readonly builtins: number;
  readonly names: number;
  readonly upFront: number;
  readonly loaded: number;
  readonly conversation: number;
}

export const COMPONENTS = ['system', 'builtins', 'names', 'upFront', 'loaded', 'conversation'] as const;

/** What a policy comes to in a scenario: which tools are up front, and the opening context. */
export interface Plan {
  readonly scenario: Scenario;
  readonly deferred: boolean;
  /** By tool id: 1 where the definition is in every request. */
  readonly upFront: Uint8Array;
  readonly opening: Components;
  readonly openingTokens: number;
  /** The tools and the system text, which come before every message. */
  readonly prefixTokens: number;
  /** Plans of one scenario that have the same key give the same sessions. */
  readonly key: string;
  /** Why no session can run. */
  readonly infeasible?: string;
}

export function planFor(scenario: Scenario, policy: Policy): Plan {
  const { kind, percent } = policy;
  if (!scenario.toolset.model.supportsToolSearch || kind === 'eager' || (kind === 'auto' && percent === 100))
    return eagerPlan(scenario);
  if (kind === 'overflow') return overflowPlan(scenario, percent);
  return autoPlan(scenario, kind === 'lazy' || thresholdCount(scenario).tokens >= thresholdTokens(scenario, percent));
}

function eagerPlan(scenario: Scenario): Plan {
  return buildPlan(scenario, 'eager', () => true, false);
}

/** `auto` is all or nothing. Under its threshold, a client that lists names sends them as well as every definition. */
export function autoPlan(scenario: Scenario, defers: boolean): Plan {
  if (defers) return buildPlan(scenario, 'lazy', () => false, false);
  return scenario.toolset.client.listsNames
    ? buildPlan(scenario, 'under threshold', () => true, true)
    : eagerPlan(scenario);
}

/** Defers the built-ins alone, to tell their saving from the servers'. */
export function builtinsOnlyPlan(scenario: Scenario): Plan {
  return buildPlan(scenario, 'built-ins only', ({ role }) => role === 'mcp', false);
}

function overflowPlan(scenario: Scenario, percent: number): Plan {
  const unpinned = scenario.toolset.tools.filter(({ id, role }) => role === 'mcp' && !scenario.pinned[id]);
  const servers = rollup(
    unpinned,
    (tools) => sum(tools, (tool) => tool.tokens),
    ({ server }) => server,
  );
  const kept = new Set<string>();
  let room = thresholdTokens(scenario, percent);
  for (const [server, tokens] of servers) {
    room -= tokens;
    if (room >= 0) kept.add(server);
  }
  if (kept.size === servers.size) return eagerPlan(scenario);
  return buildPlan(
    scenario,
    kept.size > 0 ? `overflow after ${kept.size}` : 'lazy',
    ({ role, server }) => role === 'mcp' && kept.has(server),
    false,
  );
}

function buildPlan(scenario: Scenario, key: string, keeps: (tool: SizedTool) => boolean, listsAll: boolean): Plan {
  const { toolset, pinned, fixed, adjustment, settings } = scenario;
  const upFront = Uint8Array.from(toolset.tools, (tool) => Number(pinned[tool.id] === 1 || keeps(tool)));
  const kept = toolset.tools.filter(({ id }) => upFront[id]);
  const deferredCount = toolset.tools.length - kept.length;
  const deferred = deferredCount > 0;
  const listsNames = listsAll || (deferred && (toolset.client.listsNames || scenario.search === 'select'));
  const listed = toolset.tools.filter(({ id }) => listsNames && !(listsAll ? pinned : upFront)[id]);

  const preamble = deferred || kept.length > 0 || fixed.coreTokens > 0 ? toolset.preambleTokens : 0;
  const systemText = preamble + fixed.systemTokens + settings.overhead + adjustment.systemTokens;
  const opening = {
    system: systemText + fixed.firstMessageTokens + toolset.instructionTokens,
    builtins:
      fixed.coreTokens +
      sum(kept, (tool) => (tool.role === 'mcp' ? 0 : tool.tokens)) +
      (deferred ? fixed.searchToolTokens : adjustment.deferrableTokens),
    names: listsNames ? Math.round(fixed.namesHeadingTokens + sum(listed, (tool) => tool.lineTokens)) : 0,
    upFront: sum(kept, (tool) => (tool.role === 'mcp' ? tool.tokens : 0)),
    loaded: 0,
    conversation: 0,
  };
  const openingTokens = opening.system + opening.builtins + opening.names + opening.upFront;
  return {
    scenario,
    deferred,
    upFront,
    opening,
    openingTokens,
    prefixTokens: systemText + opening.builtins + opening.upFront,
    key: deferred || listsAll ? key : 'eager',
    infeasible: whyInfeasible(scenario, openingTokens, deferredCount),
  };
}

function whyInfeasible(
  { compactAtTokens, windowTokens }: Scenario,
  openingTokens: number,
  deferredCount: number,
): string | undefined {
  const [opening, line, window] = [openingTokens, compactAtTokens, windowTokens].map(formatCount);
  if (openingTokens >= compactAtTokens)
    return `the opening context of ${opening} tokens is at or past ${line}, where a ${window}-token window is compacted`;
  return deferredCount > MOST_DEFERRED_TOOLS
    ? `it defers ${formatCount(deferredCount)} tools, and the API takes at most ${formatCount(MOST_DEFERRED_TOOLS)}`
    : undefined;
}
