import { cached } from '../base/collections.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../base/values.js';
import { type Argument, type Fault, type Field, hasText, type TextTool, type Tool } from './catalog.js';

export const UNION_KEYWORDS = ['anyOf', 'oneOf', 'allOf'] as const;
export const DEFINITION_KEYWORDS = ['$defs', 'definitions'] as const;
const NESTING_KEYWORDS = new Set<string>([
  ...UNION_KEYWORDS,
  'items',
  'prefixItems',
  'additionalProperties',
  'not',
  'if',
  'then',
  'else',
]);
const MAP_KEYWORDS = new Set<string>([...DEFINITION_KEYWORDS, 'properties', 'patternProperties']);
const TYPES = new Set<unknown>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const ARGUMENT_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

/** Visits a schema and all inside it. `name` is set where the schema is that of an argument. */
function walk(schema: unknown, visit: (schema: JsonObject, name?: string) => void, name?: string): void {
  const node = asObject(schema);
  visit(node, name);
  for (const keyword in node) {
    const value = node[keyword];
    if (typeof value !== 'object') continue;
    if (MAP_KEYWORDS.has(keyword)) {
      for (const key in value) walk((value as JsonObject)[key], visit, keyword === 'properties' ? key : undefined);
    } else if (NESTING_KEYWORDS.has(keyword)) {
      for (const child of isObject(value) ? [value] : asArray(value)) walk(child, visit);
    }
  }
}

/** The arguments at any depth. A described alternative or item has an empty name. */
export function argumentsOf(tool: Tool): readonly Argument[] {
  if (!hasText(tool)) return tool.arguments;
  const found: Argument[] = [];
  walk(tool.inputSchema, (schema, name = '') => {
    const description = schema === tool.inputSchema ? '' : (asText(schema.description) ?? '');
    if (name || description) found.push({ name, description });
  });
  return found;
}

export function rootUnionOf(schema: JsonObject): (typeof UNION_KEYWORDS)[number] | undefined {
  return UNION_KEYWORDS.find((keyword) => Array.isArray(schema[keyword]));
}

const knownFaults = new WeakMap<TextTool, readonly Fault[]>();

export function faultsOf(tool: Tool): readonly Fault[] {
  return hasText(tool) ? cached(knownFaults, tool, () => findFaults(tool)) : (tool.faults ?? []);
}

function findFaults(tool: TextTool): Fault[] {
  const faults = new Set<Fault>();
  if (tool.inputSchema.type !== 'object') faults.add('typeless-schema');
  if (rootUnionOf(tool.inputSchema)) faults.add('root-union');
  if (Object.keys(asObject(tool.inputSchema.properties)).some((name) => !ARGUMENT_NAME.test(name)))
    faults.add('argument-name');
  walk(tool.inputSchema, ({ type = 'object', items }) => {
    if (Array.isArray(items)) faults.add('tuple-items');
    if (Array.isArray(type) ? !type.every((name) => TYPES.has(name)) : !TYPES.has(type)) faults.add('unknown-type');
  });
  const { visibility } = asObject(tool.meta.ui);
  if (Array.isArray(visibility) && !visibility.includes('model')) faults.add('app-only');
  return [...faults];
}

export const FAULT_DESCRIPTIONS: Readonly<Record<Fault, string>> = {
  'root-union': 'its schema has anyOf, oneOf or allOf at the root',
  'argument-name': 'an argument name is not 1 to 64 letters, digits, "_", "." or "-"',
  'unknown-type': 'its schema has a type that JSON Schema does not know',
  'typeless-schema': 'its schema lacks "type": "object"',
  'tuple-items': 'its schema gives "items" as a list',
  'app-only': 'it is visible only to an app',
};

/** A tool's title and the names of its top-level arguments. An older profile has only the names, at every depth. */
export function headingsOf(tool: Tool): Field {
  if (!hasText(tool)) return tool.headings ?? tool.arguments.map(({ name }) => name).join(' ');
  return [tool.title ?? '', ...Object.keys(asObject(tool.inputSchema.properties))].join(' ');
}
