import { sum } from 'd3-array';
import { errorBand } from '../tokens/estimate.js';
import type { Policy } from './policy.js';
import type { Scenario } from './scenario.js';

/** Claude Code's rule, which also stands in where `auto` is hypothetical. */
const DEFAULT_RULE = { allowanceTokens: 500, fallbackCharsPerToken: 2.5 };

/** What `auto:N` compares with N% of the window, and how far the token estimate could move it. */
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
    const tokens = sum(deferrable, (tool) => tool.chars) / rule.fallbackCharsPerToken;
    return { tokens, low: tokens, high: tokens };
  }
  const counted = sum(deferrable, (tool) => tool.tokens) + adjustment.deferrableTokens + toolset.preambleTokens;
  const margin = errorBand(toolset.units) * sum(deferrable, (tool) => (tool.isExact ? 0 : tool.tokens));
  const less = (tokens: number): number => Math.max(0, tokens - rule.allowanceTokens);
  return { tokens: less(counted), low: less(counted - margin), high: less(counted + margin) };
}

/** `auto:N` defers for N up to this. */
export function flipPercent(scenario: Scenario): number {
  return (100 * thresholdCount(scenario).tokens) / scenario.windowTokens;
}

export function thresholdTokens(scenario: Scenario, percent: number): number {
  return Math.floor((scenario.windowTokens * percent) / 100);
}

/** Whether the true count could be on the other side of an `auto` policy's threshold. */
export function straddles(scenario: Scenario, { kind, percent }: Policy): boolean {
  if (kind !== 'auto' || percent === 100 || !scenario.toolset.model.supportsToolSearch) return false;
  const { low, high } = thresholdCount(scenario);
  const line = thresholdTokens(scenario, percent);
  return low < line && line <= high;
}
