import { min } from 'd3-array';
import { at, cached, unique } from '../../base/collections.js';
import { type Catalog, catalogOf, type Server } from '../../catalog/catalog.js';
import { splitSentName } from '../../catalog/parse.js';
import {
  baselineFor,
  type Client,
  clientForVersion,
  findClient,
  loadEffectOfVersion,
} from '../../providers/clients.js';
import { mcpName, safeName } from '../../providers/definition.js';
import type { Model } from '../../providers/models.js';
import { priceRequest, ratesOf } from '../../providers/prices.js';
import type { LedgerRow } from '../../simulation/ledger.js';
import { type Plan, planFor } from '../../simulation/plan.js';
import { EAGER, LAZY, type Policy } from '../../simulation/policy.js';
import { buildScenario, type Scenario } from '../../simulation/scenario.js';
import { Session } from '../../simulation/session.js';
import { contextTokensOf, type Response } from '../../workload/transcript.js';
import { withDefaults } from '../settings.js';
import { lifetimeOf } from './bill.js';
import { type NamedServers, serversNamed } from './named-servers.js';
import { timelineOf } from './timeline.js';

/** How far a simulated opening may pass the billed one and still be taken for it. Assumed. */
const ROOM_TOLERANCE = 0.05;

/** Consecutive requests of one conversation on one model. A change of model starts a new cache, and so a new segment. */
export interface Segment {
  readonly responses: readonly Response[];
  readonly model: Model;
  readonly version: string | undefined;
  /** The deferred names. With none, and no search, the session was eager. */
  readonly listed: readonly string[];
}

export interface Replayed {
  readonly requests: number;
  readonly contextTokens: number;
  readonly usd: number;
  readonly inputUsd: number;
}

export interface SegmentResult extends Omit<NamedServers, 'catalog'> {
  readonly actualPolicy: Policy;
  /** The policy that really ran, on the servers that were really there. */
  readonly actual: Replayed;
  /** On those servers and the rest of the user's own, which `added` names. */
  readonly policies: readonly Replayed[];
  readonly added: readonly string[];
  /** An eager session's first request has room for servers that nothing names. */
  readonly mayHideServers: boolean;
}

/** The named servers; those and the user's pinned ones; and those and all of the user's. Each extends the last. */
interface Candidates extends NamedServers {
  readonly withPinned: Catalog;
  readonly whole: Catalog;
}

/** Replays segments under each policy, remembering the catalogs that they have in common. */
export class SegmentReplayer {
  private readonly known: ReadonlyMap<string, Server>;
  private readonly catalogs = new Map<string, Candidates>();

  /**
   * @param given The user's own servers: each is part of every session's what-if, named in it or not.
   * @param bundled Used only for a server of exactly the same name.
   */
  constructor(
    private readonly given: readonly Server[],
    bundled: readonly Server[],
    private readonly policies: readonly Policy[],
  ) {
    this.known = new Map([...bundled, ...given].map((server) => [safeName(server.name), server]));
  }

  replay(segment: Segment): SegmentResult {
    const { responses, model, version } = segment;
    const client = version === undefined ? findClient('claude-code') : clientForVersion(version);
    const settings = withDefaults({ client, model, cache: lifetimeOf(responses), load: loadEffectOfVersion(version) });
    const smallest = min(responses, contextTokensOf) as number;
    const loads = responses.flatMap((response) => response.loads);
    const actualPolicy = segment.listed.length > 0 || loads.length > 0 ? LAZY : EAGER;

    const openingOf = (catalog: Catalog): number =>
      planFor(buildScenario(catalog, settings), actualPolicy).openingTokens;
    const named = this.serversOf(
      actualPolicy === LAZY ? [...segment.listed, ...loads] : this.eagerNames(responses),
      client,
      model,
    );
    // No list names what is up front, so those of the user's servers count as having been there if there was room.
    const upFront = actualPolicy === EAGER ? named.whole : named.withPinned;
    const present = openingOf(upFront) <= smallest * (1 + ROOM_TOLERANCE) ? upFront : named.catalog;
    // Negative where the real client sent less than its nearest record does.
    const overhead = smallest - openingOf(present);
    // Compactions happen where they really did, so no line or window applies.
    const scenarioOf = (catalog: Catalog): Scenario => ({
      ...buildScenario(catalog, { ...settings, overhead }),
      compactAtTokens: Number.POSITIVE_INFINITY,
    });

    const actual = planFor(scenarioOf(present), actualPolicy);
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
      const unbounded = {
        ...plan,
        infeasible: undefined,
        scenario: { ...plan.scenario, windowTokens: Number.POSITIVE_INFINITY },
      };
      const { requests, contextTokens, usd } = new Session(unbounded).run(timeline, { warmTokens, observer });
      return { requests, contextTokens, usd, inputUsd };
    };
    const whole = scenarioOf(named.whole);
    return {
      actualPolicy,
      actual: run(actual),
      policies: this.policies.map((policy) => run(planFor(whole, policy))),
      added: named.whole.servers.slice(present.servers.length).map(({ name }) => name),
      mayHideServers: actualPolicy === EAGER && this.given.length === 0 && overhead > 0,
      unsized: named.unsized,
      sizedFrom: named.sizedFrom,
    };
  }

  /** The server tools that an eager session called, and with them the rest of each known server. */
  private eagerNames(responses: readonly Response[]): string[] {
    const called = unique(responses.flatMap(({ calls }) => calls)).filter(splitSentName);
    const servers = unique(called.map((name) => splitSentName(name)?.server as string));
    return [
      ...called,
      ...servers.flatMap((server) => this.known.get(server)?.tools.map(({ name }) => mcpName(server, name)) ?? []),
    ];
  }

  private serversOf(listed: readonly string[], client: Client, model: Model): Candidates {
    const names = unique(listed).sort();
    return cached(this.catalogs, [client.id, model.id, ...names].join('\n'), () => {
      const builtins = new Set(baselineFor(client, model)?.builtinTools.map(({ name }) => name));
      const named = serversNamed(names, this.known, builtins);
      const others = this.given.filter(
        ({ name }) => !named.catalog.servers.some((server) => server.name === safeName(name)),
      );
      // The others come last and bring no resource tools, so that a tool has the same id in each catalog.
      const extend = (catalog: Catalog, servers: readonly Server[]): Catalog =>
        servers.length > 0
          ? catalogOf([...catalog.servers, ...servers.map((server) => ({ ...server, hasResources: false }))])
          : catalog;
      const withPinned = extend(named.catalog, others.filter(isAllPinned));
      return {
        ...named,
        withPinned,
        whole: extend(
          withPinned,
          others.filter((server) => !isAllPinned(server)),
        ),
      };
    });
  }
}

function isAllPinned({ alwaysLoad, tools }: Server): boolean {
  return alwaysLoad ?? tools.every((tool) => tool.alwaysLoad);
}
