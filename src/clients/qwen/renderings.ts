// How Qwen Code writes servers and tools into a request, as recorded from 0.35.1.

import { mixText } from '../../base/random.js';
import { asArray, asObject, type JsonObject } from '../../base/values.js';
import type { TextTool } from '../../catalog/catalog.js';
import { countTokens } from '../../tokens/size.js';
import { type OwnTexts, type Rendering, withTexts } from '../rendering.js';
import { everywhere } from '../schema-changes.js';

const MOST_NAME_CHARS = 63;
const HASH_CHARS = 7;
const LEAST_DROPPED_LIMIT = 1999;

/** A name that had to be changed ends in a hash. Ours has the same length as the client's, and other letters. */
function sentName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  if (name.length <= MOST_NAME_CHARS && /^[\w-]+$/.test(name)) return name;
  const hash = (mixText(0, name) >>> 0).toString(36).padStart(HASH_CHARS, '0');
  return `${name.replace(/[^\w-]/g, '_').slice(0, MOST_NAME_CHARS - HASH_CHARS - 1)}_${hash}`;
}

const ordered = ({ type, properties, required, ...rest }: JsonObject): JsonObject => ({
  type,
  properties,
  required,
  ...rest,
});

/** What an OpenAI-style endpoint is sent of a schema. */
function relaxed(schema: JsonObject): JsonObject {
  const names = Object.keys(asObject(schema.properties));
  const isAllRequired = names.length > 0 && names.every((name) => asArray(schema.required).includes(name));
  const isDropped = ([key, value]: [string, unknown]): boolean =>
    ['$schema', '$id', 'uniqueItems'].includes(key) ||
    (key === 'properties' && names.length === 0) ||
    (/^(min|max)(Length|Items)$/.test(key) && Number(value) >= LEAST_DROPPED_LIMIT) ||
    (key === 'additionalProperties' && value === false && !isAllRequired);
  return Object.fromEntries(Object.entries(schema).filter((entry) => !isDropped(entry)));
}

/** A match, as text in the result of a search. */
function found({ description, inputSchema }: TextTool, name: string): string {
  const match = { name, description, parametersJsonSchema: ordered(inputSchema), serverName: name.split('__')[1] };
  const escaped = JSON.stringify(match).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  return `<function>${escaped}</function>\n`;
}

const COMMON: Omit<Rendering, 'name'> = {
  sentName,
  define: ({ description, inputSchema }, name) => ({ name, description, input_schema: ordered(inputSchema) }),
  listTokens: (sent, encoding) => countTokens(`- "${sent.sentName}"\n`, encoding),
};
const server: OwnTexts['server'] = (name) => ['', '', `\n#### ${name}\n`];

export const QWEN_RENDERINGS: readonly Rendering[] = [
  withTexts(
    { ...COMMON, name: 'qwen' },
    {
      server,
      tool(tool, name) {
        const schema = everywhere(ordered(tool.inputSchema), relaxed);
        const parameters = schema.properties ? schema : undefined;
        return [{ type: 'function', function: { name, description: tool.description, parameters } }, found(tool, name)];
      },
    },
  ),
  withTexts(
    { ...COMMON, name: 'qwen-claude' },
    { server, encodings: [], tool: (tool, name) => [COMMON.define(tool, name), found(tool, name)] },
  ),
];
