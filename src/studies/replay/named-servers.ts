import { group } from 'd3-array';
import { type Catalog, catalogOf, type ProfiledTool, type Server } from '../../catalog/catalog.js';
import { splitSentName } from '../../catalog/parse.js';
import { NO_SIZE } from '../../tokens/size.js';
import { RESOURCE_TOOL } from '../../vendors/anthropic/clients.js';
import { MCP, safeName } from '../../vendors/anthropic/renderings.js';

/** Holds the built-ins that a transcript names and the client's record does not. */
export const UNRECORDED_BUILTINS = 'unrecorded-builtins';

/** A tool known by name alone. It weighs nothing, which is what makes eager a lower bound. */
function unsizedTool(name: string): ProfiledTool {
  return {
    name,
    description: {},
    arguments: [],
    parts: { name: NO_SIZE, description: NO_SIZE, schema: NO_SIZE },
    sizes: { [MCP.name]: { name: NO_SIZE, whole: NO_SIZE, textChars: 0 } },
  };
}

export interface NamedServers {
  readonly catalog: Catalog;
  /** Servers with a tool whose definition is unknown. */
  readonly unsized: readonly string[];
  /** The known servers that were used to size the rest. */
  readonly sizedFrom: readonly Server[];
}

/**
 * The catalog for the tool names in a transcript. A server is sized only by a known one of exactly its name, and a
 * tool only by one of exactly its name.
 * @param known Servers by the name that a client sends.
 * @param wereDeferred The transcript shows that they were, whatever the known servers pin.
 */
export function serversNamed(
  names: readonly string[],
  known: ReadonlyMap<string, Server>,
  builtins: ReadonlySet<string>,
  wereDeferred: boolean,
): NamedServers {
  const tools = names.flatMap((name) =>
    builtins.has(name) ? [] : (splitSentName(name) ?? { server: UNRECORDED_BUILTINS, name }),
  );
  const unsized: string[] = [];
  const sizedFrom: Server[] = [];
  const servers = [...group(tools, ({ server }) => server)].map(([name, own]): Server => {
    const source = known.get(name);
    const defined = new Map(source?.tools.map((tool) => [safeName(tool.name), tool]));
    const sized = own.filter((tool) => defined.has(tool.name)).length;
    if (sized < own.length && name !== UNRECORDED_BUILTINS) unsized.push(name);
    if (source && sized > 0) sizedFrom.push(source);
    const found = own.map((tool) => defined.get(tool.name) ?? unsizedTool(tool.name));
    return wereDeferred
      ? { name, hasResources: false, tools: found.map((tool) => ({ ...tool, alwaysLoad: false })) }
      : { name, hasResources: false, alwaysLoad: source?.alwaysLoad, tools: found };
  });
  const hasResources = names.some((name) => RESOURCE_TOOL.test(name));
  return { catalog: catalogOf(servers.map((server) => ({ ...server, hasResources }))), unsized, sizedFrom };
}
