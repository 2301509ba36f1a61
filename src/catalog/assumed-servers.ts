// An unknown server is one whose definitions we do not have. It is simulated with assumed tools, sized from the bundled servers.

import { range } from 'd3-array';
import { remembered } from '../base/collections.js';
import { measureLazily, NO_SIZE, type Size } from '../tokens/size.js';
import type { Catalog, ProfiledTool, Server, UnknownServer } from './catalog.js';
import librarySizes from './library-sizes.json' with { type: 'json' };
import { mcpName } from './sent-name.js';

/** The 10th, 50th and 90th percentiles of the bundled servers. */
const ASSUMED_SIZES = ['low', 'typical', 'high'] as const;
export type AssumedSize = (typeof ASSUMED_SIZES)[number];
/** The key of a size that serves for every rendering. */
export const ANY_RENDERING = 'any';

export function assumedTool(name: string, whole: Size, nameSize: Size = librarySizes.name): ProfiledTool {
  return { ...sizedTool(name, whole, nameSize), isAssumed: true };
}

/** A tool of which only the name and the size are known. */
export function sizedTool(name: string, whole: Size, nameSize: Size): ProfiledTool {
  const parts = { name: NO_SIZE, description: NO_SIZE, schema: NO_SIZE };
  return {
    name,
    description: {},
    arguments: [],
    parts,
    sizes: { [ANY_RENDERING]: { name: nameSize, whole, textChars: 0 } },
  };
}

/** The size of one tool, for a server whose number of tools is known. */
function assumedToolSize(size: AssumedSize): Size {
  return librarySizes[size].meanTool;
}

export function assumedServer({ name, toolCount, alwaysLoad, seen }: UnknownServer, size: AssumedSize): Server {
  if (seen)
    return {
      ...seen,
      alwaysLoad,
      tools: seen.tools.map((tool) => (isAssumed(tool) ? assumedSentTool(name, tool.name, size) : tool)),
    };
  const { tools, tool } = librarySizes[size];
  const whole = toolCount === undefined ? tool : assumedToolSize(size);
  return {
    name,
    alwaysLoad,
    hasResources: false,
    tools: range(toolCount ?? tools).map((index) => assumedTool(`tool_${index + 1}`, whole)),
  };
}

/** A tool whose name is known, and whose definition is not. */
export function assumedSentTool(server: string, name: string, size: AssumedSize): ProfiledTool {
  return assumedTool(name, assumedToolSize(size), measureLazily([mcpName(server, name)]));
}

export const withAssumedServers = remembered(
  (catalog: Catalog, size: AssumedSize): Catalog =>
    catalog.missing.length === 0
      ? catalog
      : {
          ...catalog,
          servers: [
            ...catalog.servers,
            ...catalog.missing.flatMap((server) =>
              catalog.servers.some(({ name }) => name === server.name) ? [] : assumedServer(server, size),
            ),
          ],
        },
);

/** Runs a study with the unknown servers at their typical size and, where `hasUnknown` says so, also small and large. */
export function atEachSize<T>(
  run: (size: AssumedSize) => T,
  hasUnknown: (typical: T) => boolean,
): { typical: T; ends: T[] } {
  const typical = run('typical');
  return { typical, ends: hasUnknown(typical) ? [run('low'), run('high')] : [] };
}

export function isAssumed(tool: Server['tools'][number]): boolean {
  return 'isAssumed' in tool;
}

/** The servers whose tools are known. */
export function knownServers({ servers, missing }: Catalog): Server[] {
  return servers.filter(({ name }) => !missing.some((other) => other.name === name));
}
