import { sort } from 'd3-array';
import { cached } from '../../base/collections.js';
import { asArray, asObject, type JsonObject, textOf } from '../../base/values.js';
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
    const message = [line, line.response, line.message, asObject(line.result).message]
      .map(asObject)
      .find(({ type }) => type === 'message');
    if (!message) return false;
    const id = textOf(
      line.session_id ?? line.sessionId ?? line.conversation_id ?? line.custom_id ?? `file ${this.counts.files}`,
    );
    const progress = cached(this.sessions, id, () =>
      this.log.begin({
        sessionId: id,
        isSubagent: false,
        project: folder,
        client: clientAtVersion(this.product, undefined),
      }),
    );
    const response = this.log.addResponse(line, message, progress);
    Object.assign(progress, { latest: undefined, isNewTurn: false });
    if (!response) return true;
    for (const { content } of blocksOf(message, 'tool_search_tool_result'))
      response.loads = this.log.joined(
        response.loads,
        asArray(asObject(content).tool_references).map((reference) => asObject(reference).tool_name),
      );
    return true;
  }

  finish(): Conversation[] {
    // A log can be in any order, so turns are found only once each session is sorted.
    return this.log.finish().map((conversation) => {
      const { responses: logged } = conversation;
      const responses = logged.every(({ seconds }) => seconds >= 0) ? sort(logged, ({ seconds }) => seconds) : logged;
      for (const [index, response] of responses.entries()) response.startsTurn = !responses[index - 1]?.calls.length;
      return { ...conversation, responses };
    });
  }
}
