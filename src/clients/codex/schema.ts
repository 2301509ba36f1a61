// What Codex keeps of a tool's input schema, as recorded from 0.177.4.

import { at, remembered } from '../../base/collections.js';
import { asArray, asText, isObject, type JsonObject, sortedEntries } from '../../base/values.js';
import { DEFINITION_KEYWORDS, UNION_KEYWORDS } from '../../catalog/schema.js';
import { definitionsIn, withoutDefinitions } from '../../catalog/schema-references.js';

const MOST_BYTES = 5000;
const DEEPEST_STRUCTURE = 3;
/** A schema with no type gets the first that one of its keywords implies. */
const IMPLIED_TYPES = {
  object: ['properties', 'required', 'additionalProperties'],
  array: ['items', 'prefixItems'],
  string: ['enum', 'const', 'format'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
};

type Change = (schema: JsonObject, depth: number) => JsonObject;

/** Applies a change to a schema, and then to each schema that is left in it. */
function everywhere(given: unknown, change: Change, depth = 0): JsonObject {
  const schema: Record<string, unknown> = { ...change(isObject(given) ? given : { type: 'string' }, depth) };
  const inner = (child: unknown): JsonObject => everywhere(child, change, depth + 1);
  for (const key of ['properties', ...DEFINITION_KEYWORDS])
    if (schema[key])
      schema[key] = Object.fromEntries(sortedEntries(schema[key]).map(([name, own]) => [name, inner(own)]));
  for (const key of UNION_KEYWORDS) if (schema[key]) schema[key] = asArray(schema[key]).map(inner);
  if (schema.items !== undefined) schema.items = inner(schema.items);
  if (isObject(schema.additionalProperties)) schema.additionalProperties = inner(schema.additionalProperties);
  return schema;
}

function knownKeywords(schema: JsonObject): JsonObject {
  const isComposed = schema.$ref !== undefined || isComposition(schema);
  const implied = Object.entries(IMPLIED_TYPES).find(([, keys]) => keys.some((key) => key in schema))?.[0];
  const type = schema.type ?? (isComposed ? undefined : implied);
  if (type === undefined && !isComposed) return {};
  const types = [type].flat();
  return {
    $ref: schema.$ref,
    type: types.length === 1 ? types[0] : type,
    description: asText(schema.description),
    enum: 'const' in schema ? [schema.const] : schema.enum,
    items: schema.items ?? (types.includes('array') ? { type: 'string' } : undefined),
    minItems: schema.minItems,
    properties: schema.properties ?? (types.includes('object') ? {} : undefined),
    required: schema.required,
    additionalProperties: schema.additionalProperties,
    ...Object.fromEntries([...UNION_KEYWORDS, ...DEFINITION_KEYWORDS].map((key) => [key, schema[key]])),
  };
}

function withReachableDefinitions(schema: JsonObject): JsonObject {
  const reached = definitionsIn(schema).filter(({ isReached }) => isReached);
  const tables = DEFINITION_KEYWORDS.map((key) => {
    const kept = reached.flatMap(({ keyword, name, body }) => (keyword === key ? [[name, body]] : []));
    return [key, kept.length > 0 ? Object.fromEntries(kept) : undefined];
  });
  return { ...schema, ...Object.fromEntries(tables) };
}

const isComposition = (schema: JsonObject): boolean => UNION_KEYWORDS.some((key) => schema[key]);
const hasStructure = (schema: JsonObject): boolean =>
  isComposition(schema) ||
  ['properties', 'items', 'additionalProperties', '$ref'].some((key) => schema[key] !== undefined);

/** What a schema loses, in turn, while it is too large. */
const LOSSES: readonly Change[] = [
  (schema) => ({ ...schema, description: undefined }),
  (schema) => (schema.$ref === undefined ? withoutDefinitions(schema) : {}),
  (schema, depth) => (depth >= DEEPEST_STRUCTURE && hasStructure(schema) ? {} : schema),
  (schema) => (isComposition(schema) ? {} : schema),
];

const isTooLarge = (schema: JsonObject): boolean =>
  new TextEncoder().encode(JSON.stringify(schema)).length > MOST_BYTES;

/** A tool is laid out in several forms, which share this. */
export const parametersOf = remembered((inputSchema: JsonObject): JsonObject => {
  let schema = withReachableDefinitions(everywhere({ type: 'object', ...inputSchema }, knownKeywords));
  for (let next = 0; next < LOSSES.length && isTooLarge(schema); next++) schema = everywhere(schema, at(LOSSES, next));
  return schema;
});
