import { CLAUDE_RULES } from '../anthropic/models.js';
import type { Model } from '../model-record.js';
import type { Provider } from '../provider.js';

/** Dollars per million tokens of input, cache reads and output, and the fewest tokens that are cached. */
const FIGURES: Readonly<Record<string, readonly [number, number, number, number]>> = {
  '4-argon': [4, 0.2, 20, 4096],
  '3.8-flash': [1.5, 0.15, 7.5, 4096],
  '3.5-flash': [1.5, 0.15, 9, 4096],
  '3.5-flash-lite': [0.3, 0.03, 2.5, 4096],
  '3.1-pro-preview': [2, 0.2, 12, 4096],
  '2.5-pro': [1.25, 0.125, 10, 2048],
};

export const GOOGLE: Provider = {
  id: 'google',
  defaultModel: 'gemini-3.1-pro-preview',
  models: Object.entries(FIGURES).map(
    ([name, [input, read, output, cacheMinimumTokens]]): Model => ({
      ...CLAUDE_RULES,
      id: `gemini-${name}`,
      provider: 'google',
      asOf: '2027-01-05',
      source: "Prices from genai-prices and LiteLLM; cache rules from Google's documentation",
      grades: { prices: 'S', speed: 'A', cacheLifetime: 'A', tokenCounts: 'A' },
      usdPerMillionTokens: { input, read, output },
      longPrompt: name.includes('pro') ? { overTokens: 200_000, multiplier: 2, outputMultiplier: 1.5 } : undefined,
      windowTokens: 1_048_576,
      // Google promises no hit and gives no lifetime.
      cacheLifetimes: { '5m': { ttlSeconds: 300, writeMultiplier: 1 } },
      cacheMinimumTokens,
      preambleTokens: 0,
      generation: 'o200k',
      supportsToolSearch: false,
    }),
  ),
  readModelName: (name) => ({
    id: name
      .trim()
      .toLowerCase()
      .replace(/^(google|models)\/|-customtools$/g, ''),
  }),
};
