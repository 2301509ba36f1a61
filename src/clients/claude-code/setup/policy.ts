import { compareVersions } from '../../../base/collections.js';
import { matcherOf, type Setup } from '../../../catalog/setup.js';
import { readClaudeName } from '../../../providers/anthropic/models.js';
import { lineageOf } from '../../../providers/provider.js';
import type { Client } from '../../records.js';
import type { ClaudeSettings } from './settings.js';

export const POLICY_VARIABLE = 'ENABLE_TOOL_SEARCH';
const FIRST_MODEL_WITH_SEARCH = { anywhere: 4, vertex: 4.5 };
const FIRST_CLIENT_WITH_SEARCH_ON_VERTEX = 'claude-code-2.1.221';
const PLAIN_AUTO_PERCENT = 10;
const OFF = /^(0|false|no|off)$/;

type Outcome = Pick<Setup, 'policy' | 'reason' | 'forced'>;

/** The policy that the settings really give, and why. It quotes no value that could be a secret. */
export function policyOf(settings: ClaudeSettings, client: Client, model: string, denied: readonly string[]): Outcome {
  const forcing = whyForcedEager(settings, client, model, denied);
  return forcing ? { policy: 'eager', reason: forcing, forced: true } : chosenPolicy(settings, client);
}

function whyForcedEager(
  settings: ClaudeSettings,
  client: Client,
  model: string,
  denied: readonly string[],
): string | undefined {
  if (settings.isOn('CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS'))
    return 'CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS turns tool search off';
  const isOnVertex = settings.isOn('CLAUDE_CODE_USE_VERTEX');
  const { family, version } = lineageOf(readClaudeName(model).id);
  if (/claude-/i.test(model) && version < FIRST_MODEL_WITH_SEARCH[isOnVertex ? 'vertex' : 'anywhere'])
    return `the model, ${family} ${version}, is too old for tool search${isOnVertex ? ' on Vertex' : ''}`;
  if (matcherOf(denied)('ToolSearch')) return 'ToolSearch is in permissions.deny';
  if (settings.isOn('CLAUDE_CODE_USE_FOUNDRY'))
    return 'CLAUDE_CODE_USE_FOUNDRY is set, and toolsim assumes a Foundry deployment on Azure, which has no tool search';
  const isEarly = compareVersions(client.id, FIRST_CLIENT_WITH_SEARCH_ON_VERTEX) < 0;
  return isOnVertex && isEarly ? `${client.id} has no tool search on Vertex` : undefined;
}

function chosenPolicy(settings: ClaudeSettings, client: Client): Outcome {
  const value = settings.variable(POLICY_VARIABLE)?.toLowerCase() ?? '';
  const layer = settings.layerOfVariable(POLICY_VARIABLE);
  const reason = `${POLICY_VARIABLE} is ${value} in ${layer ? settings.files.shown(layer.file) : 'your shell'}`;
  const [isAuto, percent = PLAIN_AUTO_PERCENT] = /^auto(?::(100|\d\d?))?$/.exec(value) ?? [];
  if (isAuto) return { policy: `auto:${Number(percent)}`, reason };
  if (settings.isOn(POLICY_VARIABLE) || OFF.test(value)) return { policy: OFF.test(value) ? 'eager' : 'lazy', reason };
  const unset = `${POLICY_VARIABLE} is ${value ? 'not true, false, auto or auto:N, and counts as unset' : 'unset'}`;
  const baseUrl = settings.variable('ANTHROPIC_BASE_URL');
  if (!baseUrl || /^https:\/\/api\.anthropic\.com(\/|$)/i.test(baseUrl)) return { policy: 'lazy', reason: unset };
  return client.eagerBehindProxy
    ? {
        policy: 'eager',
        reason: `${unset}, and behind a proxy (ANTHROPIC_BASE_URL) ${client.id} then sends every tool`,
      }
    : {
        policy: 'lazy',
        reason: `${unset}; ${client.id} still defers behind a proxy (ANTHROPIC_BASE_URL), where 2.1.285 did not`,
      };
}
