import { buildPlan, NOTHING_DEFERRED } from './plan.js';
import type { Policy } from './policy.js';

/** Sends every definition in every request. */
export const EAGER: Policy = {
  name: 'eager',
  kind: 'eager',
  plan: (scenario) => buildPlan(scenario, { key: NOTHING_DEFERRED, keeps: () => true }),
};
