import { group } from 'd3-array';
import { unique } from '../base/collections.js';
import { InputError, quote } from '../base/error.js';
import { listSome } from '../base/format.js';
import { checkNesting } from '../base/limits.js';
import { checkVersion } from '../base/validate.js';
import { asObject, asText, field, isObject, type JsonObject, textOf } from '../base/values.js';
import { type Catalog, catalogOf, type Server, type TextTool, type UnknownServer } from './catalog.js';
import { isConfig } from './config.js';
import { mergeCatalogs } from './merge.js';
import {
  CATALOG_FORMAT,
  PROFILE_FORMAT,
  parseCaptureFacts,
  parseProfiledServers,
  placeSchema,
} from './profile-format.js';
import { defersHostedServer, hostedServersIn, isHostedServer, requestFactsIn } from './request.js';
import { splitSentName } from './sent-name.js';
import { parseSource } from './source.js';
import { hostedToolName, readTool, toolListOf, unreadKeys } from './tool-shapes.js';
import { serversFromVersion1 } from './version-1.js';

export const NOT_A_CATALOG = 'holds no list of tools';
/** Keys that hold the rest of a document: a JSON-RPC reply's, a list of servers', and a Bedrock request's. */
const ENVELOPE_KEYS = ['result', 'servers', 'toolConfig'];

/**
 * Reads any shape of catalog in docs/formats.md.
 * @param name The server's name, where the document gives none.
 */
export function parseCatalog(document: unknown, name = 'server', place = name): Catalog {
  // A profile's own schema bounds its depth.
  if (asObject(document).format !== PROFILE_FORMAT) checkNesting(document, place);
  if (isConfig(document))
    throw new InputError(place, 'lists servers to start, and not their tools', 'Give its path to loadCatalog.');
  return mergeCatalogs([readDocument(document, name, place)], place);
}

/** As `parseCatalog`, and a request's hosted servers are sized from the bundled profiles that answer to their URLs. */
export function parseWithHosted(
  document: unknown,
  name: string,
  place: string,
  bundled: () => readonly Server[],
): Catalog {
  const catalog = parseCatalog(document, name, place);
  if (catalog.missing.length === 0 || !catalog.request) return catalog;
  return mergeCatalogs(
    [catalog, catalogOf(hostedServersIn(asObject(document), catalog.request.isDeferring, bundled()))],
    place,
  );
}

function readDocument(document: unknown, name: string, place: string): Catalog {
  if (Array.isArray(document)) return readList(document, name, place);
  const root = asObject(document);
  if (root.format === PROFILE_FORMAT || root.format === CATALOG_FORMAT) {
    const version = checkVersion(root, root.format === PROFILE_FORMAT ? 'profile' : 'catalog', place);
    const listed =
      root.format === PROFILE_FORMAT
        ? catalogOf((version === 1 ? serversFromVersion1 : parseProfiledServers)(root, place))
        : readDocument(root.servers, name, place);
    return { ...listed, ...parseCaptureFacts(root, place) };
  }
  if (toolListOf(root)) return readServer(root, name, place);
  const inner = ENVELOPE_KEYS.map((key) => field(root, key)).find(Boolean);
  if (inner) return readDocument(inner, name, place);
  if (isObject(root.error))
    throw new InputError(
      place,
      `holds the error ${quote(root.error.message)} in place of tools`,
      'List the tools again.',
    );
  const [likely] = unreadKeys(root);
  throw new InputError(
    place,
    NOT_A_CATALOG,
    likely === undefined
      ? 'Give a tools/list result, an array of tools, a request body, a profile or an MCP config.'
      : `If ${quote(likely)} holds them, put its list under "tools" at the top.`,
  );
}

/** A list of tools, of servers, or of the messages and pages of one server. */
function readList(items: readonly unknown[], name: string, place: string): Catalog {
  const objects = items.map(asObject);
  const isPage = (item: JsonObject): boolean => 'jsonrpc' in item || 'nextCursor' in asObject(item.result ?? item);
  if (objects.some(isPage) && !objects.some((item) => toolListOf(item) && statedName(item)))
    return readPages(objects, name, place);
  const isDocument = (item: JsonObject): boolean =>
    item.type !== 'namespace' && (Array.isArray(field(item, 'tools')) || ENVELOPE_KEYS.some((key) => item[key]));
  if (!objects.some(isDocument)) return readServer({ tools: items }, name, place);
  return mergeCatalogs(
    items.map((item, index) => readDocument(item, name, `${place}, entry ${index + 1}`)),
    place,
  );
}

