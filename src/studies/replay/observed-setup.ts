// A transcript says what the client really sent, so it comes before anything that we infer from a config.

import { greatest, groups } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { listSome, plural } from '../../base/format.js';
import { isAssumed } from '../../catalog/assumed-servers.js';
import type { Catalog, Server, Tool, UnknownServer } from '../../catalog/catalog.js';
import type { FoundServers } from '../../catalog/config.js';
import { folded, mcpName, safeName, splitSentName } from '../../catalog/sent-name.js';
import type { Setup } from '../../catalog/setup.js';
import { builtinsWithRole, canRun, findClient, isOlderThan } from '../../clients/clients.js';
import { type Conversation, contextTokensOf, type History } from '../../clients/history.js';
import { isWhollyDenied } from '../../clients/sent-tools.js';
import { AUTO } from '../../policies/auto.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { parsePolicy, planFor } from '../../policies/policies.js';
import { buildScenario } from '../../policies/scenario.js';
import { lookUpModel, NO_CACHE } from '../../providers/providers.js';
import { withDefaults } from '../../settings/settings.js';
import { lifetimeOf } from './bill.js';
import { KnownServers } from './identities.js';
import { serverNamed } from './named-servers.js';

/** Files that were saved together are not newer than one another. */
const SAME_MOMENT_SECONDS = 0.25;
/** How long a prompt is for each of its tokens. Assumed. */
const PROMPT_CHARS_PER_TOKEN = 2.6;

/** The latest main conversation that shows which tools it had. */
function latestWithNames({ conversations }: History): Conversation | undefined {
  const latest = greatest(
    conversations.filter(({ isSubagent }) => !isSubagent),
    ({ responses }) => responses.at(-1)?.seconds,
  );
  return latest && (latest.sent || latest.listed.size > 0) ? latest : undefined;
}

/**
 * The catalog of a found setup, corrected by the project's latest transcript. What has changed in the config since
 * that transcript was written wins.
 */
export function withObserved(
  catalog: Catalog,
  found: FoundServers,
  history: History,
  writtenAt: number,
  bundled: readonly Server[],
): Catalog {
  const latest = latestWithNames(history);
  const { setup } = catalog;
  if (!latest || !setup || !found.changedAt) return catalog;
  const [haveServersChanged, haveSettingsChanged] = [found.changedAt.servers, found.changedAt.settings].map(
    (seconds) => seconds > writtenAt + SAME_MOMENT_SECONDS,
  );
  const configured = new Map([...catalog.servers, ...catalog.missing].map((server) => [safeName(server.name), server]));
  const sent = serversIn(latest, history, catalog, bundled);
  const isOff = (name: string): boolean =>
    found.entries.some((entry) => entry.isDisabled && safeName(entry.name) === name) || isWhollyDenied(name, setup);
  const kept = sent.flatMap((server): Server[] => {
    const own = configured.get(server.name) as Partial<Server> | undefined;
    // No file names a connector, so no change to a file can have removed it.
    if (!own)
      return isOff(server.name) || (haveServersChanged && !server.name.startsWith('claude_ai_')) ? [] : [server];
    if (haveServersChanged && own.tools && !sharesMostTools(own.tools, server.tools)) return [];
    const { name = server.name, alwaysLoad, place, scope, isFromPlugin } = own;
    const tools = haveServersChanged ? server.tools.map((tool) => ({ ...tool, alwaysLoad: undefined })) : server.tools;
    return [{ ...server, name, alwaysLoad, place, scope, isFromPlugin, tools }];
  });
  const isSeen = ({ name }: { name: string }): boolean => kept.some((server) => server.name === name);
  const fromConfig = <T extends { name: string }>(servers: readonly T[]): T[] =>
    servers.filter((server) => haveServersChanged && !isSeen(server));
  const absent = [...configured.values()].filter((server) => !haveServersChanged && !isSeen(server));

  const isToday =
    latest.version !== undefined &&
    !isOlderThan(latest.version, latest.client) &&
    latest.client.id === findClient(latest.client.product).id;
  const facts = isToday && !haveSettingsChanged ? factsIn(latest, { ...split(sent), setup, warnings: [] }) : undefined;
  const own = split(kept);
  const names = (servers: readonly { name: string }[]): string =>
    listSome(
      servers.map(({ name }) => name),
      6,
    );
  const newer = [...fromConfig(catalog.servers), ...fromConfig(catalog.missing)];
  const observed = [
    kept.length > 0 && `the tools of ${names(kept)}`,
    facts && 'the model, the policy and the size of the first request',
  ].filter((fact) => typeof fact === 'string');
  return {
    ...catalog,
    servers: [...own.servers, ...fromConfig(catalog.servers)],
    missing: [...own.missing, ...fromConfig(catalog.missing)],
    unconnected: absent.map(({ name }) => name),
    setup: {
      ...setup,
      ...facts,
      observed,
      unseen: setup.unseen?.filter((item) => !/connectors/.test(item) && !(facts && /hooks|auto memory/.test(item))),
    },
    notes: [
      ...(absent.length > 0 ? [`Your latest session had no tools of ${names(absent)}, so they are left out.`] : []),
      ...(newer.length > 0 ? [`Your config is newer than your latest session, so ${names(newer)} come from it.`] : []),
    ],
    provenance: newer.length > 0 ? catalog.provenance : [],
  };
}

