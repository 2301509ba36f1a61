import { group } from 'd3-array';
import { InputError } from '../../base/error.js';
import { Random } from '../../base/random.js';
import type { Catalog, Server } from '../../catalog/catalog.js';
import { renameServer } from '../../catalog/catalog.js';

/** Fixed, so that a size means the same catalog under every seed. */
const SAMPLE_SEED = 7;

/**
 * A catalog of exactly `size` tools drawn from real servers. A larger sample holds every smaller one. Past the tools
 * that there are, the servers repeat under numbered names. Pins and instructions are left out, so that size is the
 * only thing that changes.
 */
export function sampleCatalog(catalog: Catalog, size: number): Catalog {
  const all = catalog.servers.flatMap((server) => server.tools.map((tool) => ({ server, tool })));
  if (all.length === 0 && size > 0)
    throw new InputError('catalogSize', 'there are no tools to sample', 'Name some servers.');
  const random = new Random(SAMPLE_SEED);
  const servers: Server[] = [];
  for (let round = 1, left = size; left > 0; round++, left -= all.length) {
    const unused = all.slice();
    const drawn = Array.from({ length: Math.min(left, all.length) }, () => random.take(unused));
    for (const [server, own] of group(drawn, (entry) => entry.server)) {
      const tools = own.map(({ tool }) => (tool.alwaysLoad ? { ...tool, alwaysLoad: false } : tool));
      const { name, profiledAs } = server;
      servers.push(
        renameServer({ name, profiledAs, hasResources: false, tools }, round > 1 ? `${name}-${round}` : name),
      );
    }
  }
  return { ...catalog, servers };
}
