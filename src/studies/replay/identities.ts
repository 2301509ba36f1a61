// One server can go by several names: `linear`, `linear-server` and `claude_ai_Linear`. They are matched by their tools' names.

import { greatest, rollup } from 'd3-array';
import { at, cached, remembered, unique } from '../../base/collections.js';
import { assumedServer } from '../../catalog/assumed-servers.js';
import { toolNamesOf } from '../../catalog/bundled.js';
import type { Server } from '../../catalog/catalog.js';
import { folded, mcpName, plainName, splitSentName } from '../../catalog/sent-name.js';
import type { Conversation, History } from '../../clients/history.js';

/** The tools of a connector that has not been signed in to. They say nothing of which server it is. */
const SIGN_IN_TOOLS = /^(complete_)?authenticat(e|ion)$/;
/** Servers with unlike names are one only if they share this many tools. */
const FEWEST_SHARED_TOOLS = 3;

const foldedNamesOf = remembered((server: Server) => new Set(toolNamesOf(server).map(folded)));

/** Known servers, in which a transcript's can be looked up. */
export class KnownServers {
  private readonly found = new Map<string, Server | null>();

  /** @param groups Searched in turn: the user's own servers, and then the bundled ones. */
  constructor(private readonly groups: readonly (readonly Server[])[]) {}

  /**
   * The known server that a transcript's is: one with a like name and some of the same tools, or with any name and most
   * of the same tools. Failing both, it is the one with exactly this name.
   */
  find(name: string, tools: readonly string[]): Server | undefined {
    return cached(this.found, `${name} ${tools}`, () => this.search(name, tools) ?? null) ?? undefined;
  }

  private search(name: string, tools: readonly string[]): Server | undefined {
    const telling = tools.map(folded).filter((tool) => !SIGN_IN_TOOLS.test(tool));
    const shared = (server: Server): number => telling.filter((tool) => foldedNamesOf(server).has(tool)).length;
    const isKindred = (server: Server): boolean => `${plainName(server.name)}-`.startsWith(`${plainName(name)}-`);
    for (const servers of this.groups) {
      const exact = servers.find((server) => folded(server.name) === folded(name));
      const kindred = servers.filter((server) => isKindred(server) && (shared(server) > 0 || telling.length === 0));
      const match = greatest([...(exact ? [exact] : []), ...kindred], shared);
      if (match && (servers === this.groups[0] || 2 * shared(match) >= telling.length)) return match;
      const alike = telling.length < FEWEST_SHARED_TOOLS ? undefined : greatest(servers, shared);
      if (alike && shared(alike) >= Math.max(FEWEST_SHARED_TOOLS, telling.length / 2)) return alike;
      if (match) return match;
    }
    return undefined;
  }
}

/** The names of every tool that a conversation is known to have had. */
export function toolsHadBy({ listed, sent = new Set(), responses }: Conversation): string[] {
  return unique([...listed, ...sent, ...responses.flatMap(({ calls }) => calls)]);
}

/** For each server's name in a history, the one name that stands for it, and the known server that it is. */
export function identitiesIn(
  { conversations }: History,
  known: KnownServers,
): Map<string, { name: string; server?: Server }> {
  const tools = unique(conversations.flatMap(toolsHadBy)).flatMap((name) => splitSentName(name) ?? []);
  return rollup(
    tools,
    (own) => {
      const { server: sent } = at(own, 0);
      const server = known.find(
        sent,
        own.map(({ name }) => name),
      );
      // A bundled variant, such as notion-hosted, is not what the user calls the server.
      const isVariant = server && plainName(server.name).startsWith(`${plainName(sent)}-`);
      return { name: server && !isVariant ? server.name : plainName(sent), server };
    },
    ({ server }) => server,
  );
}

/** A client that lists only servers is taken to have had all of their tools. */
export function withListedTools(history: History, known: KnownServers): History {
  const conversations = history.conversations.map((conversation) => {
    const { listedServers, responses } = conversation;
    if (!listedServers) return conversation;
    const used = unique(responses.flatMap(({ calls, loads }) => [...calls, ...loads]));
    const listed = [...listedServers].flatMap((server) => {
      const own = used.flatMap((name) =>
        splitSentName(name)?.server === server ? (splitSentName(name)?.name ?? []) : [],
      );
      const { tools } = known.find(server, own) ?? assumedServer({ name: server, reason: '' }, 'typical');
      return unique([...own, ...tools.map(({ name }) => folded(name))]).map((name) => mcpName(server, name));
    });
    return listed.length > 0 ? { ...conversation, listed: new Set(listed) } : conversation;
  });
  return { ...history, conversations };
}
