import type { Scenario, ScenarioSettings } from '../policies/scenario.js';
import { cacheLifetime, NO_CACHE } from '../providers/providers.js';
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

/** Measured in public Claude Code sessions: the share that start with a cache read, at two cache lifetimes. */
const WARM_SHARES = { short: { ttlSeconds: 300, share: 0.29 }, long: { ttlSeconds: 3600, share: 0.83 } };

/** The share of sessions that start with the tools and system text cached. */
export function warmShareOf({ settings, toolset }: Scenario): number {
  const { ttlSeconds } = cacheLifetime(toolset.model, settings.cache);
  if (ttlSeconds === 0 || settings.unstableTools) return 0;
  if (settings.warmShare !== undefined) return settings.warmShare;
  if (settings.sharedPrefix) {
    // A session finds the prefix cached if another is running, or ended within the cache's lifetime.
    const { turns, pauseSeconds } = settings as ScenarioSettings & WorkloadSettings;
    const seconds = (turns - 1) * meanOfDistribution(pauseSeconds) + ttlSeconds;
    return settings.isSharingAssumed ? 1 - Math.exp((-settings.sessionsPerMonth * seconds) / MONTH_SECONDS) : 1;
  }
  // Assumed: between the two lifetimes the share grows with the logarithm, and past the longer it stays the same.
  const { short, long } = WARM_SHARES;
  const place = Math.log(ttlSeconds / short.ttlSeconds) / Math.log(long.ttlSeconds / short.ttlSeconds);
  return Math.max(0, short.share + Math.min(1, place) * (long.share - short.share));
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
