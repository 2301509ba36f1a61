import { least } from 'd3-array';
import { at } from '../base/collections.js';
import { planFor } from '../simulation/plan.js';
import type { Policy } from '../simulation/policy.js';
import { isFeasible, runTrials } from '../simulation/trials.js';
import { summarize } from './statistics.js';
import type { Study } from './study.js';

const MOST_TRIALS = 200;

/** The trial of median cost under a policy. */
export function typicalTrial(study: Study, policy: Policy): number {
  const plan = planFor(study.scenario, policy);
  const outcome = runTrials([plan], { ...study, trials: Math.min(study.trials, MOST_TRIALS) })(plan);
  if (!isFeasible(outcome)) return 0;
  const costs = outcome.samples.usd;
  const { p50 } = summarize(costs);
  return least(costs.keys(), (trial) => Math.abs(at(costs, trial) - p50)) as number;
}
