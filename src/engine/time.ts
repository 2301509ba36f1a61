import type { Scenario } from '../policies/scenario.js';
import type { Client, Model } from '../vendors/records.js';

/** How long the user waits for one request. */
export function requestSeconds(speed: Model['speed'], uncachedTokens: number, outputTokens: number): number {
  return (
    speed.startSeconds + uncachedTokens / speed.uncachedTokensPerSecond + outputTokens / speed.outputTokensPerSecond
  );
}

export type IdleCompaction = Omit<NonNullable<Client['idleCompaction']>, 'cache'>;
const NEVER: IdleCompaction = { afterSeconds: Number.POSITIVE_INFINITY, fromTokens: Number.POSITIVE_INFINITY };

/** When the client compacts a long conversation that lies idle, just before its cache would expire. */
export function idleCompactionIn({ toolset: { client, setup }, settings, compactAtTokens }: Scenario): IdleCompaction {
  const isOn = setup?.idleCompaction !== false && !settings.keepsIdleContext && Number.isFinite(compactAtTokens);
  return isOn && client.idleCompaction?.cache === settings.cache ? client.idleCompaction : NEVER;
}
