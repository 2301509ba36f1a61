import type { Toolset } from '../clients/toolset.js';
import { tokensIn } from '../tokens/size.js';
import type { RequestKind } from './ledger.js';

/**
 * The notes that a client adds to a conversation after a request.
 * @param requests How many the conversation has made, this one included.
 */
export function reminderTokensAfter(
  { baseline, encoding }: Toolset,
  kind: Exclude<RequestKind, 'compaction'>,
  requests: number,
): number {
  const { reminderTokens, callNoteTokens, loadNoteTokens, periodicReminder } = baseline;
  const { everyRequests = 1, untilRequest = requests, tokens } = periodicReminder ?? {};
  const isDue = requests % everyRequests === 0 && requests <= untilRequest;
  const own = kind === 'call' ? callNoteTokens : loadNoteTokens;
  const noted = kind === 'reply' ? 0 : tokensIn(reminderTokens, encoding) + tokensIn(own, encoding);
  return noted + (isDue ? tokensIn(tokens, encoding) : 0);
}
