import { min, sum } from 'd3-array';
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
import { safeName } from '../../providers/definition.js';
import type { Model } from '../../providers/models.js';
import { type CacheLifetime, priceRequest, ratesOf } from '../../providers/prices.js';
import type { LedgerRow } from '../../simulation/ledger.js';
import { type Plan, planFor } from '../../simulation/plan.js';
import { EAGER, LAZY, type Policy } from '../../simulation/policy.js';
import { buildScenario, type Scenario } from '../../simulation/scenario.js';
import { Session } from '../../simulation/session.js';
import { contextTokensOf, type Response } from '../../workload/transcript.js';
import { withDefaults } from '../settings.js';
import { type NamedServers, serversNamed } from './named-servers.js';
import { timelineOf } from './timeline.js';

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
  readonly policies: readonly Replayed[];
}

/** Replays segments under each policy, remembering the catalogs that they have in common. */
export class SegmentReplayer {
  private readonly known: ReadonlyMap<string, Server>;
  private readonly catalogs = new Map<string, NamedServers & { whole: Catalog }>();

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
    // An eager session lists no names, so the user's servers count as having been there if the first request had room.
    const present = actualPolicy === EAGER && openingOf(named.whole) <= smallest ? named.whole : named.catalog;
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
      ...servers.flatMap(
        (server) => this.known.get(server)?.tools.map(({ name }) => `mcp__${server}__${safeName(name)}`) ?? [],
      ),
    ];
  }

  private serversOf(listed: readonly string[], client: Client, model: Model): NamedServers & { whole: Catalog } {
    const names = unique(listed).sort();
    return cached(this.catalogs, [client.id, model.id, ...names].join('\n'), () => {
      const builtins = new Set(baselineFor(client, model)?.builtinTools.map(({ name }) => name));
      const named = serversNamed(names, this.known, builtins);
      const others = this.given.filter(
        ({ name }) => !named.catalog.servers.some((server) => server.name === safeName(name)),
      );
      // The others come last and bring no resource tools, so that a tool has the same id in both catalogs.
      const added = others.map((server) => ({ ...server, hasResources: false }));
      return { ...named, whole: added.length > 0 ? catalogOf([...named.catalog.servers, ...added]) : named.catalog };
    });
  }
}

function lifetimeOf(responses: readonly Response[]): CacheLifetime {
  const written = sum(responses, ({ usage }) => usage.cacheWriteTokens);
  if (written + sum(responses, ({ usage }) => usage.cacheReadTokens) === 0) return 'off';
  return sum(responses, ({ usage }) => usage.hourWriteTokens) > written / 2 ? '1h' : '5m';
}
