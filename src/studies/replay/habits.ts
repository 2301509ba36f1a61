import { greatest, group } from 'd3-array';
import { byWord, remembered, tally, unique } from '../../base/collections.js';
import { withAssumedServers } from '../../catalog/assumed-servers.js';
import { type Catalog, type Server, toolKey } from '../../catalog/catalog.js';
import { folded, mcpName, plainName, safeName, splitSentName } from '../../catalog/sent-name.js';
import type { History } from '../../clients/history.js';
import type { Options } from '../../settings/settings.js';
import type { ToolUsage } from '../../workload/needs.js';
import { evidenceIn } from './evidence.js';
import { fitWorkload } from './fit-workload.js';
import { identitiesIn, KnownServers, withListedTools } from './identities.js';
import { FEWEST_SESSIONS, type ServerUse, type SessionUse, serverOf, serverUses, sessionsOf } from './uses.js';

/** What a history shows of a catalog's servers. */
export interface Habits {
  readonly sessions: number;
  readonly workload: Options;
  readonly usage: ToolUsage;
  /** The servers, and the tools by sent name, that enough sessions are known to have had and none called. */
  readonly neverUsed: ReadonlySet<string>;
  /** Whether the latest session deferred its tools. */
  readonly wasDeferring: boolean;
  /** In the catalog and never called, but too few sessions are known to have had them. */
  readonly absentServers: readonly string[];
  /** Called, and not in the catalog. */
  readonly unknownServers: readonly string[];
  /** Servers that every project pays for and one alone uses. */
  readonly singleProjectServers: readonly { readonly server: string; readonly project: string }[];
}

/** The sessions, with each tool under the name that it has in this catalog, however its client named it. */
export function inCatalogsNames(history: History, { servers }: Catalog): SessionUse[] {
  const identities = identitiesIn(history, new KnownServers([servers]));
  const owners = new Map(servers.flatMap((server) => server.tools.map(({ name }) => [name, server] as const)));
  const renamed = byWord((sentName) => {
    const { server = '', name = '' } = splitSentName(sentName) ?? {};
    const owner =
      identities.get(server)?.server ?? servers.find((own) => server && plainName(own.name) === plainName(server));
    return owner
      ? mcpName(owner.name, owner.tools.find((tool) => folded(tool.name) === folded(name))?.name ?? name)
      : sentName;
  });
  // An app calls its tools by their bare names.
  return sessionsOf(history, (name, { client }) =>
    client.isOwnApp && owners.has(name) ? mcpName(owners.get(name)?.name as string, name) : renamed(name),
  );
}

export const habitsIn = remembered((past: History, given: Catalog): Habits => {
  const catalog = withAssumedServers(given, 'typical');
  const history = withListedTools(past, new KnownServers([catalog.servers]));
  const sessions = inCatalogsNames(history, catalog);
  const uses = serverUses(sessions);
  const useOf = ({ name }: Server): ServerUse | undefined => uses.find(({ server }) => server === safeName(name));
  const unknownServers = uses.flatMap(({ server, sessionsUsed }) =>
    sessionsUsed > 0 && !catalog.servers.some(({ name }) => safeName(name) === server) ? server : [],
  );
  // An app's requests are taken to have held the whole catalog.
  const isFromApp = history.conversations.every(({ client }) => client.isOwnApp);
  const all = isFromApp
    ? catalog.servers.flatMap(({ name, tools }) => tools.map((tool) => mcpName(name, tool.name)))
    : [];
  const had = tally(sessions.flatMap((session) => unique([...session.had, ...all])));
  const called = new Set([
    ...sessions.flatMap(({ calls }) => calls),
    ...history.conversations.flatMap(({ responses }) => responses.flatMap(({ calls }) => calls)),
  ]);
  const idle = catalog.servers.filter((server) => !useOf(server)?.sessionsUsed);
  const wasThere = (server: Server): boolean =>
    (isFromApp ? sessions.length : (useOf(server)?.sessionsListed ?? 0)) >= FEWEST_SESSIONS;
  // A server that we could not match may be one of the catalog's under another name.
  const isSure = (name: string): boolean => unknownServers.length === 0 || !serverOf(name);
  const latest = greatest(evidenceIn(history), ({ conversation }) => conversation.responses.at(-1)?.seconds);
  return {
    wasDeferring: latest !== undefined && latest.deferredNames.length > 0 && !latest.skipsSearch,
    sessions: sessions.length,
    workload: fitWorkload(history, { catalog: given }),
    usage: usageIn(sessions, catalog),
    neverUsed: new Set([
      ...[...had].flatMap(([name, times]) =>
        times >= FEWEST_SESSIONS && !called.has(name) && isSure(name) ? name : [],
      ),
      ...(unknownServers.length > 0 ? [] : idle.filter(wasThere).map(({ name }) => name)),
    ]),
    absentServers: idle.filter((server) => !wasThere(server)).map(({ name }) => name),
    unknownServers,
    singleProjectServers: singleProjectServers(sessions, catalog),
  };
});

/** A call to a tool that the catalog lacks, as in another version of the server, counts for the server as a whole. */
function usageIn(sessions: readonly SessionUse[], catalog: Catalog): ToolUsage {
  const calls = group(
    sessions.flatMap((session) => unique(session.calls)),
    serverOf,
  );
  return Object.fromEntries(
    catalog.servers.flatMap(({ name: server, tools }) => {
      const keys = new Map(tools.map(({ name }) => [mcpName(server, name), toolKey({ server, name })]));
      const uses = tally((calls.get(safeName(server)) ?? []).map((name) => keys.get(name) ?? server));
      return [...uses].map(([reference, times]) => [reference, Math.min(times / sessions.length, tools.length)]);
    }),
  );
}

function singleProjectServers(sessions: readonly SessionUse[], catalog: Catalog): Habits['singleProjectServers'] {
  const projectsWith = (server: string, key: 'had' | 'calls'): (string | undefined)[] =>
    unique(
      sessions
        .filter((session) => session[key].some((name) => serverOf(name) === safeName(server)))
        .map(({ project }) => project),
    );
  if (unique(sessions.map(({ project }) => project)).length < 2) return [];
  return catalog.servers.flatMap(({ name, scope }) => {
    const [project, another] = projectsWith(name, 'calls');
    const isGlobal = scope === 'user' || (scope === undefined && projectsWith(name, 'had').length > 1);
    return isGlobal && project && !another ? { server: name, project } : [];
  });
}
