import { groups, mean, pairs, sort } from 'd3-array';
import { at, tally, unique } from '../../base/collections.js';
import { type Catalog, toolKey } from '../../catalog/catalog.js';
import { splitSentName } from '../../catalog/parse.js';
import { mcpName, safeName } from '../../providers/definition.js';
import { fitDistribution } from '../../workload/distribution.js';
import type { ToolUsage } from '../../workload/needs.js';
import { type Conversation, contextTokensOf, type History, type Response } from '../../workload/transcript.js';
import type { Options } from '../settings.js';

/** One server's place in a history. */
export interface ServerUse {
  readonly server: string;
  readonly sessionsListed: number;
  readonly sessionsUsed: number;
  readonly toolsListed: number;
  readonly tools: readonly { readonly name: string; readonly requests: number }[];
}

/** A session with its subagents. */
interface SessionUse {
  readonly project: string | undefined;
  readonly listed: readonly string[];
  /** One entry for each request that called the tool. */
  readonly calls: readonly string[];
}

const serverOf = (sentName: string): string | undefined => splitSentName(sentName)?.server;

function sessionsOf({ conversations }: History): SessionUse[] {
  return groups(conversations, (conversation) => conversation.sessionId ?? conversation).map(([, parts]) => ({
    project: at(parts, 0).project,
    listed: unique(parts.flatMap(({ listed }) => [...listed])).filter(serverOf),
    calls: parts.flatMap(({ responses }) => responses.flatMap(({ calls }) => calls.filter(serverOf))),
  }));
}

export function countSessions(history: History): number {
  return sessionsOf(history).length;
}

export function serverUses(history: History): ServerUse[] {
  const sessions = sessionsOf(history);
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

/** The share of sessions that used each tool of a catalog. */
export function usageIn(history: History, catalog: Catalog): ToolUsage {
  const sessions = sessionsOf(history);
  const usedIn = tally(sessions.flatMap(({ calls }) => unique(calls)));
  const tools = catalog.servers.flatMap(({ name: server, tools }) => tools.map(({ name }) => ({ server, name })));
  return Object.fromEntries(
    tools.flatMap((tool) => {
      const uses = usedIn.get(mcpName(tool.server, tool.name));
      return uses ? [[toolKey(tool), uses / sessions.length]] : [];
    }),
  );
}

/** Servers that every project pays for and one alone uses. */
export function singleProjectServers(history: History, catalog: Catalog): { server: string; project: string }[] {
  const sessions = sessionsOf(history);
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

function requestsPerTurn({ responses }: Conversation): number[] {
  const turns: number[] = [];
  for (const { startsTurn } of responses)
    turns.push(startsTurn || turns.length === 0 ? 1 : (turns.pop() as number) + 1);
  return turns;
}

/** The workload settings that a history gives. */
export function fitWorkload(history: History): Options {
  const main = history.conversations.filter(({ isSubagent }) => !isSubagent);
  const steps = main.flatMap(({ responses }) => pairs(responses));
  const between = (select: (before: Response, after: Response) => number | undefined): number[] =>
    steps.flatMap(([before, after]) => select(before, after) ?? []).filter((value) => value >= 0);
  const pauses = (startsTurn: boolean): number[] =>
    between((before, after) => (after.startsTurn === startsTurn ? after.seconds - before.seconds : undefined));
  const perSession = (amounts: readonly number[], decimals: number): number | undefined =>
    amounts.length > 0 ? Number(mean(amounts)?.toFixed(decimals)) : undefined;
  return {
    turns: perSession(
      main.map((conversation) => requestsPerTurn(conversation).length),
      0,
    ),
    toolsNeeded: perSession(
      sessionsOf(history).map(({ calls }) => unique(calls).length),
      0,
    ),
    builtinSearches: perSession(
      main.map(({ responses }) => responses.filter(({ loads }) => loads.some((name) => !serverOf(name))).length),
      2,
    ),
    subagents: perSession(
      main.map(() => history.conversations.length / main.length - 1),
      2,
    ),
    requestsPerTurn: fitDistribution(main.flatMap(requestsPerTurn)),
    growthTokens: fitDistribution(between((before, after) => contextTokensOf(after) - contextTokensOf(before))),
    outputTokens: fitDistribution(main.flatMap(({ responses }) => responses.map(({ usage }) => usage.outputTokens))),
    pauseSeconds: fitDistribution(pauses(true)),
    requestSeconds: perSession(pauses(false), 0),
  };
}
