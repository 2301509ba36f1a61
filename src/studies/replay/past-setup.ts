import { groups } from 'd3-array';
import { at, cached, RecentCache, remembered, unique } from '../../base/collections.js';
import type { AssumedSize } from '../../catalog/assumed-servers.js';
import { type Catalog, catalogOf, type Server } from '../../catalog/catalog.js';
import { mcpName, safeName, splitSentName } from '../../catalog/sent-name.js';
import { baselineFor } from '../../clients/baseline.js';
import type { Seen } from '../../clients/history.js';
import type { Client } from '../../clients/records.js';
import { planUnderThreshold } from '../../policies/auto.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { Plan } from '../../policies/plan.js';
import { planFor } from '../../policies/policies.js';
import { buildScenario, type Scenario, type ScenarioSettings } from '../../policies/scenario.js';
import type { Model } from '../../providers/model-record.js';
import type { Evidence } from './evidence.js';
import { KnownServers } from './identities.js';
import { type NamedServers, serversNamed } from './named-servers.js';
import { serverOf } from './uses.js';

/** How far a simulated opening may pass the billed one and still be taken for it. Assumed. */
const ROOM_TOLERANCE = 0.05;
const CATALOGS_REMEMBERED = 64;
const NONE_KNOWN = new KnownServers([]);

/** The ways in which a session can have run. Here `auto` is one that stayed below its threshold. */
export const PAST_PLANS = {
  eager: (scenario: Scenario): Plan => planFor(scenario, EAGER),
  lazy: (scenario: Scenario): Plan => planFor(scenario, LAZY),
  auto: (scenario: Scenario): Plan => planUnderThreshold(scenario),
};

/** The plan that a record gives for a past policy. Many sessions have the same servers, and share it. */
export const recordedPlan = remembered(
  (catalog: Catalog, settings: ScenarioSettings, policy: keyof typeof PAST_PLANS): Plan =>
    PAST_PLANS[policy](buildScenario(catalog, settings)),
);

/** `catalog` has the servers that a transcript names. `withPinned` adds the user's pinned servers, and `whole` all of the user's. */
interface Candidates extends NamedServers {
  readonly withPinned: Catalog;
  readonly whole: Catalog;
}

/** The policy under which a conversation ran, and the servers that it had. */
export interface PastSetup extends Candidates {
  readonly policy: keyof typeof PAST_PLANS;
  readonly present: Catalog;
}

type Settings = ScenarioSettings & { readonly client: Client; readonly model: Model };

/** Works out past setups, remembering the catalogs that they have in common. */
export class SetupFinder {
  readonly known: KnownServers;
  /** An app's log names bare tools, so its setup is the user's catalog. */
  private readonly own: Omit<PastSetup, 'policy'>;
  private readonly catalogs = new RecentCache<string, Candidates>(CATALOGS_REMEMBERED);

  /**
   * @param given The user's own servers: each is part of every session's what-if, named in it or not.
   * @param others Used only to size a server that a session names.
   */
  constructor(
    private readonly given: readonly Server[],
    others: readonly (readonly Server[])[],
    private readonly seen?: Seen,
    private readonly size: AssumedSize = 'typical',
  ) {
    this.known = new KnownServers([given, ...others]);
    const catalog = catalogOf(given);
    this.own = {
      catalog,
      present: catalog,
      withPinned: catalog,
      whole: catalog,
      unknown: [],
      unknownTools: [],
      sizedFrom: [],
    };
  }

  /** No list names what is up front, so the user's servers count as having been there if there was room for them. */
  find(evidence: Evidence, settings: Settings): PastSetup {
    const { deferredNames, skipsSearch, roomTokens } = evidence;
    const isEager = deferredNames.length === 0;
    if (evidence.conversation.client.isOwnApp) return { ...this.own, policy: isEager ? 'eager' : 'lazy' };
    const candidates = isEager
      ? this.eagerCandidates(evidence, settings)
      : this.candidatesOf(deferredNames, evidence, settings);
    const { catalog, withPinned, whole } = candidates;
    const guess = (policy: PastSetup['policy'], ...catalogs: Catalog[]): PastSetup[] =>
      catalogs.map((present) => ({ ...candidates, policy, present }));
    const guesses = isEager
      ? guess('eager', ...(evidence.conversation.sent ? [catalog] : [whole, catalog]))
      : [...(skipsSearch ? guess('auto', withPinned, catalog) : []), ...guess('lazy', withPinned, catalog)];
    const fits = ({ policy, present }: PastSetup): boolean =>
      recordedPlan(present, settings, policy).openingTokens <= roomTokens * (1 + ROOM_TOLERANCE);
    return guesses.find(fits) ?? at(guesses, guesses.length - 1);
  }

  /** Each known server that was called is there whole, unless it is larger than a request, and so another version. */
  private eagerCandidates(evidence: Evidence, settings: Settings): Candidates {
    const called = evidence.calledServerTools;
    const { sent } = evidence.conversation;
    if (sent) return this.candidatesOf([...called, ...[...sent].filter(splitSentName)], evidence, settings);
    const rest = groups(called, (name) => serverOf(name) as string).flatMap(
      ([server, own]) =>
        this.known
          .find(
            server,
            own.map((name) => splitSentName(name)?.name as string),
          )
          ?.tools.map(({ name }) => mcpName(server, name)) ?? [],
    );
    const sized = this.candidatesOf([...called, ...rest], evidence, settings);
    const { upFront } = recordedPlan(sized.catalog, settings, 'eager').opening;
    return upFront <= evidence.roomTokens ? sized : this.candidatesOf(called, evidence, settings, NONE_KNOWN);
  }

  private candidatesOf(
    listed: readonly string[],
    evidence: Evidence,
    { client, model }: Settings,
    known = this.known,
  ): Candidates {
    const names = unique(listed).sort();
    // A server that was called without being named was pinned. It is in the bill already, under every policy.
    const counted = unique([...names, ...evidence.calledServerTools].map(serverOf)).sort();
    const wereDeferred = evidence.deferredNames.length > 0;
    return cached(
      this.catalogs,
      [client.id, client.load, model.id, known === NONE_KNOWN, wereDeferred, ...counted, ...names].join('\n'),
      () => {
        const builtins = new Map(baselineFor(client, model)?.builtinTools.map(({ name, role }) => [name, role]));
        const named = serversNamed(names, { known, seen: this.seen, size: this.size }, builtins, wereDeferred);
        const others = this.given.filter(
          ({ name }) => !counted.includes(safeName(name)) && !named.sizedFrom.some((source) => source.name === name),
        );
        const withPinned = extend(named.catalog, others.filter(isAllPinned));
        const unpinned = others.filter((server) => !isAllPinned(server));
        return { ...named, withPinned, whole: extend(withPinned, unpinned) };
      },
    );
  }
}

/** The new servers come last and bring no resource tools, so that a tool has the same id in both catalogs. */
function extend(catalog: Catalog, servers: readonly Server[]): Catalog {
  if (servers.length === 0) return catalog;
  return catalogOf([...catalog.servers, ...servers.map((server) => ({ ...server, hasResources: false }))]);
}

function isAllPinned({ alwaysLoad, tools }: Server): boolean {
  return alwaysLoad ?? tools.every((tool) => tool.alwaysLoad);
}
