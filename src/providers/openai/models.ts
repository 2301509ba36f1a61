import { CLAUDE_RULES } from '../anthropic/models.js';
import type { Model } from '../model-record.js';
import type { Provider } from '../provider.js';

/** Dollars per million tokens of input, cache reads and output, and the window that Codex gives the model. */
const FIGURES: Readonly<Record<string, readonly [number, number, number, number]>> = {
  '6.3-astra': [8, 0.4, 40, 272_000],
  '6.2-astra': [8, 0.4, 40, 272_000],
  '6.2-sol': [2, 0.1, 10, 500_000],
  '6.1-sol': [2, 0.1, 10, 500_000],
  '6.1-terra': [1, 0.05, 5, 500_000],
  '6-astra': [10, 1, 50, 272_000],
  '6-sol': [2, 0.2, 10, 272_000],
  '6-luna': [0.1, 0.01, 0.5, 272_000],
  '5.6-sol': [4, 0.4, 20, 272_000],
  '5.6-terra': [2, 0.2, 12, 272_000],
  '5.6-luna': [0.2, 0.02, 1.2, 272_000],
  '5.5': [5, 0.5, 30, 272_000],
};

const PAID_WRITES = {
  '30m': { ttlSeconds: 1800, writeMultiplier: 1.25 },
  '12h': { ttlSeconds: 43_200, writeMultiplier: 2.5 },
};
const FREE_WRITES = { '24h': { ttlSeconds: 86_400, writeMultiplier: 1 } };

export const OPENAI_MODELS: readonly Model[] = Object.entries(FIGURES).map(
  ([name, [input, read, output, windowTokens]]) => ({
    id: `gpt-${name}`,
    provider: 'openai',
    asOf: '2027-01-04',
    source: "Prices from genai-prices and LiteLLM; cache rules from OpenAI's documentation",
    grades: { prices: 'S', speed: 'A' },
    usdPerMillionTokens: { input, read, output },
    longPrompt: { overTokens: 272_000, multiplier: 2, outputMultiplier: 1.5 },
    windowTokens,
    cacheLifetimes: name === '5.5' ? FREE_WRITES : PAID_WRITES,
    cacheMinimumTokens: 1024,
    batchMultiplier: 0.5,
    speed: CLAUDE_RULES.speed,
    preambleTokens: 0,
    generation: 'o200k',
    supportsToolSearch: true,
  }),
);

/** The fast tier, which costs about twice as much. That figure is second-hand. */
export const PRIORITY = 'service_tier=priority';

export const OPENAI: Provider = {
  multiplierOf: (modifier, model) => ({ [PRIORITY]: 2, 'service_tier=batch': model.batchMultiplier })[modifier],
  id: 'openai',
  models: OPENAI_MODELS,
  defaultModel: 'gpt-6.3-astra',
  readModelName: (name) => ({
    id: name
      .trim()
      .toLowerCase()
      .replace(/^openai\//, '')
      .replace(/-\d{4}-\d\d-\d\d$/, ''),
  }),
};
