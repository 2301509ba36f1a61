import { asArray, asObject, isAscii, isObject, type JsonObject, normalized } from '../../base/values.js';
import { rootUnionOf } from '../../catalog/schema.js';
import { mcpName } from '../../catalog/sent-name.js';
import type { Rendering } from '../rendering.js';

/** Claude Code names a tool after its server, and rewrites its text and schema. */
export const MCP: Rendering = {
  name: 'mcp',
  rewrites: true,
  sentName: mcpName,
  define(tool, name) {
    const { note, schema } = flatten(normalize(tool.inputSchema) as JsonObject);
    const { type, properties, required, ...rest } = schema;
    return {
      name,
      description: note + normalize(tool.description),
      input_schema: { type, properties, required, ...rest },
    };
  },
};

/** The client folds compatibility characters and removes invisible ones, in every string. */
function normalize(value: unknown): unknown {
  if (typeof value === 'string')
    return isAscii(value) ? value : normalized(value, 'NFKC').replace(/[\p{Cf}\p{Co}]/gu, '');
  if (typeof value !== 'object' || value === null) return value;
  let copy: Record<string, unknown> | undefined;
  for (const key in value) {
    const item = (value as JsonObject)[key];
    const normal = normalize(item);
    if (normal === item) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
    copy[key] = normal;
  }
  return copy ?? value;
}

/** Merges the branches of a union at the root. The note is ours, and about as long as the one that the client adds. */
function flatten(schema: JsonObject): { note: string; schema: JsonObject } {
  const keyword = rootUnionOf(schema);
  if (!keyword) return { note: '', schema };
  const { [keyword]: union, ...root } = schema;
  const branches = asArray(union).filter(isObject);
  const requiredOf = (branch: JsonObject): readonly unknown[] => asArray(branch.required);
  const groups = branches.map((branch) => `(${requiredOf(branch).join(', ')})`).join(' or ');
  return {
    note: `The arguments must fit the ${keyword} rule over these groups: ${groups}.\n\n`,
    schema: {
      ...root,
      type: 'object',
      properties: Object.fromEntries(
        [root, ...branches].flatMap((branch) => Object.entries(asObject(branch.properties))),
      ),
      required: [root, ...(keyword === 'allOf' ? branches : [])].flatMap(requiredOf),
      additionalProperties: true,
    },
  };
}
