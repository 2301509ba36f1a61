import { mean, median, pairs } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import type { Options } from '../../settings/settings.js';
import { type Conversation, contextTokensOf, type History, type Response } from '../../vendors/history.js';
import { fitDistribution } from '../../workload/distribution.js';
import { lifetimeOf } from './bill.js';
import { serverOf, sessionsOf } from './habits.js';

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
  const requestSeconds = median(pauses(false));
  return {
    turns: perSession(
      main.map((conversation) => requestsPerTurn(conversation).length),
      0,
    ),
    toolsNeeded: perSession(
      sessionsOf(history).map(({ calls }) => unique(calls).length),
      2,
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
    // What matters of a wait is whether it outlasts the cache, and one long one would decide a mean.
    pauseSeconds: fitDistribution(pauses(true), 'quantiles'),
    requestSeconds: requestSeconds === undefined ? undefined : Math.round(requestSeconds),
    cache: lifetimeOf(main.flatMap(({ responses }) => responses)),
    warmPrefix: (mean(main, ({ responses }) => Number(at(responses, 0).usage.cacheReadTokens > 0)) ?? 0) > 0.5,
  };
}
