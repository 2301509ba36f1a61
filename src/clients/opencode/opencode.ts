import { merging } from '../editor.js';
import type { Product } from '../product.js';
import type { ClientRecord } from '../records.js';
import record from './records/opencode-1.19.6.json' with { type: 'json' };
import { OPENCODE_RENDERINGS } from './renderings.js';
import { OPENCODE_SETUP } from './setup.js';

const CONFIG = 'opencode.json';

export const OPENCODE: Product = {
  id: 'opencode',
  title: 'OpenCode',
  records: [record as ClientRecord],
  rules: { ignoresToolPins: true, windowTokensOn: { openai: 934_000 }, compactionMarginTokens: 32_000 },
  renderings: OPENCODE_RENDERINGS,
  editor: {
    removeServers: (servers) =>
      merging(CONFIG, ['mcp'], Object.fromEntries(servers.map(({ name }) => [name, { enabled: false }]))),
    denyTools: (tools) =>
      merging(CONFIG, ['tools'], Object.fromEntries(tools.map(({ sentName }) => [sentName, false]))),
  },
  setup: OPENCODE_SETUP,
};
