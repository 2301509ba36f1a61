// The `usage` of a Messages response, and what in it changes the price.

import { sum } from 'd3-array';
import { asArray, asObject, asText, field, type JsonObject, textOf } from '../../base/values.js';
import type { Model } from '../model-record.js';
import { lineageOf } from '../provider.js';
import type { Billing, Pass } from '../usage.js';

export const WEB_SEARCH_USD = 0.01;
const NONE: readonly never[] = [];
const MODIFIER_KEYS = ['speed', 'inference_geo', 'service_tier'];
const PLAIN_VALUES = new Set(['', 'standard', 'not_available', 'global']);
export const FAST = 'speed=fast';
export const REGIONAL = 'endpoint=regional';
const FAST_MODELS = ['claude-opus-4-8', 'claude-opus-5', 'claude-opus-5-5', 'claude-fable-5-2'];
const FIRST_REGIONAL_VERSION = 4.6;
const REGIONAL_MULTIPLIER = 1.1;
/** Older clients log a response as it starts, with a count of output below this. */
const PLACEHOLDER_TOKENS = 30;
const MOST_CHARS_PER_TOKEN = 20;

/** A cloud's id of a model in one region, by itself or inside an ARN or a gateway's name. */
export function isRegionalId(name: string): boolean {
  return /(^|[/:])(?!global\.)[a-z-]+\.anthropic\./.test(name);
}

/** An absent count is zero, and one that cannot be read is NaN. */
function countIn(usage: JsonObject, key: string): number {
  const value = usage[key] ?? field(usage, key) ?? 0;
  return typeof value !== 'object' && Number(value) >= 0 ? Number(value) : Number.NaN;
}

function passOf(usage: JsonObject, model: string): Pass {
  const writes = asObject(usage.cache_creation ?? usage.cacheCreation);
  const hourWriteTokens = countIn(writes, 'ephemeral_1h_input_tokens');
  return {
    model: asText(usage.model) ?? model,
    inputTokens: countIn(usage, 'input_tokens'),
    // Some clients zero a row's counts, and leave only its writes by lifetime.
    cacheWriteTokens:
      countIn(usage, 'cache_creation_input_tokens') ||
      Number(usage.cacheWriteInputTokens ?? 0) ||
      hourWriteTokens + countIn(writes, 'ephemeral_5m_input_tokens'),
    cacheReadTokens: countIn(usage, 'cache_read_input_tokens'),
    outputTokens: countIn(usage, 'output_tokens'),
    hourWriteTokens,
  };
}

/** The pass that answered, and the others that were billed. */
function passesOf(message: JsonObject, usage: JsonObject, model: string): [Pass, readonly Pass[]] {
  const searches = asArray(message.content).filter(
    (block) => asObject(block).type === 'tool_search_tool_result',
  ).length;
  const iterations = asArray(usage.iterations).map(asObject);
  if (iterations.length < 2) {
    const whole = passOf(usage, model);
    if (searches === 0) return [whole, NONE];
    // Each hosted search reads the context once more. Without `iterations`, the passes are assumed to be equal.
    const part = (share: number): Pass => ({
      ...whole,
      inputTokens: Math.round(share * whole.inputTokens),
      cacheWriteTokens: Math.round(share * whole.cacheWriteTokens),
      cacheReadTokens: Math.round(share * whole.cacheReadTokens),
      hourWriteTokens: Math.round(share * whole.hourWriteTokens),
    });
    return [part(1 / (searches + 1)), [{ ...part(searches / (searches + 1)), outputTokens: 0, isSearch: true }]];
  }
  const last = iterations.findLast(({ type = 'message' }) => type === 'message' || type === 'fallback_message');
  // An attempt that was declined before any output is not billed.
  const isFree = (pass: JsonObject): boolean => last?.type === 'fallback_message' && !pass.output_tokens;
  const others = iterations.filter((pass) => last && pass !== last && !isFree(pass));
  return [
    passOf(last ?? usage, model),
    others.map((pass) => ({ ...passOf(pass, model), isSearch: searches > 0 && pass.type === last?.type })),
  ];
}

/** Undefined where the usage cannot be read. */
export function billingOf(message: JsonObject, model: string): Billing | undefined {
  const usage = asObject(message.usage);
  const [own, otherPasses] = passesOf(message, usage, model);
  const hasInput = (usage.input_tokens ?? field(usage, 'input_tokens')) !== undefined;
  if (!hasInput || Number.isNaN(own.inputTokens + own.cacheWriteTokens + own.cacheReadTokens + own.outputTokens))
    return undefined;
  const modifiers = MODIFIER_KEYS.filter((key) => !PLAIN_VALUES.has(textOf(usage[key] ?? ''))).map(
    (key) => `${key}=${usage[key]}`,
  );
  if (model.includes('.') && isRegionalId(model)) modifiers.push(REGIONAL);
  const chars = (): number => sum(asArray(message.content), (block) => asText(asObject(block).text)?.length);
  return {
    usage: own,
    otherPasses,
    modifiers: modifiers.length > 0 ? modifiers : NONE,
    webSearches: Number(asObject(usage.server_tool_use).web_search_requests) || 0,
    hasPlaceholder:
      own.outputTokens < PLACEHOLDER_TOKENS &&
      (message.stop_reason === null || chars() > MOST_CHARS_PER_TOKEN * own.outputTokens),
  };
}

export function claudeMultiplierOf(modifier: string, model: Model): number | undefined {
  const { version } = lineageOf(model.id);
  return {
    [FAST]: FAST_MODELS.includes(model.id) ? 2 : undefined,
    'inference_geo=us': version >= FIRST_REGIONAL_VERSION ? REGIONAL_MULTIPLIER : 1,
    [REGIONAL]: version >= 4.5 ? REGIONAL_MULTIPLIER : 1,
    'service_tier=batch': model.batchMultiplier,
  }[modifier];
}
