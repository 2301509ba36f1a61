import { sum } from 'd3-array';
import { at, cached } from '../base/collections.js';
import { mix } from '../base/random.js';
import type { Plan } from '../policies/plan.js';
import type { Timeline } from '../workload/timeline.js';
import { Infeasible, type Observer, type SessionOptions, Totals } from './ledger.js';
import { Session } from './session.js';
import { meanOf } from './statistics.js';

const TOTALS = Object.keys(new Totals()) as (keyof Totals)[];

export interface Trials<O = undefined> {
  /** Each total, trial by trial. */
  readonly samples: Readonly<Record<keyof Totals, Float64Array>>;
  readonly means: Readonly<Totals>;
  readonly observer: O;
}

export type Outcome<O = undefined> = Trials<O> | { readonly infeasible: string };

export function isFeasible<O>(outcome: Outcome<O>): outcome is Trials<O> {
  return 'samples' in outcome;
}

export interface TrialSource {
  readonly trials: number;
  /** Where these trials continue others. */
  readonly firstTrial?: number;
  readonly seed: number;
  timeline(trial: number): Timeline;
}

const SEARCH_STREAM = 0x10c4;

/** An irrational step, so that any run of trials has very nearly the warm share that was asked for. */
const WARM_STRIDE = Math.sqrt(41);

/** The luck of one trial, which is the same under every policy. */
export function luckOf(seed: number, trial: number): Pick<SessionOptions, 'searchSeed' | 'warmDraw'> {
  return { searchSeed: mix(mix(seed, SEARCH_STREAM), trial), warmDraw: (0.5 + trial * WARM_STRIDE) % 1 };
}

class Run<O extends Observer | undefined> {
  private readonly session: Session;
  private readonly samples: readonly Float64Array[];
  private infeasible: string | undefined;

  constructor(
    plan: Plan,
    trials: number,
    private readonly observer: O,
  ) {
    this.session = new Session(plan);
    this.samples = TOTALS.map(() => new Float64Array(trials));
  }

  play(timeline: Timeline, { searchSeed, warmDraw }: SessionOptions, trial: number): void {
    if (this.infeasible) return;
    try {
      const totals = this.session.run(timeline, { searchSeed, warmDraw, observer: this.observer });
      const { samples } = this;
      let index = 0;
      for (const name in totals) (samples[index++] as Float64Array)[trial] = totals[name as keyof Totals];
    } catch (error) {
      if (!(error instanceof Infeasible)) throw error;
      this.infeasible = error.message;
    }
  }

  finish(): Outcome<O> {
    const { infeasible, observer } = this;
    if (infeasible) return { infeasible };
    return trialsOf((name) => at(this.samples, TOTALS.indexOf(name)), observer);
  }
}

function trialsOf<O>(samplesOf: (name: keyof Totals) => Float64Array, observer: O): Trials<O> {
  const byTotal = <T>(figureOf: (name: keyof Totals) => T): Record<keyof Totals, T> =>
    Object.fromEntries(TOTALS.map((name) => [name, figureOf(name)])) as Record<keyof Totals, T>;
  const samples = byTotal(samplesOf);
  return { samples, means: byTotal((name) => meanOf(samples[name])), observer };
}

/** The batches of one plan as one outcome, which has the first batch's observer. */
export function joinOutcomes<O>(outcomes: readonly Outcome<O>[]): Outcome<O> {
  if (outcomes.length === 1 || !outcomes.every(isFeasible))
    return outcomes.find((one) => !isFeasible(one)) ?? at(outcomes, 0);
  const joined = (name: keyof Totals): Float64Array => {
    const all = new Float64Array(sum(outcomes, ({ samples }) => samples[name].length));
    let start = 0;
    for (const { samples } of outcomes) {
      all.set(samples[name], start);
      start += samples[name].length;
    }
    return all;
  };
  return trialsOf(joined, at(outcomes, 0).observer);
}

function playAll(
  runs: readonly Run<Observer | undefined>[],
  { trials, seed, firstTrial = 0, timeline }: TrialSource,
): void {
  for (let trial = 0; trial < trials; trial++) {
    const [script, luck] = [timeline(firstTrial + trial), luckOf(seed, firstTrial + trial)];
    for (const run of runs) run.play(script, luck, trial);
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
      () => new Run(plan, source.trials, observe?.() as O),
    );
  const runs = [...new Set(plans.map(runOf))];
  playAll(runs, source);
  const outcomes = new Map(runs.map((run) => [run, run.finish()]));
  return (plan) => outcomes.get(runOf(plan)) as Outcome<O>;
}