function sharesMostTools(a: readonly Tool[], b: readonly Tool[]): boolean {
  const names = new Set(a.map(({ name }) => folded(name)));
  return 2 * b.filter(({ name }) => names.has(folded(name))).length > Math.max(a.length, b.length);
}

/** The servers of a conversation. Where it deferred, a tool that was sent and never listed was pinned. */
function serversIn(latest: Conversation, { seen }: History, catalog: Catalog, bundled: readonly Server[]): Server[] {
  const { listed, sent = [], withdrawn, client } = latest;
  const known = new KnownServers([catalog.servers, bundled]);
  const names = unique([...listed, ...sent]).filter((name) => !withdrawn?.has(name));
  const hasResources = builtinsWithRole(client, 'resources').some((name) => names.includes(name));
  return groups(
    names.flatMap((name) => splitSentName(name) ?? []),
    ({ server }) => server,
  ).map(([name, own]) => {
    const toolNames = own.map((tool) => tool.name);
    const source = known.find(name, toolNames);
    const server = serverNamed(name, toolNames, source, seen, 'typical');
    const isPinned = (tool: Tool): boolean => listed.size > 0 && !listed.has(mcpName(name, tool.name));
    const tools = server.tools.map((tool) => ({ ...tool, alwaysLoad: isPinned(tool) || undefined }));
    return {
      ...server,
      instructions: server.instructions ?? (server.profiledAs ? source?.instructions : undefined),
      hasResources,
      tools,
    };
  });
}

/** A server is unknown while any of its tools has only an assumed size. */
function split(servers: readonly Server[]): Pick<Catalog, 'servers' | 'missing'> {
  const isKnown = ({ tools }: Server): boolean => !tools.some(isAssumed);
  const unknownOf = (seen: Server): UnknownServer => ({
    name: seen.name,
    alwaysLoad: seen.alwaysLoad,
    toolCount: seen.tools.length,
    seen,
    reason: `your sessions never loaded ${seen.tools.filter(isAssumed).length} of its ${plural(seen.tools.length, 'tool')}`,
  });
  return { servers: servers.filter(isKnown), missing: servers.filter((server) => !isKnown(server)).map(unknownOf) };
}

/** The model, cache and policy that a conversation ran with, and what its first request held that we do not count. */
function factsIn(
  { responses, listed, sent, firstPromptChars = 0, inherited, client }: Conversation,
  catalog: Catalog,
): Partial<Setup> | undefined {
  const setup = catalog.setup as Setup;
  const first = at(responses, 0);
  const model = lookUpModel(first.model);
  if (!model || !canRun(client, model) || inherited || first.followsCompaction) return undefined;
  const ran = listed.size > 0 ? LAZY.name : EAGER.name;
  // A transcript cannot tell an `auto` from the policy that it came to.
  const isSame = setup.policy === ran || setup.policy.startsWith(AUTO) || (listed.size === 0 && !sent);
  const lifetime = lifetimeOf(responses, model);
  const facts = {
    ...(!isSame && { policy: ran, reason: 'as your latest session shows', forced: undefined }),
    model: lookUpModel(setup.model ?? '') === model ? setup.model : model.id,
    cache: lifetime === NO_CACHE ? setup.cache : lifetime,
  };
  const own = { ...catalog, setup: { ...setup, ...facts } };
  const { openingTokens } = planFor(buildScenario(own, withDefaults({}, own)), parsePolicy(own.setup.policy));
  const observed = Math.round(contextTokensOf(first) - firstPromptChars / PROMPT_CHARS_PER_TOKEN - openingTokens);
  // A resumed session starts with its whole past, which is no part of the setup.
  return Math.abs(observed) > 3 * openingTokens ? facts : { ...facts, overhead: { ...setup.overhead, observed } };
}
