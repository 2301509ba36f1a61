import { sum } from 'd3-array';
import { priceRequest, ratesOf } from '../../engine/price.js';
import type { BilledTokens, Response } from '../../vendors/history.js';
import type { Model } from '../../vendors/records.js';

export interface Bill extends BilledTokens {
  readonly requests: number;
  /** At list prices, for the requests whose model is known. Null where none is. */
  readonly usd: number | null;
  /** The part of `usd` that is for input, cached or not. */
  readonly inputUsd: number | null;
  readonly unpriced: readonly { readonly model: string; readonly requests: number }[];
}

/** A request's cost, with each cache write at the rate of its own lifetime. */
function priceResponse({ usage }: Response, model: Model): { usd: number; inputUsd: number } {
  const [short, long] = [ratesOf(model, '5m'), ratesOf(model, '1h')];
  const longShare = usage.cacheWriteTokens > 0 ? Math.min(1, usage.hourWriteTokens / usage.cacheWriteTokens) : 0;
  const rates = { ...short, write: short.write + longShare * (long.write - short.write) };
  return { usd: priceRequest(rates, usage), inputUsd: priceRequest({ ...rates, output: 0 }, usage) };
}

export function billOf(responses: Iterable<Response>, modelOf: (id: string) => Model | undefined): Bill {
  const bill = {
    requests: 0,
    inputTokens: 0,
    cacheWriteTokens: 0,
    cacheReadTokens: 0,
    outputTokens: 0,
    usd: null as number | null,
    inputUsd: null as number | null,
  };
  const unpriced = new Map<string, number>();
  for (const response of responses) {
    bill.requests++;
    for (const key of ['inputTokens', 'cacheWriteTokens', 'cacheReadTokens', 'outputTokens'] as const)
      bill[key] += response.usage[key];
    const model = modelOf(response.model);
    if (model) {
      const { usd, inputUsd } = priceResponse(response, model);
      bill.usd = (bill.usd ?? 0) + usd;
      bill.inputUsd = (bill.inputUsd ?? 0) + inputUsd;
    } else unpriced.set(response.model, (unpriced.get(response.model) ?? 0) + 1);
  }
  return { ...bill, unpriced: [...unpriced].map(([model, requests]) => ({ model, requests })) };
}

/** The cache lifetime under which most of these requests' tokens were written. */
export function lifetimeOf(responses: readonly Response[]): string {
  const written = sum(responses, ({ usage }) => usage.cacheWriteTokens);
  if (written + sum(responses, ({ usage }) => usage.cacheReadTokens) === 0) return 'off';
  return sum(responses, ({ usage }) => usage.hourWriteTokens) > written / 2 ? '1h' : '5m';
}
