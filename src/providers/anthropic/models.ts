import type { Model, ModelRules } from '../model-record.js';
import type { Provider } from '../provider.js';
import records from './models.json' with { type: 'json' };
import { isRegionalId, REGIONAL } from './usage.js';

export const DEFAULT_MODEL = 'claude-opus-5-6';
export const LONG_WINDOW_SUFFIX = '[1m]';
const LONG_WINDOW_TOKENS = 1_000_000;

export const CLAUDE_RULES: ModelRules = {
  cacheLifetimes: { '5m': { ttlSeconds: 300, writeMultiplier: 1.25 }, '1h': { ttlSeconds: 3600, writeMultiplier: 2 } },
  batchMultiplier: 0.5,
  speed: { startSeconds: 2, outputTokensPerSecond: 75, uncachedTokensPerSecond: 40_000 },
};

/** The tests check these against the schema, so that no run has to. */
export const ANTHROPIC_MODELS = records.models.map((model) => ({
  provider: 'anthropic',
  asOf: records.asOf,
  source: records.source,
  ...CLAUDE_RULES,
  ...model,
})) as Model[];

/** A name can lack `claude-`, and can have a cloud's prefix, a date, dots for dashes and `[1m]`. */
export function readClaudeName(name: string): ReturnType<Provider['readModelName']> {
  const lower = name.trim().toLowerCase();
  const plain = lower
    .replace(LONG_WINDOW_SUFFIX, '')
    .replace(/^.*anthropic[./]/, '')
    .replace(/([-@]\d{8})?(-v\d+(:\d+)?)?$/, '')
    .replaceAll('.', '-');
  return {
    id: plain.startsWith('claude-') ? plain : `claude-${plain}`,
    modifier: isRegionalId(lower) ? REGIONAL : undefined,
    windowTokens: lower.endsWith(LONG_WINDOW_SUFFIX) ? LONG_WINDOW_TOKENS : undefined,
  };
}
