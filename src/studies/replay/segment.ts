import { mean } from 'd3-array';
import { at, cached } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import { canRun } from '../../clients/clients.js';
import type { History, Response } from '../../clients/history.js';
import type { LedgerRow } from '../../engine/ledger.js';
import { priceRequest, ratesOf } from '../../engine/price.js';
import { Session } from '../../engine/session.js';
import type { Plan } from '../../policies/plan.js';
import { planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario, type Scenario } from '../../policies/scenario.js';
import type { Model } from '../../providers/model-record.js';
import { withDefaults } from '../../settings/settings.js';

import { lifetimeOf, type ModelFinder, multiplierFor } from './bill.js';

import type { Evidence } from './evidence.js';
import { evidenceIn } from './evidence.js';
import { PAST_PLANS, type PastSetup, type SetupFinder } from './past-setup.js';
import { timelineOf, withPastCache } from './timeline.js';

/** Consecutive requests of one conversation on one model. A change of model starts a new cache, and so a new segment. */
export interface Segment {
  readonly responses: readonly Response[];
  readonly model: Model;
  readonly evidence: Evidence;
}

export interface Replayed {
  readonly requests: number;
  readonly contextTokens: number;
  readonly usd: number;
  readonly inputUsd: number;
  readonly waitSeconds: number;
}

export interface SegmentResult extends Pick<PastSetup, 'policy' | 'unknown' | 'unknownTools' | 'sizedFrom'> {
  /** The policy that really ran, on the servers that were really there. */
  readonly actual: Replayed;
  /** On those servers and the rest of the user's own, which `added` names. */
  readonly policies: readonly Replayed[];
  readonly added: readonly string[];
  /** What the smallest request holds beyond the client's record and the known servers. */
  readonly spareTokens: number;
  /** The opening context that those account for. */
  readonly recordedTokens: number;
}

export function segmentsOf(history: History, modelOf: ModelFinder): Segment[] {
  return evidenceIn(history).flatMap((evidence) => {
    const runs: Response[][] = [];
    for (const response of evidence.conversation.responses) {
      const run = runs.at(-1);
      if (run && at(run, 0).model === response.model) run.push(response);
      else runs.push([response]);
    }
    return runs.flatMap((responses) => {
      const model = modelOf(at(responses, 0).model);
      return model && canRun(evidence.conversation.client, model) ? { responses, model, evidence } : [];
    });
  });
}

/** @param isBlind Leaves the cache to the clock, and ignores the hits and misses that really happened. */
export function replaySegment(
  { responses, model, evidence }: Segment,
  finder: SetupFinder,
  policies: readonly Policy[],
  isBlind = false,
): SegmentResult {
  const { client } = evidence.conversation;
  const settings = { ...withDefaults({ cache: lifetimeOf(responses, model) }), client, model };
  const { policy, present, whole, unknown, unknownTools, sizedFrom } = finder.find(evidence, settings);

  // What the record does not explain is the user's own. Where the client sent less than its record, as to a subagent
  // with few tools, the deferrable built-ins go first: deferring cannot save what was never there.
  const recorded = PAST_PLANS[policy](buildScenario(present, settings));
  const spareTokens = evidence.roomTokens - recorded.openingTokens;
  const deferrableTokens = recorded.deferred
    ? 0
    : Math.max(Math.min(spareTokens, 0), -recorded.scenario.fixed.deferrableTokens);
  const scenarioOf = (catalog: Catalog): Scenario => ({
    ...buildScenario(catalog, settings),
    adjustment: { systemTokens: spareTokens - deferrableTokens, deferrableTokens },
    // Compactions happen where they really did, so no line applies.
    compactAtTokens: Number.POSITIVE_INFINITY,
  });

  const actual = PAST_PLANS[policy](scenarioOf(present));
  const timeline = timelineOf(responses, actual, evidence.conversation.inherited);
  const startTokens = at(responses, 0).usage.cacheReadTokens;
  const inputRates = { ...ratesOf(model, settings.cache), output: 0 };
  const multiplier = mean(responses, (response) => multiplierFor(response, model)) as number;
  const runs = new Map<string, Replayed>();
  const run = (plan: Plan): Replayed => cached(runs, `${plan.key} ${plan.upFront.length}`, () => play(plan));
  const play = (plan: Plan): Replayed => {
    let inputUsd = 0;
    const observer = {
      onRequest(row: LedgerRow): void {
        inputUsd += priceRequest(inputRates, row);
      },
    };
    const warmTokens = startTokens > 0 ? Math.max(0, startTokens + plan.prefixTokens - actual.prefixTokens) : 0;
    const { requests, contextTokens, usd, waitSeconds } = new Session(unbounded(plan)).run(
      isBlind ? timeline : withPastCache(timeline, plan, actual),
      { warmTokens, observer },
    );
    return { requests, contextTokens, usd: usd * multiplier, inputUsd: inputUsd * multiplier, waitSeconds };
  };
  const withAll = scenarioOf(whole);
  return {
    policy,
    actual: run(actual),
    policies: policies.map((other) => run(planFor(withAll, other))),
    added: whole.servers.slice(present.servers.length).map(({ name }) => name),
    spareTokens,
    recordedTokens: recorded.openingTokens,
    unknown,
    unknownTools,
    sizedFrom,
  };
}

/** The window has decided what `auto` does. It must not also stop a session that really ran. */
function unbounded(plan: Plan): Plan {
  return { ...plan, infeasible: undefined, scenario: { ...plan.scenario, windowTokens: Number.POSITIVE_INFINITY } };
}
