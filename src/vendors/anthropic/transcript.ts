import { sort } from 'd3-array';
import { cached } from '../../base/collections.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../../base/values.js';
import { type Conversation, contextTokensOf, type History, type LineCounts, type Response } from '../history.js';
import { SEARCH_TOOL } from './clients.js';
import { billingOf } from './usage.js';

const NONE: readonly string[] = [];

interface Progress {
  readonly conversation: Conversation;
  /** By the id of the message. */
  readonly responses: Map<unknown, Response>;
  /** The response whose line came last, if no other line has followed it. */
  latest: Response | undefined;
  seconds: number | undefined;
  isNewTurn: boolean;
  isCompacted: boolean;
}

/**
 * Reads Claude Code transcripts, and logs of Messages responses, line by line. Memory grows with the requests and not
 * with the text.
 */
export class TranscriptReader {
  private readonly conversations: Conversation[] = [];
  private readonly counts: LineCounts = { files: 0, lines: 0, repeated: 0, unknownType: 0, unreadable: 0 };
  private readonly responses = new Map<string, Response>();
  private readonly names = new Map<string, string>();
  private readonly logged = new Map<string, Progress>();
  private open = new Map<string, Progress>();
  private calls = new Map<unknown, { response: Response; name: string }>();
  private folder: string | undefined;

  /** @param folder Stands for the project where the lines name none. */
  startFile(folder?: string): void {
    this.counts.files++;
    this.folder = folder;
    this.open = new Map();
    this.calls = new Map();
  }

  addLine(text: string): void {
    if (text.trim() === '') return;
    this.counts.lines++;
    const line = parseLine(text);
    if (line) this.add(line, text);
    else this.counts.unreadable++;
  }

  /**
   * A fork repeats the responses of its original, and they count for the one that ended first. A subagent can be
   * logged twice, and the longer log counts.
   */
  finish(): History {
    const owned = new Set<Response>();
    const conversations = sort(
      this.conversations,
      ({ isSubagent, responses }) => (isSubagent ? -responses.length : (responses.at(-1)?.seconds ?? 0)),
      ({ sessionId }) => sessionId ?? '',
    ).map((conversation) => ({
      ...conversation,
      inherited: conversation.responses.some((response) => owned.has(response))
        ? conversation.responses.filter((response) => owned.has(response))
        : undefined,
      responses: conversation.responses.filter((response) => !owned.has(response) && owned.add(response)),
    }));
    return {
      conversations: sort(
        conversations.filter(({ responses }) => responses.length > 0),
        ({ responses }) => responses[0]?.seconds,
      ),
      counts: this.counts,
    };
  }

  private add(line: JsonObject, text: string): void {
    if (line.type === 'assistant') this.addResponse(line, asObject(line.message), this.progressOf(line));
    else if (line.type === 'user') this.addUserLine(line);
    else if (line.type === 'attachment') this.addAttachment(line);
    else if (line.type === 'progress') this.addSubagentLine(line);
    else if (line.type === 'system') this.progressOf(line).isCompacted ||= line.subtype === 'compact_boundary';
    else this.addOther(line, text);
  }

  private addOther(line: JsonObject, text: string): void {
    const logged = [line, line.response, line.message].find((part) => asObject(part).type === 'message');
    if (logged) this.addLogged(line, asObject(logged));
    else if (text.includes('"usage"')) this.counts.unknownType++;
  }

  /** One copy of each name serves every line that repeats it. */
  private shared(value: unknown): string {
    return cached(this.names, String(value), () => String(value));
  }