/** The pages join into one list. The reply to `initialize` gives the instructions and capabilities. */
function readPages(messages: readonly JsonObject[], name: string, place: string): Catalog {
  const results = messages.map((message) =>
    asObject('jsonrpc' in message ? message.result : (message.result ?? message)),
  );
  const pages = results.filter((result) => Array.isArray(result.tools));
  if (pages.length === 0)
    return readDocument(
      messages.findLast(({ error }) => error),
      name,
      place,
    );
  const { instructions, capabilities } = results.findLast((result) => result.capabilities) ?? {};
  const tools = pages.flatMap((page) => page.tools);
  return readServer({ instructions, capabilities, tools, nextCursor: pages.at(-1)?.nextCursor }, name, place);
}

function statedName(root: JsonObject): string | undefined {
  return ['server', 'serverLabel', 'name'].map((key) => asText(field(root, key))).find((name) => name !== undefined);
}

interface Listed {
  readonly tools: { tool: TextTool; isDeferred: boolean; namespace?: JsonObject }[];
  readonly hosted: string[];
  readonly missing: UnknownServer[];
  readonly unread: string[];
}

/** Sorts the entries of a list, and of the namespaces and groups inside it. */
function readEntries(holder: JsonObject, place: string, into: Listed, namespace?: JsonObject): Listed {
  const list = toolListOf(holder) ?? [];
  into.unread.push(...unreadKeys(holder, list, holder.tools));
  for (const [index, given] of list.entries()) {
    if (given === null) continue;
    const [entry, where] = [asObject(given), `${place}, tool ${index + 1}`];
    const hosted = hostedToolName(entry);
    if (!entry.inputSchema && toolListOf(entry)) readEntries(entry, where, into, entry.name ? entry : namespace);
    else if (isHostedServer(entry)) {
      const name = textOf(entry.server_label ?? entry.mcp_server_name ?? entry.type);
      into.missing.push({ name, reason: 'the provider fetches its tools; run toolsim capture --url for them' });
    } else if (hosted) into.hosted.push(hosted);
    else {
      const { tool, unread } = readTool(entry, where);
      into.tools.push({ tool, isDeferred: (entry.defer_loading ?? namespace?.defer_loading) === true, namespace });
      into.unread.push(...unread);
    }
  }
  return into;
}

function readServer(root: JsonObject, fallbackName: string, place: string): Catalog {
  const stated = statedName(root);
  const { hosted, missing, unread, ...listed } = readEntries(root, place, {
    tools: [],
    hosted: [],
    missing: [],
    unread: [],
  });
  const someDeferred = listed.tools.some(({ isDeferred }) => isDeferred) || defersHostedServer(root);
  const tools = listed.tools.map(({ tool, isDeferred, namespace }) => {
    const sent = stated === undefined ? splitSentName(tool.name) : undefined;
    const alwaysLoad = tool.alwaysLoad || (someDeferred && !isDeferred) || undefined;
    return {
      server: asText(namespace?.name)?.replace(/^mcp__|__$/g, '') ?? sent?.server ?? stated ?? fallbackName,
      description: asText(namespace?.description),
      isGrouped: namespace !== undefined,
      tool: { ...tool, name: sent?.name ?? tool.name, alwaysLoad },
    };
  });
  const alwaysLoad = field(root, 'alwaysLoad');
  // In a request body, "instructions" is the system prompt and no server's.
  const isBody = root.model !== undefined || root.input !== undefined;
  const ownInstructions = isBody ? undefined : asText(field(root, 'instructions'));
  const serverOf = (name: string, own: typeof tools): Server => ({
    name,
    source: parseSource(field(root, 'source')),
    hasResources: Boolean(asObject(field(root, 'capabilities')).resources),
    alwaysLoad: typeof alwaysLoad === 'boolean' ? alwaysLoad : undefined,
    scope: root.scope === 'user' || root.scope === 'project' ? root.scope : undefined,
    place: root.place === undefined ? undefined : placeSchema().safeParse(root.place).data,
    isFromPlugin: root.isFromPlugin === true || undefined,
    instructions: own[0]?.description || ownInstructions || undefined,
    isRestOfRequest: (isRequest && name === fallbackName) || undefined,
    isUngrouped: (isBody && !own.some(({ isGrouped }) => isGrouped)) || undefined,
    tools: own.map(({ tool }) => tool),
  });
  const isRequest = stated === undefined && (isBody || tools.some(({ server }) => server !== fallbackName));
  const servers = [...group(tools, ({ server }) => server)].map(([name, own]) => serverOf(name, own));
  return {
    servers: servers.length > 0 || stated === undefined ? servers : [serverOf(stated, [])],
    missing,
    request: requestFactsIn(root, someDeferred),
    warnings: [
      hosted.length > 0 && `${place}: left out ${listSome(hosted)}, which the provider defines.`,
      unread.length > 0 &&
        `${place}: did not read ${listSome(unique(unread).map(quote))}, so the count may be too low. A schema goes under "inputSchema", and tools under "tools".`,
      typeof root.nextCursor === 'string' &&
        `${place} ends with a nextCursor, so later pages of its list may be missing.`,
    ].filter((warning) => warning !== false),
  };
}
