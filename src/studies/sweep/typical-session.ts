import { least } from 'd3-array';
import { at } from '../../base/collections.js';
import { summarize } from '../../engine/statistics.js';
import { isFeasible, runTrials } from '../../engine/trials.js';
import { planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import type { Testbed } from '../shared/testbed.js';

const MOST_TRIALS = 200;

/** The trial of median cost under a policy. */
export function typicalTrial(testbed: Testbed, policy: Policy): number {
  const plan = planFor(testbed.scenario, policy);
  const outcome = runTrials([plan], { ...testbed, trials: Math.min(testbed.trials, MOST_TRIALS) })(plan);
  if (!isFeasible(outcome)) return 0;
  const costs = outcome.samples.usd;
  const { p50 } = summarize(costs);
  return least(costs.keys(), (trial) => Math.abs(at(costs, trial) - p50)) as number;
}
