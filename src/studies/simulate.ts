import { LIMITS } from '../base/limits.js';
import type { Catalog } from '../catalog/catalog.js';
import { clientOf } from '../clients/clients.js';
import { Infeasible, type LedgerRow, type Totals } from '../engine/ledger.js';
import { Session } from '../engine/session.js';
import { luckOf } from '../engine/trials.js';
import { LAZY } from '../policies/lazy.js';
import { type PolicyChoice, parsePolicy, planFor } from '../policies/policies.js';
import type { Policy } from '../policies/policy.js';
import { type Assumed, assumedIn } from './shared/assumptions.js';
import { contextOf, type ResultContext, withKnownPrices } from './shared/context.js';
import { isHypothetical } from './shared/policy-result.js';
import { resolveQuestion, type StudyOptions } from './shared/question.js';
import { checkSessionLength, prepareTestbed, type Testbed } from './shared/testbed.js';

export interface SimulateOptions extends StudyOptions {
  readonly policy?: PolicyChoice;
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

export type Simulation = ResultContext & Ledger & Assumed;

/** One session, request by request. */
export function simulate(catalog: Catalog, options: SimulateOptions = {}): Simulation {
  const { policy, trial = 1, ...rest } = options;
  const { settings, current } = resolveQuestion(catalog, rest);
  const testbed = prepareTestbed(catalog, { ...settings, trials: 1 });
  const usual = catalog.setup || !(LAZY.kind in clientOf(settings.client).policySettings) ? current.policy : LAZY;
  const ledger = ledgerOf(testbed, parsePolicy(policy ?? usual, '--policy', testbed.settings.threshold), trial - 1);
  return withKnownPrices({ ...contextOf(testbed.scenario), ...ledger, ...assumedIn(testbed, [], false) });
}

export function ledgerOf(testbed: Testbed, policy: Policy, trial: number): Ledger {
  checkSessionLength(testbed.settings, LIMITS.ledgerRequests);
  const plan = planFor(testbed.scenario, policy);
  const timeline = testbed.timeline(trial);
  const requests: LedgerRow[] = [];
  const facts = {
    policy: policy.name,
    deferred: plan.deferred,
    hypothetical: isHypothetical(policy, plan),
    compactAtTokens: testbed.scenario.compactAtTokens,
    requests,
  };
  try {
    const observer = { onRequest: (row: LedgerRow): void => void requests.push(row) };
    return {
      ...facts,
      infeasible: null,
      totals: new Session(plan).run(timeline, {
        ...luckOf(testbed.seed, trial),
        observer,
      }),
    };
  } catch (error) {
    if (!(error instanceof Infeasible)) throw error;
    return { ...facts, infeasible: error.message, totals: null };
  }
}
