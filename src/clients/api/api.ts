import type { Product } from '../product.js';
import type { ClientRecord } from '../records.js';
import { API_EDITOR } from './editor.js';
import { ApiLogReader } from './log.js';
import api from './records/api.json' with { type: 'json' };
import { RESPONSES } from './responses.js';

/** The user's own app, which calls a provider's API. */
export const API: Product = {
  id: 'api',
  title: 'the API',
  records: [api as ClientRecord],
  rules: {
    providers: ['anthropic', 'openai'],
    windowTokensOn: { openai: 1_050_000 },
    isOwnApp: true,
    cannotDeferOn: ['claude-sonnet-4'],
    policySettings: {
      eager: '"defer_loading": false on every tool',
      lazy: '"defer_loading": true on each unpinned tool, with a tool search tool',
    },
    subagentCache: '5m',
  },
  renderings: [RESPONSES],
  editor: API_EDITOR,
  logs: { createReader: (counts, product) => new ApiLogReader(counts, product) },
};
