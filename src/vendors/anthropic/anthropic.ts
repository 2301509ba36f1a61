import type { Vendor } from '../vendor.js';
import { ANTHROPIC_CLIENTS, CLAUDE_CODE } from './clients.js';
import { API_EDITOR, CLAUDE_CODE_EDITOR } from './editors.js';
import { ANTHROPIC_MODELS, readClaudeName } from './models.js';
import { BARE, MCP } from './renderings.js';

export const ANTHROPIC: Vendor = {
  editors: { [CLAUDE_CODE]: CLAUDE_CODE_EDITOR, api: API_EDITOR },
  models: ANTHROPIC_MODELS,
  clients: ANTHROPIC_CLIENTS,
  renderings: [MCP, BARE],
  readModelName: readClaudeName,
};
