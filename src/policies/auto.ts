import { sum } from 'd3-array';
import { ESTIMATE_ERROR } from '../tokens/size.js';
import { EAGER } from './eager.js';
import { LAZY } from './lazy.js';
import { buildPlan, type Plan } from './plan.js';
import type { Policy } from './policy.js';
import { NEAR_SHARE } from './policy.js';
import type { Scenario } from './scenario.js';
import { shareOfWindow } from './scenario.js';

export const AUTO = 'auto';
/** Claude Code's rule, which is also used where `auto` is hypothetical. */
const DEFAULT_RULE = { allowanceTokens: 500, fallbackCharsPerToken: 2.5 };

/** What `auto:N` compares with N% of the window, and how far any estimated sizes could move it. */
export interface ThresholdCount {
  readonly tokens: number;
  readonly low: number;
  readonly high: number;
}

/** The unpinned server tools and the deferrable built-ins, as the API's counter gives them, less an allowance. */
export function thresholdCount(scenario: Scenario): ThresholdCount {
  const { toolset, pinned, settings, adjustment } = scenario;
  const rule = toolset.client.auto ?? DEFAULT_RULE;
  const deferrable = toolset.tools.filter(({ id }) => !pinned[id]);
  if (settings.counterFails) {
    const tokens = sum(deferrable, (tool) => tool.chars()) / rule.fallbackCharsPerToken;
    return { tokens, low: tokens, high: tokens };
  }
  const counted = sum(deferrable, (tool) => tool.tokens) + adjustment.deferrableTokens + toolset.preambleTokens;
  const margin = ESTIMATE_ERROR[toolset.encoding] * sum(deferrable, (tool) => (tool.isEstimated ? tool.tokens : 0));
  const less = (tokens: number): number => Math.max(0, tokens - rule.allowanceTokens);
  return { tokens: less(counted), low: less(counted - margin), high: less(counted + margin) };
}

/** `auto:N` defers for N up to this. */
export function flipPercent(scenario: Scenario): number {
  return (100 * thresholdCount(scenario).tokens) / scenario.windowTokens;
}

/** Is lazy once the deferrable tools fill a share of the window. At 100 it never is, and sends no list of names. */
export function auto(thresholdPercent: number): Policy {
  const description = 'is lazy once tools fill N% of the window';
  const identity = { name: `${AUTO}:${thresholdPercent}`, kind: AUTO, description, thresholdPercent };
  if (thresholdPercent === 100) return { ...identity, plan: EAGER.plan };
  const planAt = (scenario: Scenario, tokens: number): Plan =>
    tokens >= shareOfWindow(scenario, thresholdPercent) ? LAZY.plan(scenario) : planUnderThreshold(scenario);
  return {
    ...identity,
    plan: (scenario) => planAt(scenario, thresholdCount(scenario).tokens),
    isNearCliff: (scenario) => Math.abs(flipPercent(scenario) - thresholdPercent) < NEAR_SHARE * thresholdPercent,
    planIfMiscounted(scenario) {
      const { tokens, low, high } = thresholdCount(scenario);
      const line = shareOfWindow(scenario, thresholdPercent);
      const isInDoubt = scenario.toolset.model.supportsToolSearch && low < line && line <= high;
      return isInDoubt ? planAt(scenario, tokens >= line ? low : high) : undefined;
    },
  };
}

/** Under its threshold, a client that lists names sends them as well as every definition. */
export function planUnderThreshold(scenario: Scenario): Plan {
  return scenario.toolset.client.listsNames
    ? buildPlan(scenario, { keeps: () => true, listsAll: true })
    : EAGER.plan(scenario);
}
