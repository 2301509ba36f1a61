import { ANTHROPIC } from './anthropic/anthropic.js';
import { OPENAI } from './openai/openai.js';
import type { Vendor } from './vendor.js';

export const VENDORS: readonly Vendor[] = [ANTHROPIC, OPENAI];
