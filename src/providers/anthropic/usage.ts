// The `usage` of a Messages response, and what in it changes the price.

import { sum } from 'd3-array';
import { asArray, asObject, asText, type JsonObject } from '../../base/values.js';
import type { Model } from '../model-record.js';
import { lineageOf } from '../provider.js';
import type { Billing, Pass } from '../usage.js';

export const WEB_SEARCH_USD = 0.01;
const NONE: readonly never[] = [];
const MODIFIER_KEYS = ['speed', 'inference_geo', 'service_tier'];
const PLAIN_VALUES = new Set(['', 'standard', 'not_available', 'global']);
const FAST_MODELS = ['claude-opus-4-8', 'claude-opus-5'];
const FIRST_REGIONAL_VERSION = 4.6;
const REGIONAL_MULTIPLIER = 1.1;
/** Older clients log a response as it starts, with a count of output below this. */
const PLACEHOLDER_TOKENS = 30;
const MOST_CHARS_PER_TOKEN = 20;

const count = (value: unknown): number => Math.max(0, Number(value) || 0);

function passOf(usage: JsonObject, model: string): Pass {
  return {
    model: asText(usage.model) ?? model,
    inputTokens: count(usage.input_tokens),
    cacheWriteTokens: count(usage.cache_creation_input_tokens),
    cacheReadTokens: count(usage.cache_read_input_tokens),
    outputTokens: count(usage.output_tokens),
    hourWriteTokens: count(asObject(usage.cache_creation).ephemeral_1h_input_tokens),
  };
}

export function billingOf(message: JsonObject, model: string): Billing {
  const usage = asObject(message.usage);
  const iterations = asArray(usage.iterations).map(asObject);
  const last = iterations.length > 1 ? iterations.findLast(({ type = 'message' }) => type === 'message') : undefined;
  const own = passOf(last ?? usage, model);
  const modifiers = MODIFIER_KEYS.filter((key) => !PLAIN_VALUES.has(String(usage[key] ?? ''))).map(
    (key) => `${key}=${usage[key]}`,
  );
  if (/^(us|eu|apac|jp|au)\.anthropic\./.test(model)) modifiers.push('endpoint=regional');
  const chars = (): number => sum(asArray(message.content), (block) => asText(asObject(block).text)?.length);
  return {
    usage: own,
    otherPasses: last ? iterations.flatMap((pass) => (pass === last ? [] : passOf(pass, model))) : NONE,
    modifiers: modifiers.length > 0 ? modifiers : NONE,
    webSearches: count(asObject(usage.server_tool_use).web_search_requests),
    hasPlaceholder:
      own.outputTokens < PLACEHOLDER_TOKENS &&
      (message.stop_reason === null || chars() > MOST_CHARS_PER_TOKEN * own.outputTokens),
  };
}

export function claudeMultiplierOf(modifier: string, model: Model): number | undefined {
  const { version } = lineageOf(model.id);
  return {
    'speed=fast': FAST_MODELS.includes(model.id) ? 2 : undefined,
    'inference_geo=us': version >= FIRST_REGIONAL_VERSION ? REGIONAL_MULTIPLIER : 1,
    'endpoint=regional': version >= 4.5 ? REGIONAL_MULTIPLIER : 1,
    'service_tier=batch': model.batchMultiplier,
  }[modifier];
}
