import { min, rollup } from 'd3-array';
import { unique } from '../../base/collections.js';
import { splitSentName } from '../../catalog/sent-name.js';
import { type Conversation, contextTokensOf, type History } from '../../clients/history.js';

/** What a whole conversation shows of the setup under which it ran. */
export interface Evidence {
  readonly conversation: Conversation;
  /** The names that were listed as deferred, or loaded. With none, it was eager. */
  readonly deferredNames: readonly string[];
  readonly calledServerTools: readonly string[];
  /** It called a listed tool with success and never searched, as under an `auto` that is below its threshold. */
  readonly skipsSearch: boolean;
  /** Its smallest request, which bounds what every request can have held. */
  readonly roomTokens: number;
}

export function evidenceIn({ conversations }: History): Evidence[] {
  // A subagent's file may not repeat its session's list of names.
  const listedBySession = rollup(
    conversations,
    (parts) => unique(parts.flatMap(({ listed }) => [...listed])),
    ({ sessionId }) => sessionId,
  );
  return conversations.map((conversation) => {
    const { listed: own, sessionId, inherited = [] } = conversation;
    const responses = [...inherited, ...conversation.responses];
    const listed = own.size > 0 || sessionId === undefined ? [...own] : (listedBySession.get(sessionId) ?? []);
    const loads = responses.flatMap((response) => response.loads);
    const calledServerTools = unique(responses.flatMap(({ calls }) => calls)).filter(splitSentName);
    const answered = responses.flatMap(({ calls, failedCalls }) => calls.filter((name) => !failedCalls.includes(name)));
    return {
      conversation,
      deferredNames: unique([...listed, ...loads]),
      calledServerTools,
      skipsSearch: loads.length === 0 && answered.some((name) => splitSentName(name) && listed.includes(name)),
      roomTokens: min(responses, contextTokensOf) as number,
    };
  });
}
