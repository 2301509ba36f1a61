import { buildPlan } from './plan.js';
import type { Policy } from './policy.js';

/** Defers every tool that is not pinned. */
export const LAZY: Policy = {
  name: 'lazy',
  kind: 'lazy',
  plan: (scenario) => buildPlan(scenario, { key: 'lazy', keeps: () => false }),
};
