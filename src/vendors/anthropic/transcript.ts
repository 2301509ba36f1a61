import { cached } from '../../base/collections.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../../base/values.js';
import type { Conversation, History, LineCounts, Response } from '../history.js';
import { SEARCH_TOOL } from './clients.js';

const NONE: readonly string[] = [];

/** The line types that carry nothing for a replay. Any other is counted as unknown. */
const IGNORED_TYPES = new Set(
  'summary progress file-history-snapshot permission-mode mode last-prompt custom-title ai-title agent-name bridge-session queue-operation'.split(
    ' ',
  ),
);

interface Progress {
  readonly conversation: Conversation;
  seconds: number | undefined;
  isNewTurn: boolean;
  isCompacted: boolean;
}

/** Reads Claude Code transcripts line by line, so that memory grows with the requests and not with the text. */
export class TranscriptReader {
  private readonly conversations: Conversation[] = [];
  private readonly counts: LineCounts = { files: 0, lines: 0, repeated: 0, unknownType: 0, unreadable: 0 };
  private readonly responses = new Map<string, Response>();
  private readonly names = new Map<string, string>();
  private open = new Map<string, Progress>();
  private searches = new Map<unknown, Response>();

  startFile(): void {
    this.counts.files++;
    this.open = new Map();
    this.searches = new Map();
  }

  addLine(text: string): void {
    if (text.trim() === '') return;
    this.counts.lines++;
    const line = parseLine(text);
    if (!line) this.counts.unreadable++;
    else if (line.type === 'assistant') this.addResponse(line);
    else if (line.type === 'user') this.addUserLine(line);
    else if (line.type === 'attachment') this.addAttachment(line);
    else if (line.type === 'system') this.progressOf(line).isCompacted ||= line.subtype === 'compact_boundary';
    else if (!IGNORED_TYPES.has(String(line.type))) this.counts.unknownType++;
  }

  finish(): History {
    return { conversations: this.conversations.filter(({ responses }) => responses.length > 0), counts: this.counts };
  }

  /** One copy of each name serves every line that repeats it. */
  private shared(value: unknown): string {
    return cached(this.names, String(value), () => String(value));
  }

  private progressOf(line: JsonObject): Progress {
    const isSubagent = line.isSidechain === true;
    const progress = cached(this.open, isSubagent ? `agent ${line.agentId}` : 'main', () => {
      const conversation = {
        sessionId: asText(line.sessionId),
        isSubagent,
        version: undefined,
        project: undefined,
        listed: new Set<string>(),
        responses: [],
      };
      this.conversations.push(conversation);
      return { conversation, seconds: undefined, isNewTurn: true, isCompacted: false };
    });
    progress.conversation.version ??= asText(line.version);
    progress.conversation.project ??= asText(line.cwd);
    return progress;
  }

  private addAttachment(line: JsonObject): void {
    const { type, addedNames } = asObject(line.attachment);
    if (type === 'deferred_tools_delta')
      for (const name of asArray(addedNames)) this.progressOf(line).conversation.listed.add(this.shared(name));
  }

  private addUserLine(line: JsonObject): void {
    const progress = this.progressOf(line);
    const results = blocksOf(asObject(line.message), 'tool_result');
    progress.seconds = secondsOf(line);
    progress.isNewTurn ||= results.length === 0 && line.isMeta !== true && line.isCompactSummary !== true;
    for (const result of results) {
      const response = this.searches.get(result.tool_use_id);
      if (response)
        response.loads = this.joined(
          response.loads,
          blocksOf(result, 'tool_reference').map((block) => block.tool_name),
        );
    }
  }

  private addResponse(line: JsonObject): void {
    const message = asObject(line.message);
    if (message.model === '<synthetic>' || !isObject(message.usage)) return;
    const progress = this.progressOf(line);
    const id = String(message.id ?? line.requestId ?? line.uuid ?? `line ${this.counts.lines}`);
    const usage = usageOf(message.usage);
    if (this.responses.has(id)) this.counts.repeated++;
    const response = cached(this.responses, id, () => {
      // A request starts when the line before it is written; its own lines are stamped as they end.
      const seconds = progress.seconds ?? secondsOf(line) ?? progress.conversation.responses.at(-1)?.seconds ?? 0;
      const fresh = {
        model: this.shared(message.model),
        seconds,
        startsTurn: progress.isNewTurn,
        followsCompaction: progress.isCompacted,
        usage,
        calls: NONE,
        loads: NONE,
      };
      progress.conversation.responses.push(fresh);
      return fresh;
    });
    Object.assign(progress, { seconds: undefined, isNewTurn: false, isCompacted: false });
    response.usage = usage;
    const calls = blocksOf(message, 'tool_use');
    response.calls = this.joined(
      response.calls,
      calls.map(({ name }) => name),
    );
    for (const call of calls) if (call.name === SEARCH_TOOL) this.searches.set(call.id, response);
  }

  private joined(names: readonly string[], more: readonly unknown[]): readonly string[] {
    return more.length === 0 ? names : [...new Set([...names, ...more.map((name) => this.shared(name))])];
  }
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

function secondsOf(line: JsonObject): number | undefined {
  return Date.parse(String(line.timestamp)) / 1000 || undefined;
}

function usageOf(usage: JsonObject): Response['usage'] {
  const count = (value: unknown): number => Math.max(0, Number(value) || 0);
  return {
    inputTokens: count(usage.input_tokens),
    cacheWriteTokens: count(usage.cache_creation_input_tokens),
    cacheReadTokens: count(usage.cache_read_input_tokens),
    outputTokens: count(usage.output_tokens),
    hourWriteTokens: count(asObject(usage.cache_creation).ephemeral_1h_input_tokens),
  };
}
