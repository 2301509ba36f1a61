import { greatest, group } from 'd3-array';
import { type AssumedSize, assumedTool, assumedToolSize, isAssumed } from '../../catalog/assumed-servers.js';
import { type Catalog, catalogOf, type ProfiledTool, type Server } from '../../catalog/catalog.js';
import { safeName, splitSentName } from '../../catalog/sent-name.js';
import type { BuiltinTool } from '../../clients/records.js';
import { NO_SIZE } from '../../tokens/size.js';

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

/** The name that a plugin's server or a connector has of its own. */
function ownName(sentName: string): string {
  return sentName.replace(/^(plugin_[^_]+|claude_ai)_/, '').toLowerCase();
}

/** The known server of that name. For a plugin's or a connector, the namesake that has the most of these tools. */
export function knownAs(
  name: string,
  toolNames: readonly string[],
  known: ReadonlyMap<string, Server>,
): Server | undefined {
  const own = ownName(name).replaceAll('_', '-');
  const namesakes = [...known].flatMap(([other, server]) => (`${other}-`.startsWith(`${own}-`) ? server : []));
  const shared = ({ tools }: Server): number => tools.filter((tool) => toolNames.includes(safeName(tool.name))).length;
  return (
    known.get(name) ?? (ownName(name) === name.toLowerCase() ? undefined : greatest(namesakes.filter(shared), shared))
  );
}

/**
 * The catalog for the tool names in a transcript. A tool that no known server has gets an assumed size.
 * @param known Servers by the name that a client sends.
 * @param wereDeferred The transcript shows that they were, whatever the known servers pin.
 */
export function serversNamed(
  names: readonly string[],
  known: ReadonlyMap<string, Server>,
  builtins: ReadonlyMap<string, BuiltinTool['role']>,
  wereDeferred: boolean,
  assumedSize: AssumedSize,
): NamedServers {
  const tools = names.flatMap((name) =>
    builtins.has(name) ? [] : (splitSentName(name) ?? { server: UNRECORDED_BUILTINS, name }),
  );
  const [unknown, unknownTools]: [string[], string[]] = [[], []];
  const sizedFrom: Server[] = [];
  const servers = [...group(tools, ({ server }) => server)].map(([name, own]): Server => {
    const toolNames = own.map((tool) => tool.name);
    const source = knownAs(name, toolNames, known);
    const defined = new Map(source?.tools.flatMap((tool) => (isAssumed(tool) ? [] : [[safeName(tool.name), tool]])));
    const lacking = toolNames.filter((tool) => !defined.has(tool));
    if (source && lacking.length < own.length) {
      sizedFrom.push(source);
      unknownTools.push(...lacking.map((tool) => `${name}/${tool}`));
    } else if (name !== UNRECORDED_BUILTINS) unknown.push(name);
    const assume = (tool: string): ProfiledTool =>
      name === UNRECORDED_BUILTINS
        ? assumedTool(tool, NO_SIZE, NO_SIZE)
        : assumedTool(tool, assumedToolSize(assumedSize));
    const found = toolNames.map((tool) => defined.get(tool) ?? assume(tool));
    return wereDeferred
      ? { name, hasResources: false, tools: found.map((tool) => ({ ...tool, alwaysLoad: false })) }
      : { name, hasResources: false, alwaysLoad: source?.alwaysLoad, tools: found };
  });
  const hasResources = names.some((name) => builtins.get(name) === 'resources');
  const catalog = catalogOf(servers.map((server) => ({ ...server, hasResources })));
  return { catalog, unknown, unknownTools, sizedFrom };
}
