import { compareVersions } from '../../../base/collections.js';
import { asText } from '../../../base/values.js';
import type { Setup } from '../../../catalog/setup.js';
import { DEFAULT_MODEL, LONG_WINDOW_SUFFIX } from '../../../providers/anthropic/models.js';
import { claudeMultiplierOf, FAST, isRegionalId, REGIONAL } from '../../../providers/anthropic/usage.js';
import type { Model } from '../../../providers/model-record.js';
import { lookUpModel, NO_CACHE, windowAskedBy } from '../../../providers/providers.js';
import type { Client } from '../../records.js';
import type { ClaudeSettings } from './settings.js';

const FAMILIES: Readonly<Record<string, string>> = {
  opus: DEFAULT_MODEL,
  sonnet: 'claude-sonnet-5-6',
  haiku: 'claude-haiku-5-5',
  fable: 'claude-fable-5-2',
};
/** `opusplan` uses Opus only while it plans. */
const OTHER_ALIASES: Readonly<Record<string, string>> = {
  '': 'opus',
  default: 'opus',
  best: 'opus',
  opusplan: 'sonnet',
};
/** The client sends these to the default model. */
const RETIRED = /^claude-opus-4(-[01])?(-\d{8})?$/;
const SHORT_WINDOW_TOKENS = 200_000;
/** What the aliases mean on a cloud, and on Bedrock outside the US. */
const ON_A_CLOUD = { haiku: 'claude-haiku-4-5' };
const OUTSIDE_THE_US = { ...ON_A_CLOUD, opus: 'claude-opus-5-5', sonnet: 'claude-sonnet-4-5' };
/** Fast mode is on only for Opus up to this one, which the alias then means. */
const FAST_OPUS = 'claude-opus-5-5';
const FIRST_CLIENT_WITH_1M_ON_BEDROCK = 'claude-code-2.1.358';

/** The model that the settings name, or undefined with that name where it is not known. */
export function chosenModel(
  settings: ClaudeSettings,
  client: Client,
): { name: string; record?: Model; setup: Pick<Setup, 'model' | 'window' | 'priceModifiers'> } {
  const given =
    settings.variable('ANTHROPIC_MODEL') ??
    asText(settings.value('model'))?.trim() ??
    settings.variable('ANTHROPIC_DEFAULT_MODEL') ??
    '';
  const [onBedrock, onVertex] = ['BEDROCK', 'VERTEX'].map((cloud) => settings.isOn(`CLAUDE_CODE_USE_${cloud}`));
  const wantsFast =
    settings.value('fastMode') === true && !settings.isOn('CLAUDE_CODE_DISABLE_FAST_MODE') && !onBedrock && !onVertex;
  const isAbroad = onBedrock && !/^us-/.test(settings.variable('AWS_REGION') ?? 'us-east-1');
  const families: Record<string, string> = {
    ...FAMILIES,
    ...(isAbroad ? OUTSIDE_THE_US : (onBedrock || onVertex) && ON_A_CLOUD),
    ...(wantsFast && { opus: FAST_OPUS }),
  };
  const plain = given.toLowerCase().replace(LONG_WINDOW_SUFFIX, '');
  const family = Object.hasOwn(OTHER_ALIASES, plain) ? (OTHER_ALIASES[plain] as string) : plain;
  const stated = Object.hasOwn(families, family)
    ? settings.variable(`ANTHROPIC_DEFAULT_${family.toUpperCase()}_MODEL`)
    : given;
  const name = stated ?? (families[family] as string);
  const record = lookUpModel(RETIRED.test(name) ? DEFAULT_MODEL : name);
  // Bedrock is called by a regional id unless the user names another.
  const isRegional =
    isRegionalId(name) ||
    (onBedrock && !stated) ||
    (onVertex && (settings.variable('CLOUD_ML_REGION') ?? 'global') !== 'global');
  const isFast = wantsFast && record?.id.includes('opus') && claudeMultiplierOf(FAST, record) !== undefined;
  const priceModifiers = [...(isFast ? [FAST] : []), ...(isRegional ? [REGIONAL] : [])];
  const isHeld = settings.isOn('CLAUDE_CODE_DISABLE_1M_CONTEXT');
  const isShortOnBedrock = onBedrock && compareVersions(client.id, FIRST_CLIENT_WITH_1M_ON_BEDROCK) < 0;
  const isLong = !isHeld && (windowAskedBy(given) ?? windowAskedBy(name)) !== undefined;
  return {
    name,
    record,
    setup: {
      model:
        given === '' && record?.id === DEFAULT_MODEL && !isLong
          ? undefined
          : record && record.id + (isLong ? LONG_WINDOW_SUFFIX : ''),
      window: isHeld || (isShortOnBedrock && !isLong) ? SHORT_WINDOW_TOKENS : undefined,
      priceModifiers: priceModifiers.length > 0 ? priceModifiers : undefined,
    },
  };
}

/** Signed in to claude.ai, with no key or cloud that would be used in its place. */
export function isSubscriber(settings: ClaudeSettings): boolean {
  return (
    settings.state.oauthAccount !== undefined && settings.state.primaryApiKey === undefined && !paysByToken(settings)
  );
}

export function paysByToken(settings: ClaudeSettings): boolean {
  return (
    ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'].some((name) => settings.variable(name)) ||
    ['BEDROCK', 'VERTEX', 'FOUNDRY'].some((cloud) => settings.isOn(`CLAUDE_CODE_USE_${cloud}`)) ||
    settings.value('apiKeyHelper') !== undefined
  );
}

/** The cache lifetimes, and the variable that decides the main one, if any does. */
export function cacheOf(
  settings: ClaudeSettings,
  model: string,
): Pick<Setup, 'cache' | 'subagentCache'> & { variable?: string } {
  const family = Object.keys(FAMILIES)
    .find((name) => model.includes(name))
    ?.toUpperCase();
  const switchedOff = ['DISABLE_PROMPT_CACHING', `DISABLE_PROMPT_CACHING_${family}`].find((name) =>
    settings.isOn(name),
  );
  if (switchedOff) return { cache: NO_CACHE, variable: switchedOff };
  if (settings.isOn('FORCE_PROMPT_CACHING_5M')) return { cache: '5m', variable: 'FORCE_PROMPT_CACHING_5M' };
  const chosen = (variable: string, key: string): string | undefined =>
    [settings.variable(variable), settings.value(key)].find((value) => value === '5m' || value === '1h') ??
    (settings.isOn('ENABLE_PROMPT_CACHING_1H') ? '1h' : undefined);
  const variable = 'CLAUDE_CODE_PROMPT_CACHE_TTL';
  return {
    cache: chosen(variable, 'promptCacheTtl') ?? (isSubscriber(settings) ? '1h' : undefined),
    subagentCache: chosen('CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL', 'subagentPromptCacheTtl'),
    variable: settings.variable(variable) && variable,
  };
}
