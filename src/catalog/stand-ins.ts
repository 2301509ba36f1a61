// A server whose definitions are not known is played by a stand-in, sized from the bundled servers.

import { range } from 'd3-array';
import { remembered } from '../base/collections.js';
import { NO_SIZE, type Size } from '../tokens/size.js';
import type { Catalog, MissingServer, ProfiledTool, Server } from './catalog.js';
import librarySizes from './library-sizes.json' with { type: 'json' };

/** The 10th, 50th and 90th percentiles of the bundled servers. */
const STAND_IN_SIZES = ['low', 'typical', 'high'] as const;
export type StandInSize = (typeof STAND_IN_SIZES)[number];
/** The key of a size that serves for every rendering. */
export const ANY_RENDERING = 'any';

export function standInTool(name: string, whole: Size, nameSize: Size = librarySizes.name): ProfiledTool {
  const parts = { name: NO_SIZE, description: NO_SIZE, schema: NO_SIZE };
  return {
    name,
    isStandIn: true,
    description: {},
    arguments: [],
    parts,
    sizes: { [ANY_RENDERING]: { name: nameSize, whole, textChars: 0 } },
  };
}

/** The size of one tool, for a server whose number of tools is known. */
export function standInToolSize(size: StandInSize): Size {
  return librarySizes[size].meanTool;
}

export function standInFor({ name, toolCount, alwaysLoad }: MissingServer, size: StandInSize): Server {
  const { tools, tool } = librarySizes[size];
  const whole = toolCount === undefined ? tool : standInToolSize(size);
  return {
    name,
    alwaysLoad,
    hasResources: false,
    tools: range(toolCount ?? tools).map((index) => standInTool(`tool_${index + 1}`, whole)),
  };
}

export const withStandIns = remembered(
  (catalog: Catalog, size: StandInSize): Catalog =>
    catalog.missing.length === 0
      ? catalog
      : { ...catalog, servers: [...catalog.servers, ...catalog.missing.map((server) => standInFor(server, size))] },
);

export function isStandIn(tool: Server['tools'][number]): boolean {
  return 'isStandIn' in tool;
}

/** The servers whose tools are known. */
export function knownServers({ servers, missing }: Catalog): Server[] {
  return servers.filter(({ name }) => !missing.some((other) => other.name === name));
}
