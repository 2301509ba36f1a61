import { byLists, merging, mergingInto } from '../editor.js';
import type { Product } from '../product.js';
import type { ClientRecord } from '../records.js';
import record from './records/qwen-0.35.1.json' with { type: 'json' };
import { QWEN_RENDERINGS } from './renderings.js';
import { QWEN_SETUP, QWEN_WINDOW_TOKENS } from './setup.js';

const SETTINGS = '.qwen/settings.json';

export const QWEN: Product = {
  id: 'qwen',
  title: 'Qwen Code',
  records: [record as ClientRecord],
  rules: {
    providers: ['alibaba', 'anthropic', 'openai', 'google'],
    defersOnAnyModel: true,
    ignoresToolPins: true,
    searchAliases: { select: 'qwen-select', keyword: 'qwen-keyword' },
    windowTokensOn: { alibaba: QWEN_WINDOW_TOKENS },
    defaultPolicy: 'lazy',
    policySettings: { eager: 'tools.toolSearch.enabled: false', lazy: 'tools.toolSearch.enabled: true' },
    mostDeferredTools: Number.MAX_SAFE_INTEGER,
  },
  renderings: QWEN_RENDERINGS,
  editor: {
    policy: ({ deferral }) => merging(SETTINGS, ['tools', 'toolSearch', 'enabled'], deferral !== undefined),
    pin: (server, isPinned) => mergingInto(server, SETTINGS, { alwaysLoadTools: isPinned }),
    ...byLists(SETTINGS, ['mcp', 'excluded'], ['tools', 'disabled']),
  },
  setup: QWEN_SETUP,
};
