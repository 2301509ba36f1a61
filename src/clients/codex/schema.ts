// What Codex keeps of a tool's input schema, as recorded from 0.177.4.

import { at, remembered } from '../../base/collections.js';
import type { JsonObject } from '../../base/values.js';
import { DEFINITION_KEYWORDS } from '../../catalog/schema.js';
import { definitionsIn, withoutDefinitions } from '../../catalog/schema-references.js';
import { everywhere, isComposition, knownKeywords, type SchemaChange } from '../schema-changes.js';

const MOST_BYTES = 5000;
const DEEPEST_STRUCTURE = 3;

function withReachableDefinitions(schema: JsonObject): JsonObject {
  const reached = definitionsIn(schema).filter(({ isReached }) => isReached);
  const tables = DEFINITION_KEYWORDS.map((key) => {
    const kept = reached.flatMap(({ keyword, name, body }) => (keyword === key ? [[name, body]] : []));
    return [key, kept.length > 0 ? Object.fromEntries(kept) : undefined];
  });
  return { ...schema, ...Object.fromEntries(tables) };
}

const hasStructure = (schema: JsonObject): boolean =>
  isComposition(schema) ||
  ['properties', 'items', 'additionalProperties', '$ref'].some((key) => schema[key] !== undefined);

/** What a schema loses, in turn, while it is too large. */
const LOSSES: readonly SchemaChange[] = [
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
