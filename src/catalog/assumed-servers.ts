// An unknown server is one whose definitions we do not have. It is simulated with assumed tools, sized from the bundled servers.

import { range } from 'd3-array';
import { remembered } from '../base/collections.js';
import { NO_SIZE, type Size } from '../tokens/size.js';
import type { Catalog, ProfiledTool, Server, UnknownServer } from './catalog.js';
import librarySizes from './library-sizes.json' with { type: 'json' };

/** The 10th, 50th and 90th percentiles of the bundled servers. */
const ASSUMED_SIZES = ['low', 'typical', 'high'] as const;
export type AssumedSize = (typeof ASSUMED_SIZES)[number];
/** The key of a size that serves for every rendering. */
export const ANY_RENDERING = 'any';

export function assumedTool(name: string, whole: Size, nameSize: Size = librarySizes.name): ProfiledTool {
  const parts = { name: NO_SIZE, description: NO_SIZE, schema: NO_SIZE };
  return {
    name,
    isAssumed: true,
    description: {},
    arguments: [],
    parts,
    sizes: { [ANY_RENDERING]: { name: nameSize, whole, textChars: 0 } },
  };
}

/** The size of one tool, for a server whose number of tools is known. */
export function assumedToolSize(size: AssumedSize): Size {
  return librarySizes[size].meanTool;
}

export function assumedServer({ name, toolCount, alwaysLoad }: UnknownServer, size: AssumedSize): Server {
  const { tools, tool } = librarySizes[size];
  const whole = toolCount === undefined ? tool : assumedToolSize(size);
  return {
    name,
    alwaysLoad,
    hasResources: false,
    tools: range(toolCount ?? tools).map((index) => assumedTool(`tool_${index + 1}`, whole)),
  };
}

export const withAssumedServers = remembered(
  (catalog: Catalog, size: AssumedSize): Catalog =>
    catalog.missing.length === 0
      ? catalog
      : { ...catalog, servers: [...catalog.servers, ...catalog.missing.map((server) => assumedServer(server, size))] },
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
