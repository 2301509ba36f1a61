import { extent, group, groups, sort } from 'd3-array';
import { at, byWord, tally, unique } from '../../base/collections.js';
import { splitSentName } from '../../catalog/sent-name.js';
import { baselineFor } from '../../clients/baseline.js';
import { isOlderThan } from '../../clients/clients.js';
import type { Conversation, History } from '../../clients/history.js';
import { lookUpModel } from '../../providers/providers.js';
import { toolsHadBy } from './identities.js';

/** One server's place in a history. */
export interface ServerUse {
  readonly server: string;
  /** The other names that it went by. */
  readonly aliases: readonly string[];
  /** The sessions that are known to have had it. */
  readonly sessionsListed: number;
  readonly sessionsUsed: number;
  readonly toolsListed: number;
  readonly tools: readonly { readonly name: string; readonly requests: number }[];
}

/** A session with its subagents. */
export interface SessionUse {
  readonly project: string | undefined;
  readonly seconds: number;
  /** Every tool that it is known to have had, built-ins included. */
  readonly had: readonly string[];
  /** One entry for each request that called a server's tool. */
  readonly calls: readonly string[];
}

export const serverOf = (sentName: string): string | undefined => splitSentName(sentName)?.server;
export const sessionKey = (conversation: Conversation): unknown => conversation.sessionId ?? conversation;

/** @param rename Gives the name under which a tool is counted. */
export function sessionsOf(
  { conversations }: History,
  rename: (name: string, from: Conversation) => string = String,
): SessionUse[] {
  return groups(conversations, sessionKey).map(([, parts]) => ({
    project: at(parts, 0).project,
    seconds: at(at(parts, 0).responses, 0).seconds,
    had: unique(
      parts.flatMap((part) => [...toolsHadBy(part), ...recordedBuiltins(part)].map((name) => rename(name, part))),
    ),
    calls: parts.flatMap((part) =>
      part.responses
        .flatMap(({ calls }) => calls)
        .map((name) => rename(name, part))
        .filter(serverOf),
    ),
  }));
}

/** Where a log does not say what was sent, a session had the built-ins of its client's record, unless it is older than that. */
function recordedBuiltins({ sent, version, client, responses, isSubagent }: Conversation): string[] {
  const model = lookUpModel(at(responses, 0).model);
  if (sent || isSubagent || !version || !model || isOlderThan(version, client)) return [];
  return baselineFor(client, model)?.builtinTools.map(({ name }) => name) ?? [];
}

/** @param nameOf Gives the one name of a server that goes by several. */
export function serverUses(sessions: readonly SessionUse[], nameOf: (sent: string) => string = String): ServerUse[] {
  const ownerOf = byWord((name) => nameOf(serverOf(name) ?? ''));
  const sessionsWith = (key: 'had' | 'calls'): Map<string, number> =>
    tally(sessions.flatMap((session) => unique(session[key].map(ownerOf))));
  const [hadIn, usedIn] = [sessionsWith('had'), sessionsWith('calls')];
  const calls = group(
    sessions.flatMap((session) => session.calls),
    ownerOf,
  );
  const toolOf = (name: string): string => splitSentName(name)?.name as string;
  const uses = groups(unique(sessions.flatMap(({ had }) => had)).filter(serverOf), ownerOf).map(([server, own]) => ({
    server,
    aliases: unique(own.map(serverOf) as string[]).filter((name) => name !== server),
    sessionsListed: hadIn.get(server) ?? 0,
    sessionsUsed: usedIn.get(server) ?? 0,
    toolsListed: unique(own.map(toolOf)).length,
    tools: sort(tally(calls.get(server)?.map(toolOf) ?? []), ([, requests]) => -requests).map(([name, requests]) => ({
      name,
      requests,
    })),
  }));
  return sort(
    uses,
    ({ sessionsUsed }) => -sessionsUsed,
    ({ server }) => server,
  );
}

/** Fewer sessions than this say too little about a month, or about what is never used. */
export const FEWEST_SESSIONS = 5;
const DAY_SECONDS = 24 * 3600;
/** A few busy days say little of a whole month, so a history is taken to span a week at least. */
const FEWEST_DAYS = 7;

/** How many sessions start in 30 days, going by their dates. Undefined where they have none. */
export function sessionsPerMonthOf(sessions: readonly SessionUse[]): number | undefined {
  const [first, last] = extent(sessions, ({ seconds }) => seconds);
  if (first === undefined || sessions.length < 2) return undefined;
  // The time from the first start to the last holds one gap fewer than there are sessions.
  const days = (((last - first) / DAY_SECONDS) * sessions.length) / (sessions.length - 1);
  return (30 * sessions.length) / Math.max(FEWEST_DAYS, days);
}
