import { greatest, group } from 'd3-array';
import { cached, compareVersions, tally, unique } from '../../base/collections.js';
import { withAssumedServers } from '../../catalog/assumed-servers.js';
import { type Catalog, toolKey } from '../../catalog/catalog.js';
import { mcpName, safeName, splitSentName } from '../../catalog/sent-name.js';
import type { History } from '../../clients/history.js';
import type { Options } from '../../settings/settings.js';
import type { ToolUsage } from '../../workload/needs.js';
import { evidenceIn } from './evidence.js';
import { fitWorkload } from './fit-workload.js';
import { knownAs } from './named-servers.js';
import { type SessionUse, serverOf, serverUses, sessionsOf } from './uses.js';

/** What a history shows of a catalog's servers. */
export interface Habits {
  readonly sessions: number;
  /** The newest version of the client that ran any. */
  readonly version: string | undefined;
  readonly workload: Options;
  readonly usage: ToolUsage;
  readonly calledBuiltins: ReadonlySet<string>;
  /** Whether the latest session deferred its tools. */
  readonly wasDeferring: boolean;
  /** In the catalog, and neither listed nor called in any session. */
  readonly absentServers: readonly string[];
  /** Called, and not in the catalog. */
  readonly unknownServers: readonly string[];
  /** Servers that every project pays for and one alone uses. */
  readonly singleProjectServers: readonly { readonly server: string; readonly project: string }[];
}

/** The history with each tool called by the name that it has in this catalog, however its client named it. */
function inCatalogsNames(history: History, { servers }: Catalog): History {
  const known = new Map(servers.map((server) => [safeName(server.name), server]));
  const owners = new Map(servers.flatMap((server) => server.tools.map(({ name }) => [name, server] as const)));
  const renamed = new Map<string, string>();
  const rename = (sentName: string, isFromApi: boolean): string =>
    cached(renamed, `${isFromApi} ${sentName}`, () => {
      const { server, name = sentName } = splitSentName(sentName) ?? {};
      const owner = server === undefined ? isFromApi && owners.get(name) : knownAs(server, [name], known);
      return owner ? mcpName(owner.name, name) : sentName;
    });
  const conversations = history.conversations.map(({ listed, responses, ...rest }) => ({
    ...rest,
    listed: new Set([...listed].map((name) => rename(name, false))),
    responses: responses.map((response) => ({
      ...response,
      calls: response.calls.map((name) => rename(name, rest.client.isOwnApp === true)),
    })),
  }));
  return { ...history, conversations };
}

export function habitsIn(history: History, given: Catalog): Habits {
  const catalog = withAssumedServers(given, 'typical');
  const sessions = sessionsOf(inCatalogsNames(history, catalog));
  const uses = serverUses(sessions);
  const [known, seen] = [catalog.servers.map(({ name }) => safeName(name)), uses.map(({ server }) => server)];
  const latest = greatest(evidenceIn(history), ({ conversation }) => conversation.responses.at(-1)?.seconds);
  return {
    wasDeferring: latest !== undefined && latest.deferredNames.length > 0 && !latest.skipsSearch,
    sessions: sessions.length,
    version: greatest(
      history.conversations.flatMap(({ version }) => version ?? []),
      compareVersions,
    ),
    workload: fitWorkload(history, { catalog }),
    usage: usageIn(sessions, catalog),
    calledBuiltins: new Set(history.conversations.flatMap(({ responses }) => responses.flatMap(({ calls }) => calls))),
    absentServers: catalog.servers.flatMap(({ name }) => (seen.includes(safeName(name)) ? [] : name)),
    unknownServers: uses.flatMap(({ server, sessionsUsed }) =>
      sessionsUsed > 0 && !known.includes(server) ? server : [],
    ),
    singleProjectServers: singleProjectServers(sessions, catalog),
  };
}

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
  const projectsWith = (server: string, key: 'listed' | 'calls'): (string | undefined)[] =>
    unique(
      sessions
        .filter((session) => session[key].some((name) => serverOf(name) === safeName(server)))
        .map(({ project }) => project),
    );
  const hasSeveralProjects = unique(sessions.map(({ project }) => project)).length > 1;
  return catalog.servers.flatMap(({ name, scope }) => {
    const [project, another] = projectsWith(name, 'calls');
    const isGlobal = scope === 'user' || (scope === undefined && projectsWith(name, 'listed').length > 1);
    return isGlobal && hasSeveralProjects && project && !another ? { server: name, project } : [];
  });
}
