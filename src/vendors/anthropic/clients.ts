import { compareVersions } from '../../base/collections.js';
import type { Client, ClientRecord, ClientRules, LoadEffect } from '../records.js';
import api from './records/api.json' with { type: 'json' };
import claudeCode285 from './records/claude-code-2.1.285.json' with { type: 'json' };
import claudeCode358 from './records/claude-code-2.1.358.json' with { type: 'json' };

export const CLAUDE_CODE = 'claude-code';
export const API = 'api';
export const SEARCH_TOOL = 'ToolSearch';
/** The names of the built-ins whose role is `resources`. */
export const RESOURCE_TOOL = /McpResource/;

const API_RULES: ClientRules = {
  product: API,
  defaultPolicy: 'eager',
  policySettings: {
    eager: '"defer_loading": false on every tool',
    lazy: '"defer_loading": true on each unpinned tool, with a tool search tool',
  },
  essentialTools: [],
  compactionMarginTokens: 33_000,
  mostDeferredTools: 10_000,
  subagentCache: '5m',
};

const CLAUDE_CODE_RULES: ClientRules = {
  ...API_RULES,
  product: CLAUDE_CODE,
  defaultPolicy: 'lazy',
  subscriptionCache: '1h',
  essentialTools: ['Agent', 'Bash', 'Edit', 'Read', 'Skill', 'Write'],
  policySettings: {
    eager: 'ENABLE_TOOL_SEARCH=false',
    lazy: 'ENABLE_TOOL_SEARCH=true',
    auto: 'ENABLE_TOOL_SEARCH={policy}',
  },
};

/** A record that names no product is Claude Code's if it has a rule for `auto`, and otherwise an app's on the API. */
export function withAnthropicRules(record: ClientRecord): Client {
  const isClaudeCode = record.product === undefined ? record.auto !== undefined : record.product === CLAUDE_CODE;
  return { ...(isClaudeCode ? CLAUDE_CODE_RULES : API_RULES), ...record };
}

/** Many models get the same built-ins, so a bundled baseline names a set of them. */
function withBuiltins({ builtinSets, baselines, ...record }: typeof claudeCode358 | typeof claudeCode285): unknown {
  const sets: Readonly<Record<string, unknown>> = builtinSets;
  return {
    ...record,
    baselines: baselines.map((baseline) => ({ ...baseline, builtinTools: sets[baseline.builtinTools] })),
  };
}

/** The tests check these against the schema, so that no run has to. */
export const ANTHROPIC_CLIENTS = (
  [withBuiltins(claudeCode358), withBuiltins(claudeCode285), api] as ClientRecord[]
).map(withAnthropicRules);

/** The bundled record for a version of Claude Code: the newest that is not newer, or else the oldest. */
export function clientForVersion(version: string): Client {
  const versions = ANTHROPIC_CLIENTS.filter(({ product }) => product === CLAUDE_CODE);
  return (
    versions.find(({ id }) => compareVersions(id, `${CLAUDE_CODE}-${version}`) <= 0) ?? (versions.at(-1) as Client)
  );
}

/** In public transcripts of these versions, a session's first load always lost the cache. */
export function loadEffectOfVersion(version: string | undefined): LoadEffect {
  const isAffected =
    version !== undefined && compareVersions(version, '2.1.112') >= 0 && compareVersions(version, '2.1.205') <= 0;
  return isAffected ? 'rewrite-first' : 'append';
}
