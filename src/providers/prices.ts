import type { Model } from './models.js';

export const CACHE_LIFETIMES = ['5m', '1h', 'off'] as const;
export type CacheLifetime = (typeof CACHE_LIFETIMES)[number];

export const TTL_SECONDS: Readonly<Record<CacheLifetime, number>> = { '5m': 300, '1h': 3600, off: 0 };
const WRITE_MULTIPLIER: Readonly<Record<CacheLifetime, number>> = { '5m': 1.25, '1h': 2, off: 1 };
const BATCH_MULTIPLIER = 0.5;

/** The tokens that one request is billed for. `inputTokens` is the uncached part, as in the API. */
export interface Usage {
  readonly inputTokens: number;
  readonly cacheWriteTokens: number;
  readonly cacheReadTokens: number;
  readonly outputTokens: number;
}

/** Dollars per million tokens of each kind. */
export interface Rates {
  readonly input: number;
  readonly write: number;
  readonly read: number;
  readonly output: number;
  readonly longPromptTokens: number;
  readonly longPromptMultiplier: number;
}

export function ratesOf(model: Model, lifetime: CacheLifetime, batch = false): Rates {
  const { input, read, output } = model.usdPerMillionTokens;
  const scale = batch ? BATCH_MULTIPLIER : 1;
  return {
    input: input * scale,
    write: input * WRITE_MULTIPLIER[lifetime] * scale,
    read: read * scale,
    output: output * scale,
    longPromptTokens: model.longPrompt?.overTokens ?? Number.POSITIVE_INFINITY,
    longPromptMultiplier: model.longPrompt?.multiplier ?? 1,
  };
}

/** The dollars for one request. Rates can depend on its size, so never price a sum of requests. */
export function priceRequest(rates: Rates, usage: Usage): number {
  const { inputTokens, cacheWriteTokens, cacheReadTokens, outputTokens } = usage;
  const isLong = inputTokens + cacheWriteTokens + cacheReadTokens > rates.longPromptTokens;
  const microUsd =
    inputTokens * rates.input +
    cacheWriteTokens * rates.write +
    cacheReadTokens * rates.read +
    outputTokens * rates.output;
  return (isLong ? microUsd * rates.longPromptMultiplier : microUsd) / 1e6;
}
