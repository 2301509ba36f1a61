import { groups } from 'd3-array';
import { type AssumedSize, assumedSentTool, assumedTool, isAssumed } from '../../catalog/assumed-servers.js';
import { type Catalog, catalogOf, type Server, type Tool } from '../../catalog/catalog.js';
import { folded, mcpName, safeName, splitSentName } from '../../catalog/sent-name.js';
import type { Seen } from '../../clients/history.js';
import type { BuiltinTool } from '../../clients/records.js';
import { NO_SIZE } from '../../tokens/size.js';
import type { KnownServers } from './identities.js';

/** Holds the built-ins that a transcript names and the client's record does not. */
export const UNRECORDED_BUILTINS = 'unrecorded-builtins';

export interface NamedServers {
  readonly catalog: Catalog;
  /** Servers of which no tool is known. */
  readonly unknown: readonly string[];
  /** `SERVER/TOOL`s that a known server lacks. */
  readonly unknownTools: readonly string[];
  /** The known servers that were used to size the rest. */
  readonly sizedFrom: readonly Server[];
}

/**
 * A server from the names of its tools. Each is sized from the transcripts' own definition, or else from the known
 * server, or else gets an assumed size.
 */
export function serverNamed(
  name: string,
  toolNames: readonly string[],
  source: Server | undefined,
  seen: Seen | undefined,
  size: AssumedSize,
): Server {
  const defined = new Map(source?.tools.flatMap((tool) => (isAssumed(tool) ? [] : [[folded(tool.name), tool]])));
  const tools = toolNames.map((tool): Tool => {
    const sent = seen?.tools.get(mcpName(name, tool));
    const known = defined.get(folded(tool));
    // A profile's sizes are for the name that it was measured under, and a transcript's for this one.
    const isMixed = known && source && seen && toolNames.some((other) => !seen.tools.has(mcpName(name, other)));
    return (isMixed ? known : sent) ?? known ?? assumedSentTool(name, tool, size);
  });
  const isProfiled = source && tools.some((tool) => defined.get(folded(tool.name)) === tool);
  const instructions = seen?.instructions.get(safeName(name));
  return {
    name,
    profiledAs: isProfiled ? (source.profiledAs ?? source.name) : undefined,
    hasResources: false,
    instructions,
    tools,
  };
}

/**
 * The catalog for the tool names in a transcript.
 * @param wereDeferred The transcript shows that they were, whatever the known servers pin.
 */
export function serversNamed(
  names: readonly string[],
  { known, seen, size }: { readonly known: KnownServers; readonly seen?: Seen; readonly size: AssumedSize },
  builtins: ReadonlyMap<string, BuiltinTool['role']>,
  wereDeferred: boolean,
): NamedServers {
  const tools = names.flatMap((name) =>
    builtins.has(name) ? [] : (splitSentName(name) ?? { server: UNRECORDED_BUILTINS, name }),
  );
  const hasResources = names.some((name) => builtins.get(name) === 'resources');
  const [unknown, unknownTools]: [string[], string[]] = [[], []];
  const sizedFrom: Server[] = [];
  const servers = groups(tools, ({ server }) => server).map(([name, own]): Server => {
    const toolNames = own.map((tool) => tool.name);
    if (name === UNRECORDED_BUILTINS)
      return { name, hasResources, tools: toolNames.map((tool) => assumedTool(tool, NO_SIZE, NO_SIZE)) };
    const source = known.find(name, toolNames);
    const server = { ...serverNamed(name, toolNames, source, seen, size), hasResources };
    const lacking = server.tools.filter(isAssumed);
    if (lacking.length === own.length) unknown.push(name);
    else unknownTools.push(...lacking.map((tool) => `${name}/${tool.name}`));
    if (source && server.profiledAs) sizedFrom.push(source);
    return wereDeferred
      ? { ...server, tools: server.tools.map((tool) => (tool.alwaysLoad ? { ...tool, alwaysLoad: false } : tool)) }
      : { ...server, alwaysLoad: source?.alwaysLoad };
  });
  return { catalog: catalogOf(servers), unknown, unknownTools, sizedFrom };
}
