import type { Provider } from '../provider.js';
import { ANTHROPIC_MODELS, DEFAULT_MODEL, readClaudeName } from './models.js';
import { claudeMultiplierOf } from './usage.js';

export const ANTHROPIC: Provider = {
  id: 'anthropic',
  models: ANTHROPIC_MODELS,
  defaultModel: DEFAULT_MODEL,
  readModelName: readClaudeName,
  multiplierOf: claudeMultiplierOf,
};
