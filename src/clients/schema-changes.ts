// Changes to a tool's input schema that more than one client makes.

import { asArray, asText, isObject, type JsonObject, sortedEntries } from '../base/values.js';
import { DEFINITION_KEYWORDS, UNION_KEYWORDS } from '../catalog/schema.js';

/** A schema with no type gets the first that one of its keywords implies. */
const IMPLIED_TYPES = {
  object: ['properties', 'required', 'additionalProperties'],
  array: ['items', 'prefixItems'],
  string: ['enum', 'const', 'format'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
};

export type SchemaChange = (schema: JsonObject, depth: number) => JsonObject;

/** Applies a change to a schema, and then to each schema that is left in it. */
export function everywhere(given: unknown, change: SchemaChange, depth = 0): JsonObject {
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

export const isComposition = (schema: JsonObject): boolean => UNION_KEYWORDS.some((key) => schema[key]);

/** Keeps the keywords that OpenAI's functions take, and fills in a missing type. */
export function knownKeywords(schema: JsonObject): JsonObject {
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
