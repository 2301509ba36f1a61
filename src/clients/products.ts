import { API } from './api/api.js';
import { CLAUDE_CODE } from './claude-code/claude-code.js';
import { CODEX } from './codex/codex.js';
import { COPILOT } from './copilot/copilot.js';
import { GEMINI } from './gemini/gemini.js';
import { OPENCODE } from './opencode/opencode.js';
import type { Product } from './product.js';
import { QWEN } from './qwen/qwen.js';
import { UNMODELLED } from './unmodelled/unmodelled.js';

/** Every product. Where a project has several, they are looked at in this order. */
export const PRODUCTS: readonly Product[] = [CLAUDE_CODE, CODEX, COPILOT, QWEN, OPENCODE, GEMINI, ...UNMODELLED, API];

/** The product that runs when nothing names another. */
export const DEFAULT_CLIENT = CLAUDE_CODE.id;
/** The product that plays the servers of a client that is not modelled: plain requests to an API. */
export const PLAIN_CLIENT = API.id;
