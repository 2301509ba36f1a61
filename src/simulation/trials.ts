import { cached } from '../base/collections.js';
import { mix } from '../base/random.js';
import type { Timeline } from '../workload/timeline.js';
import { GrandTotals, Infeasible, type Observer, type Totals } from './ledger.js';
import type { Plan } from './plan.js';
import { Session } from './session.js';

/** The totals that are kept for each trial, for percentiles and paired differences. */
const SAMPLED = ['usd', 'contextTokens', 'peakTokens', 'requests', 'searches'] as const;
export type Sampled = (typeof SAMPLED)[number];

export interface Trials<O = undefined> {
  readonly samples: Readonly<Record<Sampled, Float64Array>>;
  readonly means: Readonly<Totals>;
  readonly observer: O;
}

export type Outcome<O = undefined> = Trials<O> | { readonly infeasible: string };

export function isFeasible<O>(outcome: Outcome<O>): outcome is Trials<O> {
  return 'samples' in outcome;
}

export interface TrialSource {
  readonly trials: number;
  readonly seed: number;
  timeline(trial: number): Timeline;
}

const LUCK_STREAM = 0x10c4;

/** A written script's `select` names just what it needs; every other search is down to luck. */
export function luckFor(plan: Plan, timeline: Timeline, seed: number, trial: number): number | undefined {
  return plan.scenario.search === 'select' && !timeline.isObserved ? undefined : mix(mix(seed, LUCK_STREAM), trial);
}

class Run<O extends Observer | undefined> {
  private readonly session: Session;
  private readonly sums = new GrandTotals();
  private readonly samples: Record<Sampled, Float64Array>;
  private infeasible: string | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly source: TrialSource,
    private readonly observer: O,
  ) {
    this.session = new Session(plan);
    this.samples = Object.fromEntries(SAMPLED.map((name) => [name, new Float64Array(source.trials)])) as Record<
      Sampled,
      Float64Array
    >;
  }

  play(timeline: Timeline, trial: number): void {
    if (this.infeasible) return;
    try {
      const totals = this.session.run(timeline, {
        luck: luckFor(this.plan, timeline, this.source.seed, trial),
        observer: this.observer,
      });
      this.sums.add(totals);
      const { usd, contextTokens, peakTokens, requests, searches } = this.samples;
      usd[trial] = totals.usd;
      contextTokens[trial] = totals.contextTokens;
      peakTokens[trial] = totals.peakTokens;
      requests[trial] = totals.requests;
      searches[trial] = totals.searches;
    } catch (error) {
      if (!(error instanceof Infeasible)) throw error;
      this.infeasible = error.message;
    }
  }

  finish(): Outcome<O> {
    const { infeasible, samples, sums, observer } = this;
    return infeasible ? { infeasible } : { samples, means: sums.dividedBy(this.source.trials), observer };
  }
}

/**
 * Plays each trial's one script under every plan, so that differences between plans are paired.
 * Plans that behave alike are run once, and share their outcome.
 */
export function runTrials<O extends Observer | undefined = undefined>(
  plans: readonly Plan[],
  source: TrialSource,
  observe?: () => O,
): (plan: Plan) => Outcome<O> {
  const byScenario = new Map<object, Map<string, Run<O>>>();
  const runOf = (plan: Plan): Run<O> =>
    cached(
      cached(byScenario, plan.scenario, () => new Map()),
      plan.key,
      () => new Run(plan, source, observe?.() as O),
    );
  const runs = [...new Set(plans.map(runOf))];
  for (let trial = 0; trial < source.trials; trial++) {
    const timeline = source.timeline(trial);
    for (const run of runs) run.play(timeline, trial);
  }
  const outcomes = new Map(runs.map((run) => [run, run.finish()]));
  return (plan) => outcomes.get(runOf(plan)) as Outcome<O>;
}
