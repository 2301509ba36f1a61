import { at } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { LedgerRow } from '../../engine/ledger.js';
import { priceRequest, ratesOf } from '../../engine/price.js';
import { Session } from '../../engine/session.js';
import type { Plan } from '../../policies/plan.js';
import { planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario, type Scenario } from '../../policies/scenario.js';
import { withDefaults } from '../../settings/settings.js';
import { clientForVersion, loadEffectOfVersion } from '../../vendors/anthropic/clients.js';
import { DEFAULT_CLIENT, findClient } from '../../vendors/clients.js';
import type { Response } from '../../vendors/history.js';
import type { Model } from '../../vendors/records.js';
import { lifetimeOf } from './bill.js';
import type { Evidence } from './evidence.js';
import { PAST_PLANS, type PastSetup, type SetupFinder } from './past-setup.js';
import { timelineOf } from './timeline.js';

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
}

export interface SegmentResult extends Pick<PastSetup, 'policy' | 'unsized' | 'sizedFrom'> {
  /** The policy that really ran, on the servers that were really there. */
  readonly actual: Replayed;
  /** On those servers and the rest of the user's own, which `added` names. */
  readonly policies: readonly Replayed[];
  readonly added: readonly string[];
  /** The first request holds more than the client's record and the known servers explain. */
  readonly hasSpareRoom: boolean;
}

export function replaySegment(
  { responses, model, evidence }: Segment,
  finder: SetupFinder,
  policies: readonly Policy[],
): SegmentResult {
  const { version } = evidence.conversation;
  const client = version === undefined ? findClient(DEFAULT_CLIENT) : clientForVersion(version);
  const settings = {
    ...withDefaults({ cache: lifetimeOf(responses), load: loadEffectOfVersion(version) }),
    client,
    model,
  };
  const { policy, present, whole, unsized, sizedFrom } = finder.find(evidence, settings);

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
  const timeline = timelineOf(responses, actual);
  const startTokens = at(responses, 0).usage.cacheReadTokens;
  const inputRates = { ...ratesOf(model, settings.cache), output: 0 };
  const run = (plan: Plan): Replayed => {
    let inputUsd = 0;
    const observer = {
      onRequest(row: LedgerRow): void {
        inputUsd += priceRequest(inputRates, row);
      },
    };
    const warmTokens = startTokens > 0 ? Math.max(0, startTokens + plan.prefixTokens - actual.prefixTokens) : 0;
    const { requests, contextTokens, usd } = new Session(unbounded(plan)).run(timeline, { warmTokens, observer });
    return { requests, contextTokens, usd, inputUsd };
  };
  const withAll = scenarioOf(whole);
  return {
    policy,
    actual: run(actual),
    policies: policies.map((other) => run(planFor(withAll, other))),
    added: whole.servers.slice(present.servers.length).map(({ name }) => name),
    hasSpareRoom: spareTokens > 0,
    unsized,
    sizedFrom,
  };
}

/** The window has decided what `auto` does. It must not also stop a session that really ran. */
function unbounded(plan: Plan): Plan {
  return { ...plan, infeasible: undefined, scenario: { ...plan.scenario, windowTokens: Number.POSITIVE_INFINITY } };
}
