// Codex's session logs, as recorded from 0.177.4. Each file is one thread, and a subagent has a file of its own.

import { unique } from '../../base/collections.js';
import { asArray, asObject, asText, isObject, type JsonObject, textOf } from '../../base/values.js';
import { mcpName, splitSentName } from '../../catalog/sent-name.js';
import type { Conversation, LineCounts, LogReader, Response } from '../history.js';
import { secondsOf } from '../message-log.js';
import { clientAtVersion, type Product } from '../product.js';
import { codexSafe } from './renderings.js';

interface Thread {
  readonly conversation: Conversation & { readonly listedServers: Set<string> };
  /** A subagent's log starts with a copy of its parent's, up to this line. */
  readonly firstOwnOrdinal: number;
  model: string;
  seconds: number | undefined;
  isNewTurn: boolean;
  isCompacted: boolean;
  /** A response's items come before its usage record. */
  items: { calls: number; searches: number };
}

const sentName = (server: unknown, tool: unknown): string =>
  mcpName(codexSafe(textOf(server).replace(/^mcp__/, '')), codexSafe(textOf(tool)));

export class CodexLogReader implements LogReader {
  private readonly conversations: Conversation[] = [];
  private readonly billed = new Set<unknown>();
  private thread: Thread | undefined;

  constructor(
    private readonly counts: LineCounts,
    private readonly product: Product,
  ) {}

  startFile(): void {
    this.thread = undefined;
  }

  add(line: JsonObject): boolean {
    const { type, payload, ordinal } = line;
    if (type === 'session_meta' && isObject(payload)) this.thread ??= this.begin(payload);
    const { thread } = this;
    if (!thread || !isObject(payload)) return false;
    if (Number(ordinal) < thread.firstOwnOrdinal) return true;
    const { conversation, items } = thread;
    const last = conversation.responses.at(-1);
    const item = asObject(payload.item);
    if (type === 'token_usage_record') this.addResponse(thread, payload, secondsOf(line) ?? Number.NaN);
    else if (type === 'turn_context') thread.model = asText(payload.model) ?? thread.model;
    else if (type === 'world_state')
      for (const key of Object.keys(asObject(asObject(payload.state).tools)).filter((name) => name.startsWith('mcp__')))
        conversation.listedServers.add(key.slice('mcp__'.length));
    else if (type === 'compacted') {
      thread.isCompacted = true;
      // After a change of model, the compaction goes to the old one and its record names the new one.
      const model = conversation.responses.at(-2)?.model;
      if (last && model) Object.assign(last, { model, usage: { ...last.usage, model } });
    } else if (payload.type === 'task_started') Object.assign(thread, { isNewTurn: true, seconds: secondsOf(line) });
    else if (
      payload.type === 'tool_search_call' ||
      (payload.type === 'custom_tool_call' && textOf(payload.input).includes('ALL_TOOLS'))
    )
      items.searches++;
    else if (payload.type === 'function_call' || payload.type === 'custom_tool_call') items.calls++;
    else if (last && payload.type === 'tool_search_output')
      last.loads = [
        ...last.loads,
        ...asArray(payload.tools)
          .map(asObject)
          .flatMap(({ name, tools }) =>
            textOf(name).startsWith('mcp__') ? asArray(tools).map((tool) => sentName(name, asObject(tool).name)) : [],
          ),
      ];
    else if (last && payload.type === 'item_completed' && item.type === 'McpToolCall' && item.server !== 'codex')
      last.calls = [...last.calls, sentName(item.server, item.tool)];
    return true;
  }

  finish(): Conversation[] {
    for (const { responses } of this.conversations) attributeFilters(responses);
    return this.conversations;
  }

  private begin(meta: JsonObject): Thread {
    const version = asText(meta.cli_version);
    const conversation = {
      sessionId: asText(meta.session_id ?? meta.id),
      isSubagent: meta.thread_source === 'subagent' || meta.parent_thread_id !== undefined,
      client: clientAtVersion(this.product, version),
      version,
      project: asText(meta.cwd),
      listed: new Set<string>(),
      listedServers: new Set<string>(),
      responses: [],
    };
    this.conversations.push(conversation);
    const firstOwnOrdinal = Number(meta.subagent_history_start_ordinal) || 0;
    return {
      conversation,
      firstOwnOrdinal,
      model: '',
      seconds: undefined,
      isNewTurn: true,
      isCompacted: false,
      items: { calls: 0, searches: 0 },
    };
  }

  /** OpenAI's count of input includes what was read from the cache and what was written to it. */
  private addResponse(thread: Thread, record: JsonObject, endSeconds: number): void {
    const {
      input_tokens,
      cached_input_tokens = 0,
      cache_write_input_tokens = 0,
      output_tokens,
    } = asObject(record.usage);
    const [input, read, written, outputTokens] = [
      input_tokens,
      cached_input_tokens,
      cache_write_input_tokens,
      output_tokens,
    ].map(Number) as [number, number, number, number];
    const { calls, searches } = thread.items;
    thread.items = { calls: 0, searches: 0 };
    if (Number.isNaN(input + read + written + outputTokens)) this.counts.unreadable++;
    else if (this.billed.has(record.response_id)) this.counts.repeated++;
    else {
      this.billed.add(record.response_id ?? record);
      const model = asText(record.model) ?? thread.model;
      thread.conversation.responses.push({
        model,
        seconds: thread.seconds ?? endSeconds,
        endSeconds,
        startsTurn: thread.isNewTurn,
        followsCompaction: thread.isCompacted,
        usage: {
          model,
          inputTokens: Math.max(0, input - read - written),
          cacheReadTokens: read,
          cacheWriteTokens: written,
          hourWriteTokens: 0,
          outputTokens,
        },
        otherPasses: [],
        modifiers: [],
        webSearches: 0,
        hasPlaceholder: false,
        isOnlySearch: searches > 0 && calls === 0,
        calls: calls + searches > 0 ? ['exec'] : [],
        failedCalls: [],
        loads: [],
      });
      Object.assign(thread, { seconds: endSeconds, isNewTurn: false, isCompacted: false });
    }
  }
}

/** Code mode does not log what a filter printed. It is assumed to be the tools that are called before the next filter. */
function attributeFilters(responses: readonly Response[]): void {
  let filter: Response | undefined;
  for (const response of responses) {
    const called = response.calls.filter(splitSentName);
    if (filter) filter.loads = unique([...filter.loads, ...called]);
    if (response.isOnlySearch) filter = response.loads.length === 0 ? response : undefined;
  }
}
