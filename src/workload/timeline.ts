import type { SizedTool } from '../clients/sized-tool.js';
import type { Toolset } from '../clients/toolset.js';
import { tokensIn } from '../tokens/size.js';

/** In place of a tool's id: a call to a tool that is always in context, or the answer that ends a turn. */
export const CORE_CALL = -1;
export const REPLY = -2;

/** What happens around only a few requests. */
export interface StepEvents {
  /** Before the request: this server reconnects. */
  reconnect?: string;
  /** Before the request: the conversation is replaced by one of this size, at no charge. */
  compactToTokens?: number;
  /** Before the request: the cache is lost, for a reason that no policy causes. */
  losesCache?: boolean;
  /** Before the request: these tools must be in context too, and one search gets them all. */
  alsoNeeds?: readonly number[];
  /** Before the request, if its tool is deferred: one search for each of these lists of matches. */
  searches?: readonly (readonly number[])[];
  /** Tools asked for in the request itself, beside its call, and so loaded with no request of their own. */
  alsoLoads?: readonly number[];
  /** After the request: the call runs a subagent. */
  subagent?: readonly Step[];
}

/** One request that the session makes under every policy. Generated sessions share their plain steps. */
export interface Step {
  /** From 0. It can be left out where it is the turn of the step before. */
  readonly turn: number | undefined;
  /** Since the start of the request before it. */
  readonly pauseSeconds: number;
  /** Added to the context before the request. Negative where a real session's context shrank. */
  readonly promptTokens: number;
  /** A tool's id, CORE_CALL or REPLY. */
  readonly tool: number;
  readonly outputTokens: number;
  /** Added to the context after the output. */
  readonly resultTokens: number;
  readonly events: StepEvents | undefined;
}

/** A script with its tools resolved to ids: what the session loop runs. */
export interface Timeline {
  readonly steps: readonly Step[];
  /** Drawn from or read off real sessions, so that its sizes already hold the client's reminders. */
  readonly isObserved: boolean;
}

/** A step with some changes. It names each field, because V8 reads copies made by a spread more slowly. */
export function changed(step: Step, changes: Partial<Step>): Step {
  return {
    turn: changes.turn ?? step.turn,
    pauseSeconds: changes.pauseSeconds ?? step.pauseSeconds,
    promptTokens: changes.promptTokens ?? step.promptTokens,
    tool: changes.tool ?? step.tool,
    outputTokens: changes.outputTokens ?? step.outputTokens,
    resultTokens: changes.resultTokens ?? step.resultTokens,
    events: changes.events ? { ...step.events, ...changes.events } : step.events,
  };
}

/** What stays in context of a server tool's result. A client saves an oversized one to a file. */
export function keptResultTokens(toolset: Toolset, tool: SizedTool, tokens: number, chars = 0): number {
  const limits = toolset.client.results;
  if (!limits || tool.role !== 'mcp') return tokens;
  if (limits.isCut) {
    const kept = Math.min(limits.maxTokens, Math.ceil((tokens * limits.maxChars) / (chars || 1)));
    return kept < tokens ? kept + tokensIn(limits.keptTokens, toolset.encoding) : tokens;
  }
  const { maxResultChars } = tool.source;
  const liftedChars = maxResultChars === undefined ? undefined : Math.min(maxResultChars, limits.mostLiftedChars);
  const isOversized =
    liftedChars === undefined
      ? chars > limits.maxChars || tokens > limits.maxTokens
      : Math.max(chars, tokens) > liftedChars;
  return isOversized ? tokensIn(limits.keptTokens, toolset.encoding) : tokens;
}
