import type { Scenario } from '../policies/scenario.js';
import { cacheLifetime, NO_CACHE } from '../vendors/models.js';

/** A subagent gets the client's lifetime for subagents, where that is the shorter. */
export function subagentLifetime({ settings: { cache }, toolset: { client, model, setup } }: Scenario): string {
  if (setup?.subagentCache && cache !== NO_CACHE) return setup.subagentCache;
  const { subagentCache = cache } = client;
  const seconds = model.cacheLifetimes[subagentCache]?.ttlSeconds ?? Number.POSITIVE_INFINITY;
  return seconds < cacheLifetime(model, cache).ttlSeconds ? subagentCache : cache;
}

const MONTH_SECONDS = 30 * 24 * 3600;

/** Whether other sessions keep the prefix cached. Unless the user says so, that takes one in each of the cache's lifetimes. */
export function isPrefixShared({ settings, toolset }: Scenario): boolean {
  const isBusy = settings.sessionsPerMonth * cacheLifetime(toolset.model, settings.cache).ttlSeconds >= MONTH_SECONDS;
  return settings.sharedPrefix && (isBusy || !settings.isSharingAssumed);
}

/** The provider's cache of one conversation: how long a prefix it holds, and when that was last used. */
export class PromptCache {
  private cachedTokens = 0;
  private usedAtSeconds = 0;
  /** Tokens that were cached before the session began, until they too expire. */
  startTokens = 0;

  constructor(
    private readonly ttlSeconds: number,
    private readonly minimumTokens: number,
    /** The prefix that other sessions keep cached throughout. */
    private readonly sharedTokens: number,
  ) {}

  start(warmTokens: number, nowSeconds: number): void {
    this.cachedTokens = Math.max(warmTokens, this.sharedTokens);
    this.startTokens = this.cachedTokens;
    this.usedAtSeconds = nowSeconds;
  }

  /** Whether a request of this size uses the cache at all. */
  accepts(contextTokens: number): boolean {
    return this.ttlSeconds > 0 && contextTokens >= this.minimumTokens;
  }

  /** Gives the tokens that a request reads. It writes the rest, and renews the lifetime from its start. */
  use(contextTokens: number, nowSeconds: number): number {
    if (nowSeconds - this.usedAtSeconds > this.ttlSeconds) this.lose();
    const readTokens = this.cachedTokens < this.minimumTokens ? 0 : Math.min(this.cachedTokens, contextTokens);
    this.cachedTokens = contextTokens;
    this.usedAtSeconds = nowSeconds;
    return readTokens;
  }

  /** Overrules the clock with what a real request found. Infinity keeps all that the cache had. */
  holds(tokens: number, nowSeconds: number): void {
    if (Number.isFinite(tokens)) this.cachedTokens = tokens;
    this.usedAtSeconds = nowSeconds;
  }

  /** All but what other sessions keep cached is lost. */
  lose(): void {
    this.keepOnly(this.sharedTokens);
  }

  /** Something after this many tokens has changed. */
  keepOnly(tokens: number): void {
    this.cachedTokens = Math.min(this.cachedTokens, tokens);
    this.startTokens = Math.min(this.startTokens, tokens);
  }
}
