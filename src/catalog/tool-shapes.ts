// One entry of a list of tools, as MCP, Anthropic, OpenAI, Google, AWS and the agent frameworks write it.

import { InputError } from '../base/error.js';
import { asArray, asObject, asText, field, foldKey, isObject, type JsonObject } from '../base/values.js';
import type { TextTool } from './catalog.js';

export const MAX_RESULT_KEY = 'anthropic/maxResultSizeChars';
export const ALWAYS_LOAD_KEY = 'anthropic/alwaysLoad';

/** Keys that hold the tool itself. */
const WRAPPER_KEYS = ['function', 'toolSpec', 'custom'];
const SCHEMA_KEYS = [
  'inputSchema',
  'parameters',
  'parametersJsonSchema',
  'paramsJsonSchema',
  'parametersSchema',
  'argsSchema',
  'schema',
];
/** Keys that hold a list of tools. */
const LIST_KEYS = ['tools', 'functions', 'functionDeclarations'];
/** Keys that look like a schema or a list of tools, and that no request counts as a definition. */
const UNSENT_KEYS = /^(outputschema|response.*|returns?.*|meta|prompts|resources|resourcetemplates|messages|input)$/;
const USUAL_KEYS = new Set(['name', 'description', 'inputSchema', 'title', 'annotations', 'outputSchema', '_meta']);

function firstField(object: JsonObject, keys: readonly string[], accept: (value: unknown) => boolean): unknown {
  for (const key of keys) {
    const value = field(object, key);
    if (accept(value)) return value;
  }
  return undefined;
}

/** The tools that an object lists, in an array or in a map by name. */
export function toolListOf(holder: JsonObject): readonly unknown[] | undefined {
  const list = firstField(holder, LIST_KEYS, Array.isArray) as unknown[] | undefined;
  if (list) return list;
  const named = Object.entries(asObject(holder.tools));
  return named.length > 0 && named.every(([, tool]) => isObject(tool) && (tool.description ?? schemaOf(tool)))
    ? named.map(([name, tool]) => ({ name, ...asObject(tool) }))
    : undefined;
}

function schemaOf(tool: JsonObject): unknown {
  return firstField(tool, SCHEMA_KEYS, (value) => value !== undefined);
}

/** A provider's own tool, such as web search or `{"googleSearch": {}}`, whose definition is not in the request. */
export function hostedToolName(entry: JsonObject): string | undefined {
  const { type, name, description } = entry;
  if (description || schemaOf(entry) || firstField(entry, WRAPPER_KEYS, isObject)) return undefined;
  if (typeof type === 'string') return ['custom', 'function'].includes(type) ? undefined : String(name ?? type);
  const [key, another] = Object.keys(entry);
  return key !== undefined && another === undefined && isObject(entry[key]) ? key : undefined;
}

/** The keys that look like a schema or a list of tools, besides the values that were read. */
export function unreadKeys(object: JsonObject, ...read: readonly unknown[]): string[] {
  const isSchema = (value: unknown): boolean =>
    isObject(value) && (isObject(value.properties) || /^object$/i.test(String(value.type)));
  const isTool = (value: unknown): boolean =>
    isObject(value) && typeof value.name === 'string' && Boolean(value.description ?? schemaOf(value));
  const holdsAny = (value: unknown, depth: number): boolean =>
    isSchema(value) ||
    asArray(value).some(isTool) ||
    (depth > 0 && Object.values(asObject(value)).some((inner) => !read.includes(inner) && holdsAny(inner, depth - 1)));
  return Object.keys(object).filter((key) => {
    const value = object[key];
    if (USUAL_KEYS.has(key) || !value || read.includes(value) || UNSENT_KEYS.test(foldKey(key))) return false;
    const isNamedSo =
      /schema|param|arg(ument)?s|inputs|examples/i.test(key) && /^[[{]./.test(String(JSON.stringify(value)));
    return isNamedSo || holdsAny(value, 2);
  });
}

export function readTool(entry: JsonObject, place: string): { tool: TextTool; unread: string[] } {
  const tool = entry.inputSchema ? entry : asObject(firstField(entry, WRAPPER_KEYS, isObject) ?? entry);
  const name = field(tool, 'name');
  const description = field(tool, 'description') ?? '';
  const given = schemaOf(tool);
  if (typeof name !== 'string' || name === '')
    throw new InputError(place, 'has no name', 'Give each tool as an object with a "name".');
  if (typeof description !== 'string')
    throw new InputError(`${place} (${name})`, 'its description is not text', 'Make it a string, or leave it out.');
  if (given !== undefined && !isObject(given))
    throw new InputError(
      `${place} (${name})`,
      'its schema is not an object',
      'Make it a JSON Schema object, or leave it out.',
    );
  const meta = asObject(tool._meta ?? tool.meta);
  const maxResultChars = meta[MAX_RESULT_KEY];
  return {
    tool: {
      name,
      description,
      inputSchema: given ? plainSchema(given) : { type: 'object' },
      hasNoSchema: given === undefined || undefined,
      meta,
      title: asText(tool.title),
      examples: Array.isArray(tool.input_examples) ? tool.input_examples : undefined,
      isDeferredAndCached: (tool.defer_loading === true && isObject(tool.cache_control)) || undefined,
      outputSchema: isObject(tool.outputSchema) ? tool.outputSchema : undefined,
      alwaysLoad: meta[ALWAYS_LOAD_KEY] === true || undefined,
      searchHint: asText(meta['anthropic/searchHint']),
      maxResultChars: typeof maxResultChars === 'number' && maxResultChars > 0 ? maxResultChars : undefined,
    },
    unread: unreadKeys(tool, given, tool.input_examples),
  };
}

/** AWS and some SDKs wrap a JSON Schema in one more object, and Google writes its types in capitals. */
function plainSchema(given: JsonObject): JsonObject {
  const schema =
    given.type === undefined ? asObject(firstField(given, ['json', 'jsonSchema'], isObject) ?? given) : given;
  if (schema.type !== 'OBJECT') return schema;
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    key === 'type' && typeof value === 'string' ? value.toLowerCase() : value,
  );
}
