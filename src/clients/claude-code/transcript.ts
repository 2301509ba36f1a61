import { cached } from '../../base/collections.js';
import { asArray, asObject, asText, isObject, type JsonObject, textOf } from '../../base/values.js';
import type { Conversation, LineCounts, LogReader, Response } from '../history.js';
import { blocksOf, MessageLog, type Progress, secondsOf } from '../message-log.js';
import { clientAtVersion, type Product } from '../product.js';

const SEARCH_TOOL = 'ToolSearch';

/** Reads Claude Code's transcripts. */
export class TranscriptReader implements LogReader {
  private readonly log: MessageLog;
  /** The conversations of the file that is being read, and its calls whose results are still wanted. */
  private open = new Map<string, Progress>();
  private calls = new Map<unknown, { response: Response; name: string }>();
  private folder = '';

  constructor(
    counts: LineCounts,
    private readonly product: Product,
  ) {
    this.log = new MessageLog(counts);
  }

  startFile(): void {
    this.open = new Map();
    this.calls = new Map();
  }

  add(line: JsonObject, folder: string): boolean {
    this.folder = folder;
    if (line.type === 'assistant') this.addResponse(line);
    else if (line.type === 'user') this.addUserLine(line);
    else if (line.type === 'attachment') this.addAttachment(line);
    else if (line.type === 'progress') this.addSubagentLine(line);
    else if (line.type === 'system') this.progressOf(line).isCompacted ||= line.subtype === 'compact_boundary';
    else return false;
    return true;
  }

  finish(): Conversation[] {
    return this.log.finish().map((own) => ({ ...own, client: clientAtVersion(this.product, own.version) }));
  }

  private progressOf(line: JsonObject): Progress {
    const isSubagent = line.isSidechain === true;
    const progress = cached(this.open, isSubagent ? `agent ${line.agentId}` : 'main', () =>
      this.log.begin({
        sessionId: asText(line.sessionId),
        isSubagent,
        project: this.folder,
        client: clientAtVersion(this.product, undefined),
      }),
    );
    const { conversation } = progress;
    conversation.version ??= asText(line.version);
    if (conversation.project === this.folder) conversation.project = asText(line.cwd) ?? this.folder;
    return progress;
  }

  /** Older clients wrap each line of a subagent in a `progress` line of the session. */
  private addSubagentLine({ data, sessionId, version, cwd, timestamp, parentToolUseID }: JsonObject): void {
    const { message, agentId = parentToolUseID } = asObject(data);
    if (isObject(message))
      this.add({ timestamp, ...message, sessionId, version, cwd, agentId, isSidechain: true }, this.folder);
  }

  private addAttachment(line: JsonObject): void {
    const { type, addedNames } = asObject(line.attachment);
    if (type === 'deferred_tools_delta')
      for (const name of asArray(addedNames)) this.progressOf(line).conversation.listed.add(this.log.shared(name));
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
      if (result.is_error === true) response.failedCalls = this.log.joined(response.failedCalls, [name]);
      response.loads = this.log.joined(
        response.loads,
        blocksOf(result, 'tool_reference').map((block) => block.tool_name),
      );
    }
  }

  private addResponse(line: JsonObject): void {
    const message = asObject(line.message);
    const response = this.log.addResponse(line, message, this.progressOf(line));
    if (!response) return;
    response.isOnlySearch = response.calls.length === 1 && response.calls[0] === SEARCH_TOOL;
    for (const { id, name } of blocksOf(message, 'tool_use'))
      if (name === SEARCH_TOOL || textOf(name).startsWith('mcp__'))
        this.calls.set(id, { response, name: textOf(name) });
  }
}
