import { group } from 'd3-array';
import { InputError, quote } from '../base/error.js';
import { listSome } from '../base/format.js';
import { checkNesting } from '../base/limits.js';
import { checkVersion } from '../base/validate.js';
import { asObject, asText, field, isObject, type JsonObject } from '../base/values.js';
import { type Catalog, catalogOf, type Server, type TextTool } from './catalog.js';
import { mergeCatalogs } from './merge.js';
import { CATALOG_FORMAT, PROFILE_FORMAT, parseCaptureFacts, parseProfiledServers } from './profile-format.js';
import { parseSource } from './source.js';

export const MAX_RESULT_KEY = 'anthropic/maxResultSizeChars';
export const ALWAYS_LOAD_KEY = 'anthropic/alwaysLoad';
export const NOT_A_CATALOG = 'holds no list of tools';

/** Splits `mcp__SERVER__TOOL`. */
export function splitSentName(sentName: string): { server: string; name: string } | undefined {
  const [, server, name] = /^mcp__(.+?)__(.+)$/s.exec(sentName) ?? [];
  return server && name ? { server, name } : undefined;
}

/**
 * Reads any shape of catalog in docs/formats.md.
 * @param name The server's name, where the document gives none.
 */
export function parseCatalog(document: unknown, name = 'server', place = name): Catalog {
  // A profile's own schema bounds its depth.
  if (asObject(document).format !== PROFILE_FORMAT) checkNesting(document, place);
  return mergeCatalogs([readDocument(document, name, place)], place);
}

function readDocument(document: unknown, name: string, place: string): Catalog {
  if (Array.isArray(document)) {
    const holdsDocuments = document.some((item) => isObject(item) && (field(item, 'tools') ?? field(item, 'result')));
    if (!holdsDocuments) return readServer({ tools: document }, name, place);
    return mergeCatalogs(
      document.map((item, index) => readDocument(item, name, `${place}, entry ${index + 1}`)),
      place,
    );
  }
  const root = asObject(document);
  if (root.format === PROFILE_FORMAT || root.format === CATALOG_FORMAT) {
    checkVersion(root, place);
    const listed =
      root.format === PROFILE_FORMAT
        ? catalogOf(parseProfiledServers(root, place))
        : readDocument(root.servers, name, place);
    return { ...listed, ...parseCaptureFacts(root, place) };
  }
  if (Array.isArray(field(root, 'tools'))) return readServer(root, name, place);
  const inner = field(root, 'result') ?? field(root, 'servers');
  if (inner) return readDocument(inner, name, place);
  if (isObject(root.error))
    throw new InputError(
      place,
      `holds the error ${quote(root.error.message)} in place of tools`,
      'List the tools again.',
    );
  throw new InputError(
    place,
    NOT_A_CATALOG,
    'Give a tools/list result, an array of tools, a request body, a profile or an MCP config.',
  );
}

function readServer(root: JsonObject, fallbackName: string, place: string): Catalog {
  const stated = asText(field(root, 'server')) ?? asText(field(root, 'name'));
  const entries = (field(root, 'tools') as unknown[])
    .map((entry, index) => ({ entry: asObject(entry), where: `${place}, tool ${index + 1}`, given: entry }))
    .filter(({ given }) => given !== null);
  const hosted = entries.filter(({ entry }) => isHosted(entry)).map(({ entry }) => String(entry.name ?? entry.type));
  const someDeferred = entries.some(({ entry }) => entry.defer_loading === true);
  const tools = entries
    .filter(({ entry }) => !isHosted(entry))
    .map(({ entry, where }) => {
      const tool = readTool(entry, where);
      const sent = stated === undefined ? splitSentName(tool.name) : undefined;
      const alwaysLoad = tool.alwaysLoad || (someDeferred && entry.defer_loading !== true) || undefined;
      return {
        server: sent?.server ?? stated ?? fallbackName,
        tool: { ...tool, name: sent?.name ?? tool.name, alwaysLoad },
      };
    });
  const alwaysLoad = field(root, 'alwaysLoad');
  const shared = {
    source: parseSource(field(root, 'source')),
    hasResources: Boolean(asObject(field(root, 'capabilities')).resources),
    alwaysLoad: typeof alwaysLoad === 'boolean' ? alwaysLoad : undefined,
    scope: root.scope === 'user' || root.scope === 'project' ? root.scope : undefined,
    // In a request body, "instructions" is the system prompt and no server's.
    instructions: (!root.model && asText(field(root, 'instructions'))) || undefined,
  } as const;
  const isRequest =
    stated === undefined && (root.model !== undefined || tools.some(({ server }) => server !== fallbackName));
  const servers = [...group(tools, ({ server }) => server)].map(
    ([name, own]): Server => ({
      name,
      ...shared,
      isRestOfRequest: (isRequest && name === fallbackName) || undefined,
      tools: own.map(({ tool }) => tool),
    }),
  );
  const name = stated ?? fallbackName;
  return {
    servers: servers.length > 0 || stated === undefined ? servers : [{ name, ...shared, tools: [] }],
    missing: [],
    warnings: [
      ...(hosted.length > 0 ? [`${place}: left out ${listSome(hosted)}, which the provider defines.`] : []),
      ...(typeof root.nextCursor === 'string'
        ? [`${place} has a nextCursor, so it may be one page of a longer list.`]
        : []),
    ],
  };
}

/** A provider's own tool, such as web search, whose definition is not in the request. */
function isHosted({ type, ...entry }: JsonObject): boolean {
  return typeof type === 'string' && !['custom', 'function'].includes(type) && !schemaOf(entry) && !entry.description;
}

function schemaOf(tool: JsonObject): unknown {
  return field(tool, 'inputSchema') ?? field(tool, 'parameters');
}

function readTool(entry: JsonObject, place: string): TextTool {
  const tool = isObject(entry.function) ? entry.function : entry;
  const name = field(tool, 'name');
  const description = field(tool, 'description') ?? '';
  const inputSchema = schemaOf(tool) ?? { type: 'object' };
  if (typeof name !== 'string' || name === '')
    throw new InputError(place, 'has no name', 'Give each tool as an object with a "name".');
  if (typeof description !== 'string')
    throw new InputError(`${place} (${name})`, 'its description is not text', 'Make it a string, or leave it out.');
  if (!isObject(inputSchema))
    throw new InputError(
      `${place} (${name})`,
      'its schema is not an object',
      'Make it a JSON Schema object, or leave it out.',
    );
  const meta = asObject(field(tool, '_meta'));
  const maxResultChars = meta[MAX_RESULT_KEY];
  return {
    name,
    description,
    inputSchema,
    meta,
    alwaysLoad: meta[ALWAYS_LOAD_KEY] === true || undefined,
    searchHint: asText(meta['anthropic/searchHint']),
    maxResultChars: typeof maxResultChars === 'number' && maxResultChars > 0 ? maxResultChars : undefined,
  };
}