  private begin(sessionId: string | undefined, isSubagent: boolean, isFromApi: boolean): Progress {
    const [listed, project] = [new Set<string>(), this.folder];
    const conversation = { sessionId, isSubagent, isFromApi, version: undefined, project, listed, responses: [] };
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

  private progressOf(line: JsonObject): Progress {
    const isSubagent = line.isSidechain === true;
    const progress = cached(this.open, isSubagent ? `agent ${line.agentId}` : 'main', () =>
      this.begin(asText(line.sessionId), isSubagent, false),
    );
    const { conversation } = progress;
    conversation.version ??= asText(line.version);
    if (conversation.project === this.folder) conversation.project = asText(line.cwd) ?? this.folder;
    return progress;
  }

  /** Older clients wrap each line of a subagent in a `progress` line of the session. */
  private addSubagentLine({ data, sessionId, version, cwd, timestamp, parentToolUseID }: JsonObject): void {
    const { message, agentId = parentToolUseID } = asObject(data);
    if (isObject(message)) this.add({ timestamp, ...message, sessionId, version, cwd, agentId, isSidechain: true }, '');
  }

  /** An app's log mixes its sessions, and holds no prompts: a turn ends with a response that calls no tool. */
  private addLogged(line: JsonObject, message: JsonObject): void {
    const id = String(line.session_id ?? line.sessionId ?? line.conversation_id ?? `file ${this.counts.files}`);
    const progress = cached(this.logged, id, () => this.begin(id, false, true));
    const response = this.addResponse(line, message, progress);
    Object.assign(progress, { latest: undefined, isNewTurn: response?.calls.length === 0 });
    if (!response) return;
    for (const { content } of blocksOf(message, 'tool_search_tool_result'))
      response.loads = this.joined(
        response.loads,
        asArray(asObject(content).tool_references).map((reference) => asObject(reference).tool_name),
      );
  }

  private addAttachment(line: JsonObject): void {
    const { type, addedNames } = asObject(line.attachment);
    if (type === 'deferred_tools_delta')
      for (const name of asArray(addedNames)) this.progressOf(line).conversation.listed.add(this.shared(name));
  }

  private addUserLine(line: JsonObject): void {
    const progress = this.progressOf(line);
    const results = blocksOf(asObject(line.message), 'tool_result');
    progress.latest = undefined;
    progress.seconds = secondsOf(line);
    progress.isNewTurn ||= results.length === 0 && line.isMeta !== true && line.isCompactSummary !== true;
    for (const result of results) {
      const { response, name } = this.calls.get(result.tool_use_id) ?? {};
      if (!response) continue;
      if (result.is_error === true) response.failedCalls = this.joined(response.failedCalls, [name]);
      response.loads = this.joined(
        response.loads,
        blocksOf(result, 'tool_reference').map((block) => block.tool_name),
      );
    }
  }

  private addResponse(line: JsonObject, message: JsonObject, progress: Progress): Response | undefined {
    if (message.model === '<synthetic>' || !isObject(message.usage)) return undefined;
    const model = this.shared(message.model);
    const billing = billingOf(message, model);
    // A request starts when the line before it is written; its own lines are stamped as they end.
    const endSeconds = secondsOf(line) ?? progress.seconds ?? progress.conversation.responses.at(-1)?.seconds ?? 0;
    const fresh: Response = {
      model,
      seconds: progress.seconds ?? endSeconds,
      endSeconds,
      startsTurn: progress.isNewTurn,
      followsCompaction: progress.isCompacted,
      ...billing,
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
    if (response !== fresh && outputOf(fresh) >= outputOf(response)) Object.assign(response, billing);
    response.endSeconds = Math.max(response.endSeconds, endSeconds);
    progress.latest = response;
    progress.seconds = undefined;
    progress.isNewTurn = false;
    progress.isCompacted = false;
    const calls = blocksOf(message, 'tool_use');
    response.calls = this.joined(
      response.calls,
      calls.map(({ name }) => name),
    );
    for (const { id, name } of calls)
      if (name === SEARCH_TOOL || String(name).startsWith('mcp__'))
        this.calls.set(id, { response, name: String(name) });
    return response;
  }

  /** The response that a line belongs to. An id alone does not tell, since a relay can give every response the same. */
  private identify(fresh: Response, id: unknown, requestId: unknown, progress: Progress): Response {
    const known = id === undefined ? undefined : progress.responses.get(id);
    if (
      known &&
      (known === progress.latest || (!fresh.startsTurn && contextTokensOf(known) === contextTokensOf(fresh)))
    )
      return known;
    const origin = /^msg_\w{20}/.test(String(id)) ? '' : (requestId ?? fresh.endSeconds);
    const key = `${id ?? this.counts.lines} ${origin} ${contextTokensOf(fresh)}`;
    const response = cached(this.responses, key, () => fresh);
    progress.responses.set(id, response);
    progress.conversation.responses.push(response);
    return response;
  }

  private joined(names: readonly string[], more: readonly unknown[]): readonly string[] {
    return more.length === 0 ? names : [...new Set([...names, ...more.map((name) => this.shared(name))])];
  }
}

function outputOf({ usage, otherPasses }: Response): number {
  return otherPasses.reduce((total, { outputTokens }) => total + outputTokens, usage.outputTokens);
}

function parseLine(text: string): JsonObject | undefined {
  try {
    const line: unknown = JSON.parse(text.trim());
    return isObject(line) ? line : undefined;
  } catch {
    return undefined;
  }
}

function blocksOf(holder: JsonObject, type: string): JsonObject[] {
  return asArray(holder.content).filter((block): block is JsonObject => isObject(block) && block.type === type);
}

/** A time is a date, or a number of seconds or milliseconds since 1970. */
function secondsOf({ timestamp, time, created_at }: JsonObject): number | undefined {
  const given = timestamp ?? time ?? created_at;
  if (typeof given === 'number') return given > 1e11 ? given / 1000 : given;
  return (typeof given === 'string' && Date.parse(given) / 1000) || undefined;
}
