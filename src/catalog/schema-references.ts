// Follows the `$ref`s inside one schema.

import { asObject, type JsonObject } from '../base/values.js';
import { DEFINITION_KEYWORDS } from './schema.js';

/** A reference as a JSON string, under any key: a discriminator's mapping has them too. */
const REFERENCE = /"#\/[^"\\]*(?:\\.[^"\\]*)*"/g;

/** The keys on the way to a reference such as `#/$defs/Page%5BUser%5D`, which is a JSON pointer in a URL's fragment. */
function keysOf(reference: string): string[] {
  // This decodes as decodeURIComponent does, but leaves a stray "%" as it is.
  const pointer = new URLSearchParams(`=${reference.replace(/[+&]/g, encodeURIComponent)}`).get('') as string;
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** What a reference points to. Undefined where that is not in the schema. */
export function resolveReferenceIn(root: JsonObject, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  return keysOf(reference).reduce<unknown>((part, key) => Object(part)[key], root);
}

export function withoutDefinitions(schema: JsonObject): JsonObject {
  return { ...schema, $defs: undefined, definitions: undefined };
}

export interface SchemaDefinition {
  readonly keyword: string;
  readonly name: string;
  readonly body: unknown;
  /** A chain of references from the schema's arguments leads to it. */
  readonly isReached: boolean;
}

/** A schema's `$defs` and `definitions`. */
export function definitionsIn(schema: JsonObject): SchemaDefinition[] {
  const listed = DEFINITION_KEYWORDS.flatMap((keyword) =>
    Object.entries(asObject(schema[keyword])).map(([name, body]) => ({ keyword, name, body })),
  );
  if (listed.length === 0) return [];
  const byPath = new Map(listed.map((definition) => [`${definition.keyword}/${definition.name}`, definition]));
  const namedIn = (part: unknown): typeof listed =>
    [...(JSON.stringify(part) ?? '').matchAll(REFERENCE)].flatMap(
      (match) => byPath.get(keysOf(JSON.parse(match[0])).slice(0, 2).join('/')) ?? [],
    );
  const reached = new Set(namedIn(withoutDefinitions(schema)));
  for (const { body } of reached) for (const next of namedIn(body)) reached.add(next);
  return listed.map((definition) => ({ ...definition, isReached: reached.has(definition) }));
}
