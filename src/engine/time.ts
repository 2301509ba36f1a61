import type { Client } from '../clients/records.js';
import type { Scenario } from '../policies/scenario.js';
import type { Model } from '../providers/model-record.js';
import type { BilledTokens } from '../providers/usage.js';

/** How long the user waits for some requests, given the sum of their tokens. */
export function secondsOfRequests(speed: Model['speed'], usage: BilledTokens, requests = 1): number {
  const reading = (usage.inputTokens + usage.cacheWriteTokens) / speed.uncachedTokensPerSecond;
  return requests * speed.startSeconds + reading + usage.outputTokens / speed.outputTokensPerSecond;
}

export type IdleCompaction = Omit<NonNullable<Client['idleCompaction']>, 'cache'>;
const NEVER: IdleCompaction = { afterSeconds: Number.POSITIVE_INFINITY, fromTokens: Number.POSITIVE_INFINITY };

/** When the client compacts a long conversation that lies idle, just before its cache would expire. */
export function idleCompactionIn({ toolset: { client, setup }, settings, compactAtTokens }: Scenario): IdleCompaction {
  const isOn = setup?.idleCompaction !== false && !settings.keepsIdleContext && Number.isFinite(compactAtTokens);
  return isOn && client.idleCompaction?.cache === settings.cache ? client.idleCompaction : NEVER;
}
