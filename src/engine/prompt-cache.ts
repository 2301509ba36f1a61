import type { Scenario, ScenarioSettings } from '../policies/scenario.js';
import { cacheLifetime, NO_CACHE } from '../vendors/models.js';
import { meanOfDistribution } from '../workload/distribution.js';
import type { WorkloadSettings } from '../workload/generate.js';

/** A subagent gets the client's lifetime for subagents, where that is the shorter. */
export function subagentLifetime({ settings: { cache }, toolset: { client, model, setup } }: Scenario): string {
  if (setup?.subagentCache && cache !== NO_CACHE) return setup.subagentCache;
  const { subagentCache = cache } = client;
  const seconds = model.cacheLifetimes[subagentCache]?.ttlSeconds ?? Number.POSITIVE_INFINITY;
  return seconds < cacheLifetime(model, cache).ttlSeconds ? subagentCache : cache;
}

const MONTH_SECONDS = 30 * 24 * 3600;

/**
 * The share of sessions for which others keep the prefix cached. Unless the user says that they do, it takes another
 * session that is running or ended within the cache's lifetime. Sessions are assumed to start at random times.
 */
export function sharedPrefixChance({ settings, toolset }: Scenario): number {
  if (!settings.sharedPrefix || !settings.isSharingAssumed) return Number(settings.sharedPrefix);
  const { turns, pauseSeconds } = settings as ScenarioSettings & WorkloadSettings;
  const seconds =
    (turns - 1) * meanOfDistribution(pauseSeconds) + cacheLifetime(toolset.model, settings.cache).ttlSeconds;
  return 1 - Math.exp((-settings.sessionsPerMonth * seconds) / MONTH_SECONDS);
}

/** The provider's cache of one conversation: how long a prefix it holds, and when that was last used. */
export class PromptCache {
  private cachedTokens = 0;
  private usedAtSeconds = 0;
  private sharedTokens = 0;
  /** Tokens that were cached before the session began, until they too expire. */
  startTokens = 0;

  constructor(
    private readonly ttlSeconds: number,
    private readonly minimumTokens: number,
  ) {}

  /** @param sharedTokens The prefix that other sessions keep cached throughout. */
  start(warmTokens: number, sharedTokens: number, nowSeconds: number): void {
    this.sharedTokens = sharedTokens;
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
