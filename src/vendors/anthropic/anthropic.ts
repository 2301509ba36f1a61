import type { Vendor } from '../vendor.js';
import { ANTHROPIC_CLIENTS } from './clients.js';
import { ANTHROPIC_MODELS, readClaudeName } from './models.js';
import { BARE, MCP } from './renderings.js';

export const ANTHROPIC: Vendor = {
  models: ANTHROPIC_MODELS,
  clients: ANTHROPIC_CLIENTS,
  renderings: [MCP, BARE],
  readModelName: readClaudeName,
};
