import { merging, mergingInto } from '../editor.js';
import type { Product } from '../product.js';
import type { ClientRecord } from '../records.js';
import record from './records/copilot-1.0.102.json' with { type: 'json' };
import { COPILOT_RENDERINGS } from './renderings.js';
import { COPILOT_SETUP } from './setup.js';

const [SETTINGS, SERVERS] = ['~/.copilot/settings.json', '~/.copilot/mcp-config.json'];

export const COPILOT: Product = {
  id: 'copilot',
  title: 'Copilot CLI',
  records: [record as ClientRecord],
  rules: {
    ignoresToolPins: true,
    searchAliases: { regex: 'copilot-regex' },
    // These are the limits with a custom provider. Those of a signed-in client are not known.
    windowTokensOn: {
      anthropic: 936_000,
      'claude-sonnet-5-5': 872_000,
      'claude-haiku-4-5': 136_000,
      openai: 922_000,
      google: 936_000,
    },
    defaultPolicy: 'over-30',
    policySettings: { eager: '"toolSearch": false', 'over-30': '"toolSearch": true' },
    compactionMarginTokens: 0,
  },
  renderings: COPILOT_RENDERINGS,
  editor: {
    policy: ({ setting }) => merging(SETTINGS, [], JSON.parse(`{${setting}}`)),
    pin: (server, isPinned) => mergingInto(server, SERVERS, { deferTools: isPinned ? 'never' : 'auto' }),
    removeServers: (servers) =>
      merging(
        servers.every(({ scope }) => scope === 'project') ? '.github/copilot/settings.json' : SETTINGS,
        ['disabledMcpServers'],
        servers.map(({ name }) => name),
      ),
  },
  setup: COPILOT_SETUP,
};
