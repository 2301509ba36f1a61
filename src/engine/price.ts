import type { Model } from '../providers/model-record.js';
import { cacheLifetime } from '../providers/providers.js';
import type { BilledTokens } from '../providers/usage.js';

/** Dollars per million tokens of each kind. */
export interface Rates {
  readonly input: number;
  readonly write: number;
  readonly read: number;
  readonly output: number;
  readonly longPromptTokens: number;
  readonly longPromptMultiplier: number;
  readonly longPromptOutputMultiplier: number;
}

export function ratesOf(model: Model, lifetime: string, batch = false): Rates {
  const { input, read, output } = model.usdPerMillionTokens;
  const scale = batch ? model.batchMultiplier : 1;
  return {
    input: input * scale,
    write: input * cacheLifetime(model, lifetime).writeMultiplier * scale,
    read: read * scale,
    output: output * scale,
    longPromptTokens: model.longPrompt?.overTokens ?? Number.POSITIVE_INFINITY,
    longPromptMultiplier: model.longPrompt?.multiplier ?? 1,
    longPromptOutputMultiplier: model.longPrompt?.outputMultiplier ?? model.longPrompt?.multiplier ?? 1,
  };
}

/** The dollars for one request. Rates can depend on its size, so never give this a sum of requests. */
export function priceRequest(rates: Rates, usage: BilledTokens): number {
  const contextTokens = usage.inputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
  return priceTokens(rates, usage, isLongPrompt(rates, contextTokens));
}

export function isLongPrompt(rates: Rates, contextTokens: number): boolean {
  return contextTokens > rates.longPromptTokens;
}

/** The dollars for requests of which either all or none have a long prompt. */
export function priceTokens(rates: Rates, usage: BilledTokens, isLong: boolean): number {
  const { inputTokens, cacheWriteTokens, cacheReadTokens, outputTokens } = usage;
  const input = inputTokens * rates.input + cacheWriteTokens * rates.write + cacheReadTokens * rates.read;
  const output = outputTokens * rates.output;
  return (
    (isLong ? input * rates.longPromptMultiplier + output * rates.longPromptOutputMultiplier : input + output) * 1e-6
  );
}
