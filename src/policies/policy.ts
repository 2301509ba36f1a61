import type { Plan } from './plan.js';
import type { Scenario } from './scenario.js';

/** One rule for which definitions are sent up front. */
export interface Policy {
  /** Its one spelling in every output, such as `auto:5`. */
  readonly name: string;
  /** The name without a threshold. A client lists the kinds that it ships. */
  readonly kind: string;
  /** What it does, in words that follow its name: "sends every tool definition with every request". */
  readonly description?: string;
  /** As a percentage of the window, for a policy that has one. */
  readonly thresholdPercent?: number;
  /** It needs no tool search in the client or the model. */
  readonly worksAnywhere?: boolean;
  plan(scenario: Scenario): Plan;
  /** Whether a small change in the tools would change its plan. */
  isNearCliff?(scenario: Scenario): boolean;
  /** Where the token estimate's error could put the count on the other side of the threshold, the plan there. */
  planIfMiscounted?(scenario: Scenario): Plan | undefined;
}

/** A threshold is near where a change of this share in the tools would cross it. */
export const NEAR_SHARE = 0.25;

/** A policy that is written with a percentage of the window, as `auto:5` is. */
export interface PolicyFamily {
  readonly kind: string;
  at(thresholdPercent: number): Policy;
}
