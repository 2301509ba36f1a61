import { groups, sort } from 'd3-array';
import { at, tally, unique } from '../../base/collections.js';
import { splitSentName } from '../../catalog/sent-name.js';
import type { History } from '../../clients/history.js';

/** One server's place in a history. */
export interface ServerUse {
  readonly server: string;
  readonly sessionsListed: number;
  readonly sessionsUsed: number;
  readonly toolsListed: number;
  readonly tools: readonly { readonly name: string; readonly requests: number }[];
}

/** A session with its subagents. */
export interface SessionUse {
  readonly project: string | undefined;
  readonly listed: readonly string[];
  /** One entry for each request that called the tool. */
  readonly calls: readonly string[];
}

export const serverOf = (sentName: string): string | undefined => splitSentName(sentName)?.server;

export function sessionsOf({ conversations }: History): SessionUse[] {
  return groups(conversations, (conversation) => conversation.sessionId ?? conversation).map(([, parts]) => ({
    project: at(parts, 0).project,
    listed: unique(parts.flatMap(({ listed }) => [...listed])).filter(serverOf),
    calls: parts.flatMap(({ responses }) => responses.flatMap(({ calls }) => calls.filter(serverOf))),
  }));
}

export function serverUses(sessions: readonly SessionUse[]): ServerUse[] {
  const sessionsWith = (key: 'listed' | 'calls'): Map<string, number> =>
    tally(sessions.flatMap((session) => unique(session[key].map(serverOf)) as string[]));
  const [listedIn, usedIn] = [sessionsWith('listed'), sessionsWith('calls')];
  const requests = tally(sessions.flatMap(({ calls }) => calls));
  const names = unique([...sessions.flatMap(({ listed }) => listed), ...requests.keys()]);
  const uses = groups(names, (name) => serverOf(name) as string).map(([server, own]) => ({
    server,
    sessionsListed: listedIn.get(server) ?? 0,
    sessionsUsed: usedIn.get(server) ?? 0,
    toolsListed: own.length,
    tools: sort(
      own.flatMap((name) =>
        requests.has(name) ? { name: splitSentName(name)?.name as string, requests: requests.get(name) as number } : [],
      ),
      (tool) => -tool.requests,
    ),
  }));
  return sort(
    uses,
    ({ sessionsUsed }) => -sessionsUsed,
    ({ server }) => server,
  );
}
