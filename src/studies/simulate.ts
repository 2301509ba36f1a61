import { LIMITS } from '../base/limits.js';
import type { Catalog } from '../catalog/catalog.js';
import { Infeasible, type LedgerRow, type Totals } from '../simulation/ledger.js';
import { planFor } from '../simulation/plan.js';
import { type Policy, parsePolicy } from '../simulation/policy.js';
import { Session } from '../simulation/session.js';
import { luckFor } from '../simulation/trials.js';
import { assumptionsOf, contextOf, type ResultContext } from './context.js';
import { isHypothetical } from './policy-result.js';
import { type Options, resolveSettings } from './settings.js';
import { checkSessionLength, prepareStudy, type Study } from './study.js';

export interface SimulateOptions extends Options {
  readonly policy?: string;
  /** Which of the generated sessions to run, from 1. */
  readonly trial?: number;
}

export interface Ledger {
  readonly policy: string;
  readonly deferred: boolean;
  readonly hypothetical: boolean;
  readonly compactAtTokens: number;
  readonly requests: readonly LedgerRow[];
  /** Why the session stopped early. `requests` then holds those made until then. */
  readonly infeasible: string | null;
  readonly totals: Readonly<Totals> | null;
}

export interface Simulation extends ResultContext, Ledger {
  readonly assumptions: readonly string[];
}

/** One session, request by request. */
export function simulate(catalog: Catalog, options: SimulateOptions = {}): Simulation {
  const { policy = 'lazy', trial = 1, ...rest } = options;
  const study = prepareStudy(catalog, { ...resolveSettings(rest, catalog), trials: 1 });
  const ledger = ledgerOf(study, parsePolicy(policy, '--policy', study.settings.threshold), trial - 1);
  return { ...contextOf(study.scenario), ...ledger, assumptions: assumptionsOf(study) };
}

export function ledgerOf(study: Study, policy: Policy, trial: number): Ledger {
  checkSessionLength(study.settings, LIMITS.ledgerRequests);
  const plan = planFor(study.scenario, policy);
  const timeline = study.timeline(trial);
  const requests: LedgerRow[] = [];
  const facts = {
    policy: policy.name,
    deferred: plan.deferred,
    hypothetical: isHypothetical(policy, plan),
    compactAtTokens: study.scenario.compactAtTokens,
    requests,
  };
  try {
    const observer = { onRequest: (row: LedgerRow): void => void requests.push(row) };
    return {
      ...facts,
      infeasible: null,
      totals: new Session(plan).run(timeline, { luck: luckFor(plan, timeline, study.seed, trial), observer }),
    };
  } catch (error) {
    if (!(error instanceof Infeasible)) throw error;
    return { ...facts, infeasible: error.message, totals: null };
  }
}
