import { at, cached } from '../base/collections.js';
import { mix } from '../base/random.js';
import type { Plan } from '../policies/plan.js';
import { takesExactNames } from '../search/search.js';
import type { Timeline } from '../workload/timeline.js';
import { Infeasible, type Observer, Totals } from './ledger.js';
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

type SearchSeeds = (timeline: Timeline, trial: number) => number | undefined;

/** A written script's `select` names just what it needs; every other search gets a seed. */
export function searchSeedsFor(plan: Plan, seed: number, firstTrial = 0): SearchSeeds {
  const isExact = takesExactNames(plan.scenario.search);
  return ({ isObserved }, trial) =>
    isExact && !isObserved ? undefined : mix(mix(seed, SEARCH_STREAM), firstTrial + trial);
}

class Run<O extends Observer | undefined> {
  private readonly session: Session;
  private readonly samples: readonly Float64Array[];
  private infeasible: string | undefined;

  constructor(
    plan: Plan,
    private readonly trials: number,
    private readonly searchSeedOf: SearchSeeds,
    private readonly observer: O,
  ) {
    this.session = new Session(plan);
    this.samples = TOTALS.map(() => new Float64Array(trials));
  }

  play(timeline: Timeline, trial: number): void {
    if (this.infeasible || trial >= this.trials) return;
    try {
      const totals = this.session.run(timeline, {
        searchSeed: this.searchSeedOf(timeline, trial),
        observer: this.observer,
      });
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
  return trialsOf(
    (name) => Float64Array.from(outcomes.flatMap(({ samples }) => [...samples[name]])),
    at(outcomes, 0).observer,
  );
}

function playAll(runs: readonly Run<Observer | undefined>[], { trials, firstTrial = 0, timeline }: TrialSource): void {
  for (let trial = 0; trial < trials; trial++) {
    const script = timeline(firstTrial + trial);
    for (const run of runs) run.play(script, trial);
  }
}

interface TrialOptions<O> {
  observe?(): O;
  /** Gives a plan only the first few trials. Of plans that behave alike, the first decides. */
  trialsFor?(plan: Plan): number;
}

/**
 * Plays each trial's one script under every plan, so that differences between plans are paired.
 * Plans that behave alike are run once, and share their outcome.
 */
export function runTrials<O extends Observer | undefined = undefined>(
  plans: readonly Plan[],
  source: TrialSource,
  { observe, trialsFor = () => source.trials }: TrialOptions<O> = {},
): (plan: Plan) => Outcome<O> {
  const { seed, firstTrial } = source;
  const byScenario = new Map<object, Map<string, Run<O>>>();
  const runOf = (plan: Plan): Run<O> =>
    cached(
      cached(byScenario, plan.scenario, () => new Map()),
      plan.key,
      () => new Run(plan, trialsFor(plan), searchSeedsFor(plan, seed, firstTrial), observe?.() as O),
    );
  const runs = [...new Set(plans.map(runOf))];
  playAll(runs, source);
  const outcomes = new Map(runs.map((run) => [run, run.finish()]));
  return (plan) => outcomes.get(runOf(plan)) as Outcome<O>;
}

/** A way of loading under which most sessions fail is never advised, however little they cost. */
export function failsMostly(outcome: Outcome<unknown>): boolean {
  return isFeasible(outcome) && outcome.means.failed > 0.5;
}

/**
 * A cost for each trial, whose mean is the cost of a session that succeeds: those also pay for the ones that fail. A
 * trial that fails is charged for a whole further session, so that an interval covers the luck of failing too.
 * Undefined where none can run, or none succeeds.
 */
export function costsOfSuccess(outcome: Outcome<unknown>, usdPerSearch = 0): Float64Array | undefined {
  if (!isFeasible(outcome) || outcome.means.failed === 1) return undefined;
  const { samples, means } = outcome;
  if (usdPerSearch === 0 && means.failed === 0) return samples.usd;
  const spent = samples.usd.map((usd, trial) => usd + usdPerSearch * at(samples.searches, trial));
  const succeeding = 1 - means.failed;
  const perSuccess = meanOf(spent) / succeeding;
  return spent.map((usd, trial) => (usd + perSuccess * (at(samples.failed, trial) - means.failed)) / succeeding);
}
