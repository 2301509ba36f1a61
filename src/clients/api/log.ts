import { cached } from '../../base/collections.js';
import { asArray, asObject, type JsonObject } from '../../base/values.js';
import type { Conversation, LineCounts, LogReader } from '../history.js';
import { blocksOf, MessageLog, type Progress } from '../message-log.js';
import { clientAtVersion, type Product } from '../product.js';

/** Reads an app's log of Messages responses. It mixes sessions and holds no prompts: a turn ends with a response that calls no tool. */
export class ApiLogReader implements LogReader {
  private readonly log: MessageLog;
  private readonly sessions = new Map<string, Progress>();

  constructor(
    private readonly counts: LineCounts,
    private readonly product: Product,
  ) {
    this.log = new MessageLog(counts);
  }

  add(line: JsonObject, folder: string): boolean {
    const message = [line, line.response, line.message].map(asObject).find(({ type }) => type === 'message');
    if (!message) return false;
    const id = String(line.session_id ?? line.sessionId ?? line.conversation_id ?? `file ${this.counts.files}`);
    const progress = cached(this.sessions, id, () =>
      this.log.begin({
        sessionId: id,
        isSubagent: false,
        project: folder,
        client: clientAtVersion(this.product, undefined),
      }),
    );
    const response = this.log.addResponse(line, message, progress);
    Object.assign(progress, { latest: undefined, isNewTurn: response?.calls.length === 0 });
    if (!response) return true;
    for (const { content } of blocksOf(message, 'tool_search_tool_result'))
      response.loads = this.log.joined(
        response.loads,
        asArray(asObject(content).tool_references).map((reference) => asObject(reference).tool_name),
      );
    return true;
  }

  finish(): Conversation[] {
    return this.log.finish();
  }
}
