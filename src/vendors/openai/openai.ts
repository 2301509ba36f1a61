import type { Server } from '../../catalog/catalog.js';
import type { Setup } from '../../catalog/setup.js';
import type { Client, ClientRules } from '../records.js';
import type { Edit, Editor, Vendor } from '../vendor.js';
import { CODEX_LAYOUTS, CODEX_NAMES } from './layouts.js';
import { OPENAI_MODELS } from './models.js';
import codex from './records/codex-0.177.4.json' with { type: 'json' };

export const CODEX = 'codex';
const [PINNED, UNPINNED] = ['omit_tools_from = ["deferred"]', 'omit_tools_from = []'];

export const CODEX_RULES: ClientRules = {
  product: CODEX,
  defaultPolicy: 'lazy',
  policySettings: { eager: PINNED, lazy: UNPINNED },
  essentialTools: codex.baselines.flatMap(({ builtinTools }) => builtinTools.map(({ name }) => name)),
  compactionMarginTokens: 0,
  mostDeferredTools: Number.MAX_SAFE_INTEGER,
};

/** One line for the table of each server. */
function inEach(servers: readonly Server[], line: string, setup?: Setup): Edit {
  const keyOf = (name: string): string => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name));
  return {
    file: servers[0]?.place?.file ?? setup?.edits?.policy ?? '~/.codex/config.toml',
    lines: servers.flatMap(({ name }) => [`[mcp_servers.${keyOf(name)}]`, line]),
  };
}

const CODEX_EDITOR: Editor = {
  policy: ({ setting, setup, servers }) => inEach(servers, setting, setup),
  pin: (server, isPinned) => inEach([server], isPinned ? PINNED : UNPINNED),
  removeServers: (servers, setup) => inEach(servers, 'enabled = false', setup),
};

export const OPENAI: Vendor = {
  editors: { [CODEX]: CODEX_EDITOR },
  models: OPENAI_MODELS,
  clients: [{ ...CODEX_RULES, ...codex } as Client],
  renderings: [CODEX_NAMES],
  layouts: CODEX_LAYOUTS,
  readModelName: (name) => ({
    id: name
      .trim()
      .toLowerCase()
      .replace(/^openai\//, '')
      .replace(/-\d{4}-\d\d-\d\d$/, ''),
  }),
};
