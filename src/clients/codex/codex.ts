import { join } from 'pathe';
import type { Server } from '../../catalog/catalog.js';
import type { Setup } from '../../catalog/setup.js';
import type { Edit, Editor } from '../editor.js';
import type { Product } from '../product.js';
import type { ClientRecord, ClientRules } from '../records.js';
import { CodexLogReader } from './log.js';
import codex from './records/codex-0.177.4.json' with { type: 'json' };
import { CODEX_RENDERINGS } from './renderings.js';
import { CODEX_SETUP, codexHome } from './setup.js';

const [PINNED, UNPINNED] = ['omit_tools_from = ["deferred"]', 'omit_tools_from = []'];

const RULES: Partial<ClientRules> = {
  providers: ['openai'],
  ignoresToolPins: true,
  searchAliases: { bm25: 'codex-bm25' },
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

export const CODEX: Product = {
  id: 'codex',
  title: 'Codex',
  records: [codex as ClientRecord],
  rules: RULES,
  renderings: CODEX_RENDERINGS,
  editor: CODEX_EDITOR,
  setup: CODEX_SETUP,
  logs: {
    createReader: (counts, product) => new CodexLogReader(counts, product),
    folders: (host) => ({ user: join(codexHome(host), 'sessions'), project: join(codexHome(host), 'sessions') }),
    isOfProject: (start, { cwd }) => /"cwd": ?("(?:[^"\\]|\\.)*")/.exec(start)?.[1] === JSON.stringify(cwd),
  },
};
