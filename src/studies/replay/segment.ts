import { mean, sum } from 'd3-array';
import { at, cached, remembered } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import { canRun } from '../../clients/clients.js';
import type { History, Response } from '../../clients/history.js';
import type { Client } from '../../clients/records.js';
import { priceRequest, ratesOf } from '../../engine/price.js';
import { Session } from '../../engine/session.js';
import { AUTO } from '../../policies/auto.js';
import type { Plan } from '../../policies/plan.js';
import { planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import type { Scenario, ScenarioSettings } from '../../policies/scenario.js';
import type { Model } from '../../providers/model-record.js';
import { withDefaults } from '../../settings/settings.js';
import { lifetimeOf, type ModelFinder, multiplierFor } from './bill.js';
import type { Evidence } from './evidence.js';
import { evidenceIn } from './evidence.js';
import { UNRECORDED_BUILTINS } from './named-servers.js';
import { PAST_PLANS, type PastSetup, recordedPlan, type SetupFinder } from './past-setup.js';
import { planWithout } from './plan-without.js';
import { pastReads, timelineOf } from './timeline.js';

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
  readonly waitSeconds: number;
}

export interface SegmentResult extends Pick<PastSetup, 'policy' | 'unknown' | 'unknownTools' | 'sizedFrom'> {
  /** The policy that really ran, on the servers that were really there. */
  readonly actual: Replayed;
  /** On those servers and the rest of the user's own, which `added` names. */
  readonly policies: readonly Replayed[];
  readonly added: readonly string[];
  /** The part of the simulated bill that is for input. */
  readonly inputUsd: number;
  /** What the bill would have been lower by without any deferrable tool, and without each server. */
  readonly toolsUsd: number;
  readonly serverUsd: ReadonlyMap<string, number>;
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

const settingsOf = remembered((client: Client, model: Model, cache: string) => ({
  ...withDefaults({ client, model, cache, preset: 'coding' }),
  client,
  model,
}));

/** The setup under which a segment ran, its plan as the client's record gives it, and what that leaves unexplained. */
export function setupOfSegment(
  { responses, model, evidence }: Segment,
  finder: SetupFinder,
): PastSetup & { settings: ScenarioSettings; recorded: Plan; spareTokens: number } {
  const settings = settingsOf(evidence.conversation.client, model, lifetimeOf(responses, model));
  const setup = finder.find(evidence, settings);
  const recorded = recordedPlan(setup.present, settings, setup.policy);
  return { ...setup, settings, recorded, spareTokens: evidence.roomTokens - recorded.openingTokens };
}

/** @param isBlind Leaves the cache to the clock, and ignores the hits and misses that really happened. */
export function replaySegment(
  segment: Segment,
  finder: SetupFinder,
  policies: readonly Policy[],
  isBlind = false,
): SegmentResult {
  const { responses, model, evidence } = segment;
  const { client } = evidence.conversation;
  const { policy, present, whole, unknown, unknownTools, sizedFrom, settings, recorded, spareTokens } = setupOfSegment(
    segment,
    finder,
  );

  // What the record does not explain is the user's own. Where the client sent less than its record, as to a subagent
  // with few tools, the deferrable built-ins go first: deferring cannot save what was never there.
  const deferrableTokens = recorded.deferred
    ? 0
    : Math.max(Math.min(spareTokens, 0), -recorded.scenario.fixed.deferrableTokens);
  const scenarioOf = (catalog: Catalog): Scenario => ({
    ...recordedPlan(catalog, settings, policy).scenario,
    adjustment: { systemTokens: spareTokens - deferrableTokens, deferrableTokens },
    // Compactions happen where they really did, so the context has no threshold.
    compactAtTokens: Number.POSITIVE_INFINITY,
  });

  const actual = PAST_PLANS[policy](scenarioOf(present));
  const timeline = timelineOf(responses, actual, evidence.conversation.inherited);
  const startTokens = at(responses, 0).usage.cacheReadTokens;
  const multiplier = mean(responses, (response) => multiplierFor(response, model)) as number;
  // A search that the provider ran is part of a response, and is paid for under any plan that defers.
  const hosted = responses.flatMap(({ otherPasses }) => otherPasses.filter(({ isSearch }) => isSearch));
  const hostedUsd = sum(hosted, (pass) => priceRequest(ratesOf(model, settings.cache), pass));
  const runs = new Map<string, Replayed & { inputUsd: number }>();
  const run = (plan: Plan): Replayed & { inputUsd: number } =>
    cached(runs, `${plan.key} ${plan.upFront.length}`, () => {
      const warmTokens = startTokens > 0 ? Math.max(0, startTokens + plan.prefixTokens - actual.prefixTokens) : 0;
      const totals = new Session(unbounded(plan)).run(timeline, {
        warmTokens,
        reads: isBlind ? undefined : pastReads(timeline, plan, actual),
      });
      const { requests, contextTokens, waitSeconds } = totals;
      const usd = (totals.usd + (plan.deferred ? hostedUsd : 0)) * multiplier;
      return { requests, contextTokens, usd, inputUsd: usd - totals.outputUsd * multiplier, waitSeconds };
    });
  const withAll = whole === present ? actual.scenario : scenarioOf(whole);
  const savedWithout = (server?: string): number => Math.max(0, run(actual).usd - run(planWithout(actual, server)).usd);
  const servers = present.servers.filter(({ name }) => name !== UNRECORDED_BUILTINS);
  return {
    policy,
    actual: run(actual),
    inputUsd: run(actual).inputUsd,
    toolsUsd: savedWithout(),
    serverUsd: new Map(servers.map(({ name }) => [name, savedWithout(name)])),
    // In a history of several clients, `auto` changes nothing for one that lacks it.
    policies: policies.map((other) =>
      run(other.kind === AUTO && !client.auto && !client.isOwnApp ? actual : planFor(withAll, other)),
    ),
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
