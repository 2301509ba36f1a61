// How Copilot CLI writes servers and tools into a request, as recorded from 1.0.102.

import { asObject, asText, type JsonObject, sortedEntries } from '../../base/values.js';
import { countTokens } from '../../tokens/size.js';
import { asBilledByOpenAi, asFunction, EVERY_ENCODING, type Rendering, withTexts } from '../rendering.js';
import { everywhere } from '../schema-changes.js';

const MOST_NAME_CHARS = 64;
const LISTED_CHARS = 160;
/** These move into a schema's description, in this order. */
const LIMIT_KEYWORDS =
  'minLength maxLength pattern format minimum maximum multipleOf exclusiveMinimum exclusiveMaximum minItems maxItems uniqueItems contains propertyNames'.split(
    ' ',
  );
/** For Claude, all but these move there too. */
const CLAUDE_KEYWORDS =
  'type description title properties required additionalProperties items enum const anyOf allOf $ref $defs definitions'.split(
    ' ',
  );

function withNote(schema: JsonObject, keys: readonly string[]): JsonObject {
  const moved = keys.filter((key) => schema[key] !== undefined);
  if (moved.length === 0) return schema;
  const note = `{${moved.map((key) => `${key}: ${JSON.stringify(schema[key])}`).join(', ')}}`;
  const kept = Object.entries(schema).filter(([key]) => !moved.includes(key));
  return { ...Object.fromEntries(kept), description: [asText(schema.description), note].filter(Boolean).join('\n\n') };
}

function forAnyModel(schema: JsonObject): JsonObject {
  const { type, items, properties } = schema;
  const filled = {
    ...schema,
    ...(type === 'object' && { properties: asObject(properties) }),
    ...(type === 'array' && { items: (Array.isArray(items) ? items[0] : items) ?? {} }),
  };
  return Object.fromEntries(sortedEntries(withNote(filled, LIMIT_KEYWORDS)));
}

function forClaude(given: JsonObject): JsonObject {
  const { oneOf, ...rest } = forAnyModel(given);
  const schema = oneOf ? { anyOf: oneOf, ...rest } : rest;
  return withNote(
    schema,
    Object.keys(schema).filter((key) => !CLAUDE_KEYWORDS.includes(key)),
  );
}

/** A server's heading in the list of names. The words are ours, and take as many tokens as the client's. */
function heading(server: string, instructions = ''): string {
  const first = (instructions.trim().split(/\n\s*\n/)[0] as string).replace(/\s+/g, ' ').slice(0, LISTED_CHARS);
  return `\n${server} (call each of these as ${server}-NAME)${first && `: ${first}`}\n`;
}

function copilotRendering(name: string, change: (schema: JsonObject) => JsonObject): Rendering {
  return {
    name,
    sentName: (server, tool) => `${server}-${tool}`.replace(/[^\w-]/g, '-').slice(0, MOST_NAME_CHARS),
    define: ({ description, inputSchema }, sentName) => ({
      name: sentName,
      description,
      input_schema: everywhere({ type: 'object', ...inputSchema }, change),
    }),
    listTokens: ({ tool }, encoding) => countTokens(`- ${tool.name}\n`, encoding),
  };
}

const [CLAUDE, PLAIN] = [copilotRendering('copilot-claude', forClaude), copilotRendering('copilot-json', forAnyModel)];

const AS_JSON = withTexts(PLAIN, {
  tool: (tool, name) => [{ type: 'function', ...asFunction(PLAIN.define(tool, name)), strict: false }],
  server: (name, instructions) => [
    '',
    '',
    heading(name, instructions),
    JSON.stringify({ type: 'namespace', name, description: `Tools in ${name}`, tools: [] }),
  ],
});

export const COPILOT_RENDERINGS: readonly Rendering[] = [
  withTexts(CLAUDE, {
    encodings: EVERY_ENCODING,
    tool: (tool, name) => [CLAUDE.define(tool, name)],
    server: (name, instructions) => ['', '', heading(name, instructions)],
  }),
  AS_JSON,
  asBilledByOpenAi('copilot-billed', AS_JSON),
];
