import { compareVersions } from '../../base/collections.js';
import type { Setup } from '../../catalog/catalog.js';
import type { Variables } from '../../catalog/variables.js';
import { lineageOf, lookUpModel, windowAskedBy } from '../models.js';
import type { Client } from '../records.js';
import { LONG_WINDOW_SUFFIX, readClaudeName } from './models.js';

/** What Claude Code would run with: the shell's variables under its settings' own, and two other settings. */
export interface Environment {
  readonly variables: Variables;
  readonly deniedTools: readonly string[];
  readonly model?: string;
}

const FIRST_MODEL_WITH_SEARCH = 4.5;
const FIRST_CLIENT_WITH_SEARCH_ON_VERTEX = 'claude-code-2.1.221';
const PLAIN_AUTO_PERCENT = 10;
const ON = /^(1|true|yes|on)$/i;
const OFF = /^(0|false|no|off)$/i;

/** The policy that an environment really gives, and why. It quotes no value that could be a secret. */
export function setupOf(environment: Environment, client: Client): Setup {
  const { variables } = environment;
  const positive = (name: string): number | undefined =>
    /^[1-9]\d{0,7}$/.test(variables[name] ?? '') ? Number(variables[name]) : undefined;
  const id = variables.ANTHROPIC_MODEL || environment.model || '';
  const known = lookUpModel(id);
  const forcing = whyForcedEager({ ...environment, model: id }, client);
  return {
    ...(forcing ? { policy: 'eager', reason: forcing, forced: true } : chosenPolicy(variables, client)),
    model: known && known.id + (windowAskedBy(id) ? LONG_WINDOW_SUFFIX : ''),
    descriptionCap: positive('CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH'),
    maxResultTokens: positive('MAX_MCP_OUTPUT_TOKENS'),
  };
}

function whyForcedEager({ variables, deniedTools, model = '' }: Environment, client: Client): string | undefined {
  const isOn = (name: string): boolean => ON.test(variables[name]?.trim() ?? '');
  if (isOn('CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS'))
    return 'CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS turns tool search off';
  const { family, version } = lineageOf(readClaudeName(model).id);
  if (/claude-/i.test(model) && version < FIRST_MODEL_WITH_SEARCH)
    return `the model, ${family} ${version}, is too old for tool search`;
  if (deniedTools.includes('ToolSearch')) return 'ToolSearch is in permissions.deny';
  if (isOn('CLAUDE_CODE_USE_FOUNDRY')) return 'Foundry on Azure has no tool search';
  const isEarlyOnVertex =
    isOn('CLAUDE_CODE_USE_VERTEX') && compareVersions(client.id, FIRST_CLIENT_WITH_SEARCH_ON_VERTEX) < 0;
  return isEarlyOnVertex ? `${client.id} has no tool search on Vertex` : undefined;
}

function chosenPolicy(variables: Variables, client: Client): Setup {
  const value = variables.ENABLE_TOOL_SEARCH?.trim().toLowerCase() ?? '';
  const isAuto = /^auto(:(100|\d\d?))?$/.test(value);
  if (isAuto || ON.test(value) || OFF.test(value)) {
    return {
      policy: isAuto ? `auto:${Number(value.split(':')[1] ?? PLAIN_AUTO_PERCENT)}` : ON.test(value) ? 'lazy' : 'eager',
      reason: `ENABLE_TOOL_SEARCH is ${value}`,
    };
  }
  const unset =
    value === ''
      ? 'ENABLE_TOOL_SEARCH is unset'
      : 'ENABLE_TOOL_SEARCH is not true, false, auto or auto:N, and is assumed to count as unset';
  const baseUrl = variables.ANTHROPIC_BASE_URL?.trim();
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
