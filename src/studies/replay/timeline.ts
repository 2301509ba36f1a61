import { sum } from 'd3-array';
import { at, remembered, unique } from '../../base/collections.js';
import { folded, mcpName } from '../../catalog/sent-name.js';
import { contextTokensOf, type Response } from '../../clients/history.js';
import type { SizedTool } from '../../clients/sized-tool.js';
import { Finder } from '../../engine/finder.js';
import type { Plan } from '../../policies/plan.js';
import { takesExactNames } from '../../search/search.js';
import { CORE_CALL, REPLY, type Step, type Timeline } from '../../workload/timeline.js';
import { UNRECORDED_BUILTINS } from './named-servers.js';

/** What the first request of a step found in the cache. Undefined where a load may have decided that. */
type Read = number | undefined;
/** A request that reads this share of what the one before it left counts as a full hit. */
const FULL_HIT = 0.98;

export interface PastTimeline extends Timeline {
  /** By step, the tokens read from the cache. Infinity is a full hit. */
  readonly reads: readonly Read[];
}

/** The hits and misses that really happened, each moved by what this plan adds to the front of the context. */
export function pastReads({ reads }: PastTimeline, plan: Plan, actual: Plan): Read[] {
  return reads.map((tokens) => {
    if (!tokens) return tokens;
    const key = tokens < actual.openingTokens ? 'prefixTokens' : 'openingTokens';
    return Math.max(0, tokens + plan[key] - actual[key]);
  });
}

/** Each tool's id, by its sent name and by the name that a history gives it. */
const idsByName = remembered(
  (tools: readonly SizedTool[]) =>
    new Map(
      tools.flatMap(
        ({ server, name, sentName, id }) =>
          [
            [server === UNRECORDED_BUILTINS ? name : mcpName(server, folded(name)), id],
            [sentName, id],
          ] as const,
      ),
    ),
);

function readBy({ usage }: Response, before: Response | undefined, loadRewrites: boolean): Read {
  if (!before) return undefined;
  const left = before.usage.cacheReadTokens + before.usage.cacheWriteTokens;
  if (usage.cacheReadTokens >= FULL_HIT * left && usage.cacheReadTokens <= left && left > 0)
    return Number.POSITIVE_INFINITY;
  return loadRewrites && before.loads.length > 0 ? undefined : usage.cacheReadTokens;
}

/**
 * Turns billed requests into a timeline that knows no policy. A request that only searched is left out, and what it
 * loaded becomes a need of the next. Each step adds whatever brings the context under the `actual` plan to its
 * billed size, so another plan differs only by its definitions, names and searches.
 */
export function timelineOf(
  responses: readonly Response[],
  actual: Plan,
  inherited: readonly Response[] = [],
): PastTimeline {
  const { toolset, settings, search } = actual.scenario;
  const { tools } = toolset;
  const loadRewrites = (settings.load ?? toolset.client.load) !== 'append';
  const reads: Read[] = [];
  const ids = idsByName(tools);
  const idsOf = (names: readonly string[]): number[] =>
    names.map((name) => ids.get(name)).filter((id) => id !== undefined);
  const finder = new Finder(actual);
  const steps: Step[] = [];
  const loaded = new Set<number>();
  const loadedBefore = idsOf(inherited.flatMap(({ loads, calls }) => [...loads, ...calls]));
  const tokensToLoad = (wanted: readonly number[]): number =>
    sum(wanted, (id) => {
      if (actual.upFront[id] || loaded.has(id)) return 0;
      loaded.add(id);
      return at(tools, id).loadedTokens;
    });

  let contextTokens = actual.openingTokens;
  let seconds = at(responses, 0).seconds;
  let turn = -1;
  let pending = { needs: [] as number[], outputTokens: 0, isCompacted: false };
  for (const [index, response] of responses.entries()) {
    if (response.startsTurn || index === 0) turn++;
    if (reads.length === steps.length) reads.push(readBy(response, responses[index - 1], loadRewrites));
    pending.isCompacted ||= response.followsCompaction;
    pending.outputTokens += response.usage.outputTokens;
    if (response.isOnlySearch && index < responses.length - 1) {
      pending.needs.push(...idsOf(response.loads));
      continue;
    }

    if (pending.isCompacted) {
      loaded.clear();
      contextTokens = actual.openingTokens;
    }
    // Without deferral nothing was searched for, so the calls themselves are the needs.
    if (!actual.deferred)
      for (const id of idsOf(response.calls)) if (!loadedBefore.includes(id)) pending.needs.push(id);
    const needs = pending.needs.length > 1 ? unique(pending.needs) : pending.needs;
    const searchedFor = needs.find((id) => !actual.upFront[id] && !loaded.has(id));
    const searchOutput = searchedFor === undefined ? 0 : finder.callTokens(searchedFor);
    if (searchedFor !== undefined) contextTokens += searchOutput + tokensToLoad(needs);

    const alsoLoads = idsOf(response.loads);
    const outputTokens = Math.max(0, pending.outputTokens - searchOutput);
    // A model that must search by words finds its tool among other matches, or misses it.
    const sought = actual.deferred || takesExactNames(search) ? undefined : needs.shift();
    const hasEvents = needs.length > 0 || alsoLoads.length > 0 || pending.isCompacted;
    steps.push({
      turn,
      pauseSeconds: Math.max(0, response.seconds - seconds) || 0,
      promptTokens: contextTokensOf(response) - contextTokens,
      tool: sought ?? (response.calls.length > 0 ? CORE_CALL : REPLY),
      outputTokens,
      resultTokens: 0,
      events: hasEvents
        ? { alsoNeeds: needs, alsoLoads, compactToTokens: pending.isCompacted ? 0 : undefined }
        : undefined,
    });
    contextTokens = contextTokensOf(response) + outputTokens + tokensToLoad(alsoLoads);
    seconds = response.seconds;
    pending = { needs: [], outputTokens: 0, isCompacted: false };
  }
  return { steps, reads, isObserved: true };
}
