import { CLAUDE_RULES } from '../anthropic/models.js';
import type { Provider } from '../provider.js';

export const ALIBABA: Provider = {
  id: 'alibaba',
  defaultModel: 'qwen3.7-max',
  models: [
    {
      ...CLAUDE_RULES,
      id: 'qwen3.7-max',
      provider: 'alibaba',
      asOf: '2027-01-08',
      source: "International list prices, from a public price table. Resellers' input prices run from $1.71 to $2.70",
      grades: { prices: 'S', speed: 'A', cacheLifetime: 'A', cacheMinimum: 'A', tokenCounts: 'A' },
      usdPerMillionTokens: { input: 2.5, read: 0.5, output: 7.5 },
      windowTokens: 1_000_000,
      cacheLifetimes: { '5m': { ttlSeconds: 300, writeMultiplier: 1 } },
      cacheMinimumTokens: 1024,
      preambleTokens: 0,
      generation: 'o200k',
      supportsToolSearch: false,
    },
  ],
  readModelName: (name) => ({
    id: name
      .trim()
      .toLowerCase()
      .replace(/^(qwen|alibaba)\/|-\d{4}-\d\d-\d\d$/g, ''),
  }),
};
