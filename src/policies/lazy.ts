import { buildPlan } from './plan.js';
import type { Policy } from './policy.js';

export const LAZY: Policy = {
  name: 'lazy',
  kind: 'lazy',
  description: "loads a tool's definition only when the model searches for it",
  plan: (scenario) => buildPlan(scenario, { keeps: () => false }),
};
