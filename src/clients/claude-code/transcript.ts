import { sum } from 'd3-array';
import { cached } from '../../base/collections.js';
import { asArray, asObject, asText, isObject, type JsonObject, textOf } from '../../base/values.js';
import { sizedTool } from '../../catalog/assumed-servers.js';
import type { CappedSize, Tool } from '../../catalog/catalog.js';
import { safeName, splitSentName } from '../../catalog/sent-name.js';
import { measureLazily } from '../../tokens/size.js';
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
  readonly seen = { tools: new Map<string, Tool>(), instructions: new Map<string, CappedSize>() };
  /** By sent name, when the definition that is kept was sent. */
  private readonly seenAt = new Map<string, number>();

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
    else if (line.type === 'api-request-shape') this.addDefinitions(line, asObject(line.shape).tools, true);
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
    const { type, addedNames, removedNames, addedBlocks, tools, entries } = asObject(line.attachment);
    if (type === 'prompt_snapshot') this.addDefinitions(line, tools, true);
    if (type === 'deferred_tools_record') this.addDefinitions(line, entries, false);
    if (type === 'mcp_instructions_delta')
      for (const [index, name] of asArray(addedNames).entries()) {
        const block = asText(asArray(addedBlocks)[index]);
        if (block)
          this.seen.instructions.set(safeName(textOf(name)), { whole: measureLazily([`\n\n${block}`]), textChars: 0 });
      }
    if (type !== 'deferred_tools_delta') return;
    const { conversation } = this.progressOf(line);
    const added = asArray(addedNames).map((name) => this.log.shared(name));
    for (const name of added) conversation.listed.add(name);
    const withdrawn = [...(conversation.withdrawn ?? []), ...asArray(removedNames).map(textOf)];
    conversation.withdrawn = new Set(withdrawn.filter((name) => !added.includes(name)));
  }

  /** These rows are not documented, so an entry of any other shape is passed over. */
  private addDefinitions(line: JsonObject, entries: unknown, isWholeRequest: boolean): void {
    const definitions = asArray(entries)
      .map((entry) => asObject(asObject(asObject(entry).schema).name ? asObject(entry).schema : entry))
      .filter(({ name }) => typeof name === 'string');
    const { conversation, responses } = this.progressOf(line);
    // A request's later shapes also hold what was loaded since. Only a subagent's is smaller.
    if (
      isWholeRequest &&
      definitions.length > (conversation.sent?.size ?? 0) &&
      (responses.size === 0 || !conversation.sent)
    )
      conversation.sent = new Set(definitions.map(({ name }) => this.log.shared(name)));
    const seconds = secondsOf(line) ?? 0;
    for (const { name: given, description, input_schema } of definitions) {
      const [sentName, name] = [textOf(given), splitSentName(textOf(given))?.name];
      if (name === undefined || !isObject(input_schema) || seconds < (this.seenAt.get(sentName) ?? 0)) continue;
      this.seenAt.set(sentName, seconds);
      const definition = { name: sentName, description: asText(description), input_schema };
      this.seen.tools.set(sentName, sizedTool(name, measureLazily([definition]), measureLazily([sentName])));
    }
  }

  private addUserLine(line: JsonObject): void {
    const progress = this.progressOf(line);
    const results = blocksOf(asObject(line.message), 'tool_result');
    if (progress.responses.size === 0 && line.isMeta !== true) {
      const { content } = asObject(line.message);
      const chars =
        asText(content)?.length ?? sum(blocksOf(asObject(line.message), 'text'), ({ text }) => asText(text)?.length);
      progress.conversation.firstPromptChars = (progress.conversation.firstPromptChars ?? 0) + chars;
    }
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
