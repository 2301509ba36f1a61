import { sum } from 'd3-array';
import { at, cached, remembered, tally } from '../../base/collections.js';
import type { Response } from '../../clients/history.js';
import { priceRequest, ratesOf } from '../../engine/price.js';
import { WEB_SEARCH_USD } from '../../providers/anthropic/usage.js';
import type { Model } from '../../providers/model-record.js';
import { lifetimeNames, lookUpModel, multiplierOf, NO_CACHE } from '../../providers/providers.js';
import type { BilledTokens, Pass } from '../../providers/usage.js';

export interface Bill extends BilledTokens {
  readonly requests: number;
  /** At list prices, for the requests whose model is known. Null where none is. */
  readonly usd: number | null;
  /** The part of `usd` that is for input, cached or not. */
  readonly inputUsd: number | null;
  readonly unpriced: readonly { readonly model: string; readonly requests: number }[];
  /** Modifiers whose price is not known, and so is not in `usd`. */
  readonly unknownModifiers: readonly string[];
  /** Requests whose count of output is a placeholder, so that `usd` is too low. */
  readonly placeholders: number;
}

export type ModelFinder = (id: string) => Model | undefined;

/** The user's own records come before the bundled ones. */
export function modelFinder(own: readonly Model[] = []): ModelFinder {
  const models = new Map<string, Model | null>();
  return (id) => cached(models, id, () => lookUpModel(id, own) ?? lookUpModel(id) ?? null) ?? undefined;
}

const ratesFor = remembered((model: Model) => {
  const [shortest = NO_CACHE] = lifetimeNames(model);
  const [short, long] = [ratesOf(model, shortest), ratesOf(model, '1h' in model.cacheLifetimes ? '1h' : shortest)];
  return { short, long, input: { ...short, output: 0 } };
});

/** With each cache write at the rate of its own lifetime. */
function pricePass(pass: Pass, model: Model): { usd: number; inputUsd: number } {
  const { short, long, input } = ratesFor(model);
  const longShare = pass.cacheWriteTokens > 0 ? Math.min(1, pass.hourWriteTokens / pass.cacheWriteTokens) : 0;
  const plain = priceRequest(short, pass);
  const extra = longShare * (priceRequest(long, pass) - plain);
  return { usd: plain + extra, inputUsd: priceRequest(input, pass) + extra };
}

export function multiplierFor({ modifiers }: Response, model: Model): number {
  return modifiers.reduce((product, modifier) => product * (multiplierOf(modifier, model) ?? 1), 1);
}

export function billOf(responses: readonly Response[], modelOf: ModelFinder): Bill {
  const tokens = { inputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: 0 };
  let [usd, inputUsd]: (number | null)[] = [null, null];
  const unpriced: string[] = [];
  const unknownModifiers = new Set<string>();
  for (const response of responses) {
    for (const pass of [response.usage, ...response.otherPasses]) {
      tokens.inputTokens += pass.inputTokens;
      tokens.cacheWriteTokens += pass.cacheWriteTokens;
      tokens.cacheReadTokens += pass.cacheReadTokens;
      tokens.outputTokens += pass.outputTokens;
      const model = modelOf(pass.model);
      if (!model) {
        unpriced.push(pass.model);
        continue;
      }
      const isOwn = pass.model === response.model;
      const [price, multiplier] = [pricePass(pass, model), isOwn ? multiplierFor(response, model) : 1];
      usd = (usd ?? 0) + price.usd * multiplier + (pass === response.usage ? response.webSearches * WEB_SEARCH_USD : 0);
      inputUsd = (inputUsd ?? 0) + price.inputUsd * multiplier;
      for (const modifier of isOwn ? response.modifiers : [])
        if (multiplierOf(modifier, model) === undefined) unknownModifiers.add(`${modifier} on ${model.id}`);
    }
  }
  return {
    requests: responses.length,
    ...tokens,
    usd: usd ?? null,
    inputUsd: inputUsd ?? null,
    unpriced: [...tally(unpriced)].map(([model, requests]) => ({ model, requests })),
    unknownModifiers: [...unknownModifiers],
    placeholders: sum(responses, ({ hasPlaceholder }) => Number(hasPlaceholder)),
  };
}

/** The cache lifetime under which most of these requests' tokens were written. */
export function lifetimeOf(responses: readonly Response[], model?: Model): string {
  const written = sum(responses, ({ usage }) => usage.cacheWriteTokens);
  if (written + sum(responses, ({ usage }) => usage.cacheReadTokens) === 0) return 'off';
  const wanted = sum(responses, ({ usage }) => usage.hourWriteTokens) > written / 2 ? '1h' : '5m';
  return !model || wanted in model.cacheLifetimes ? wanted : at(lifetimeNames(model), 0);
}
