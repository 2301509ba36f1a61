import { coreToolCount } from '../clients/toolset.js';
import { EAGER } from './eager.js';
import { LAZY } from './lazy.js';
import type { Policy } from './policy.js';

const MOST_TOOLS = 30;

/** Copilot CLI's rule. Every tool counts, built-in and pinned ones too, whatever its size. */
export const OVER_30: Policy = {
  name: 'over-30',
  kind: 'over-30',
  description: `is lazy once there are more than ${MOST_TOOLS} tools, built-ins included`,
  plan: (scenario) =>
    (scenario.toolset.tools.length + coreToolCount(scenario.toolset) > MOST_TOOLS ? LAZY : EAGER).plan(scenario),
};
