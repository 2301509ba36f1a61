import { asObject } from '../../base/values.js';
import { byLists } from '../editor.js';
import type { Product } from '../product.js';
import type { ClientRecord } from '../records.js';
import { type Rendering, withTexts } from '../rendering.js';
import record from './records/gemini-0.72.0.json' with { type: 'json' };
import { GEMINI_SETUP } from './setup.js';

const SETTINGS = '.gemini/settings.json';
const MOST_NAME_CHARS = 63;
const KEPT_CHARS = 30;

/** The client adds this argument to every tool. The words are ours, and take the same 55 tokens. */
const ADDED_ARGUMENT = { wait_for_previous: { type: 'boolean', description: 'word '.repeat(44).trim() } };

const RENDERING: Rendering = {
  name: 'gemini',
  sentName(server, tool) {
    const name = `${server.startsWith('mcp_') ? '' : 'mcp_'}${server}_${tool}`.replace(/[^\w.:-]/g, '_');
    return name.length > MOST_NAME_CHARS ? `${name.slice(0, KEPT_CHARS)}...${name.slice(-KEPT_CHARS)}` : name;
  },
  define: ({ description, inputSchema }, name) => ({
    name,
    description,
    input_schema: { ...inputSchema, properties: { ...asObject(inputSchema.properties), ...ADDED_ARGUMENT } },
  }),
  note: "Gemini's tokens and cache are estimates: nested schemas may cost half as much again, and no cache hit is promised. The client also shrinks old results, which is not modelled.",
};

export const GEMINI: Product = {
  id: 'gemini',
  title: 'Gemini CLI',
  records: [record as ClientRecord],
  rules: { providers: ['google'], ignoresToolPins: true },
  renderings: [withTexts(RENDERING, { encodings: [] })],
  editor: byLists(SETTINGS, ['mcp', 'excluded'], ['tools', 'exclude']),
  setup: GEMINI_SETUP,
};
