// Gathers Messages responses into conversations, for every client whose logs hold them.

import { sort } from 'd3-array';
import { byWord, cached, unique } from '../base/collections.js';
import { asArray, isObject, type JsonObject, textOf } from '../base/values.js';
import { billingOf } from '../providers/anthropic/usage.js';
import { type Conversation, contextTokensOf, type LineCounts, type Response } from './history.js';

const NONE: readonly string[] = [];

/** How far one conversation has been read. */
export interface Progress {
  readonly conversation: Conversation;
  /** By the id of the message. */
  readonly responses: Map<unknown, Response>;
  /** The response whose line came last, if no other line has followed it. */
  latest: Response | undefined;
  seconds: number | undefined;
  isNewTurn: boolean;
  isCompacted: boolean;
}

/** Memory grows with the requests, and not with the text. */
export class MessageLog {
  private readonly conversations: Conversation[] = [];
  private readonly responses = new Map<string, Response>();
  private readonly copyOf = byWord(String);
  /** Most responses call one tool, so they share a list for each name. */
  private readonly listOf = byWord((name): readonly string[] => [this.copyOf(name)]);

  constructor(private readonly counts: LineCounts) {}

  begin(facts: Omit<Conversation, 'listed' | 'responses'>): Progress {
    const conversation = { ...facts, listed: new Set<string>(), responses: [] };
    this.conversations.push(conversation);
    return {
      conversation,
      responses: new Map(),
      latest: undefined,
      seconds: undefined,
      isNewTurn: true,
      isCompacted: false,
    };
  }

  addResponse(line: JsonObject, message: JsonObject, progress: Progress): Response | undefined {
    if (message.model === '<synthetic>' || !isObject(message.usage)) return undefined;
    const model = this.shared(message.model);
    const billing = billingOf(message, model);
    if (!billing) {
      this.counts.unreadable++;
      return undefined;
    }
    // A request starts when the line before it is written; its own lines are stamped as they end.
    const endSeconds = secondsOf(line) ?? secondsOf(message) ?? progress.seconds ?? Number.NaN;
    const fresh: Response = {
      model,
      seconds: progress.seconds ?? endSeconds,
      endSeconds,
      startsTurn: progress.isNewTurn,
      followsCompaction: progress.isCompacted,
      usage: billing.usage,
      otherPasses: billing.otherPasses,
      modifiers: billing.modifiers,
      webSearches: billing.webSearches,
      hasPlaceholder: billing.hasPlaceholder,
      isOnlySearch: false,
      calls: NONE,
      failedCalls: NONE,
      loads: NONE,
    };
    const response = this.identify(
      fresh,
      message.id ?? line.requestId ?? line.uuid,
      line.requestId ?? line.uuid,
      progress,
    );
    if (response !== fresh) this.counts.repeated++;
    if (response !== fresh && (isZeroed(response) || (outputOf(fresh) >= outputOf(response) && !isZeroed(fresh))))
      Object.assign(response, billing);
    response.endSeconds = Math.max(response.endSeconds, endSeconds) || response.endSeconds;
    progress.latest = response;
    progress.seconds = undefined;
    progress.isNewTurn = false;
    progress.isCompacted = false;
    response.calls = this.joined(
      response.calls,
      blocksOf(message, 'tool_use').map(({ name }) => name),
    );
    return response;
  }

  /**
   * A fork repeats the responses of its original, and they count for the one that ended first. A subagent can be
   * logged twice, and the longer log counts.
   */
  finish(): Conversation[] {
    const owned = new Set<Response>();
    return sort(
      this.conversations,
      ({ isSubagent, responses }) => (isSubagent ? -responses.length : (responses.at(-1)?.seconds ?? 0)),
      ({ sessionId }) => sessionId ?? '',
    ).map((conversation) => {
      const inherited = conversation.responses.filter((response) => owned.has(response));
      const responses = conversation.responses.filter((response) => !owned.has(response) && owned.add(response));
      return { ...conversation, inherited: inherited.length > 0 ? inherited : undefined, responses };
    });
  }

  /** One copy of each name serves every line that repeats it. */
  shared(value: unknown): string {
    return this.copyOf(textOf(value));
  }

  joined(names: readonly string[], more: readonly unknown[]): readonly string[] {
    if (names.length === 0 && more.length === 1) return this.listOf(textOf(more[0]));
    return more.length === 0 ? names : unique([...names, ...more.map((name) => this.shared(name))]);
  }

  /** The response that a line belongs to. An id alone does not tell, since a relay can give every response the same. */
  private identify(fresh: Response, id: unknown, requestId: unknown, progress: Progress): Response {
    const known = id === undefined ? undefined : progress.responses.get(id);
    if (
      known &&
      (known === progress.latest ||
        isZeroed(fresh) ||
        isZeroed(known) ||
        (!fresh.startsTurn && contextTokensOf(known) === contextTokensOf(fresh)))
    )
      return known;
    const origin = /^msg_\w{20}/.test(textOf(id)) ? '' : (requestId ?? fresh.endSeconds);
    // A joined text is one flat string, which takes a third of the memory of a template's.
    const key = [id ?? this.counts.lines, origin, contextTokensOf(fresh)].join(' ');
    const response = cached(this.responses, key, () => fresh);
    progress.responses.set(id, response);
    progress.conversation.responses.push(response);
    return response;
  }
}

/** Some clients write a response's line again with its counts at zero. */
function isZeroed({ usage }: Response): boolean {
  return usage.inputTokens + usage.cacheReadTokens + usage.outputTokens === 0;
}

function outputOf({ usage, otherPasses }: Response): number {
  return otherPasses.reduce((total, { outputTokens }) => total + outputTokens, usage.outputTokens);
}

export function blocksOf(holder: JsonObject, type: string): JsonObject[] {
  return asArray(holder.content).filter((block): block is JsonObject => isObject(block) && block.type === type);
}

/** A time is a date, or a number of seconds, or of smaller units, since 1970. Undefined where it cannot be read. */
export function secondsOf({ timestamp, time, created_at, createdAt, created, ts }: JsonObject): number | undefined {
  const given = textOf(timestamp ?? time ?? created_at ?? createdAt ?? created ?? ts).trim();
  // Other spellings of a date are ambiguous.
  if (/^\d{4}-\d\d-\d\d|^\w{3},? /.test(given)) return Date.parse(given) / 1000 || undefined;
  const number = /^\d+(\.\d+)?$/.test(given) ? Number(given) : Number.NaN;
  return [1, 1e3, 1e6, 1e9].map((unit) => number / unit).find((seconds) => seconds < 1e11);
}
