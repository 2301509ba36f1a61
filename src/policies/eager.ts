import { buildPlan } from './plan.js';
import type { Policy } from './policy.js';

export const EAGER: Policy = {
  name: 'eager',
  kind: 'eager',
  description: 'sends every tool definition with every request',
  plan: (scenario) => buildPlan(scenario, { keeps: () => true }),
};
