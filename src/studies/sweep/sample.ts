import { group, range, shuffler, sort } from 'd3-array';
import { at, compareText, remembered } from '../../base/collections.js';
import { InputError } from '../../base/error.js';
import { mix, Random } from '../../base/random.js';
import { bundledServers, toolNamesOf } from '../../catalog/bundled.js';
import { type Catalog, hasText, renameServer, type Server, type Tool } from '../../catalog/catalog.js';

/** Over all its batches, a cell samples about this many tools. */
const TOOLS_SAMPLED = 2000;
const MOST_BATCHES = 20;

/** How many catalogs share a cell's trials. A small one needs more of them to be typical of the pool. */
export function batchesFor(size: number, trials: number): number {
  return Math.min(Math.ceil(TOOLS_SAMPLED / Math.max(size, 1)), MOST_BATCHES, trials);
}

function lengthOf(tool: Tool): number {
  if (hasText(tool)) return tool.description.length + JSON.stringify(tool.inputSchema).length;
  return (tool.parts.description.chars ?? 0) + (tool.parts.schema.chars ?? 0);
}

type Pool = readonly { readonly server: Server; readonly tool: Tool; readonly length: number }[];

const poolOf = remembered((servers: readonly Server[]): Pool => {
  const all = servers.flatMap((server) => server.tools.map((tool) => ({ server, tool, length: lengthOf(tool) })));
  return sort(all, (a, b) => a.length - b.length || compareText(a.tool.name, b.tool.name));
});

/** The bundled servers that are not in a catalog. One that mostly repeats the tool names of another is left out. */
const othersOf = remembered((own: readonly Server[]): Server[] => {
  const names = new Set(own.flatMap(({ tools }) => tools.map(({ name }) => name)));
  return bundledServers().filter((server) => {
    const tools = toolNamesOf(server);
    const repeats = tools.filter((name) => names.has(name)).length;
    if (own.some(({ name }) => name === server.name) || 2 * repeats > tools.length) return false;
    for (const name of tools) names.add(name);
    return true;
  });
});

/**
 * One batch's catalog of exactly `size` tools. It takes tools at even steps through the pool in order of length, and
 * each batch starts a little further on, so that together they have the pool's mean. Past the catalog's tools it draws on
 * the other bundled servers, and past those all repeat under numbered names. Pins and instructions are left out, so
 * that only the size changes.
 */
export function sampleCatalog(catalog: Catalog, size: number, seed: number, batch = 0, batches = 1): Catalog {
  if (poolOf(catalog.servers).length === 0 && size > 0)
    throw new InputError('catalogSize', 'there are no tools to sample', 'Name some servers.');
  const random = new Random(mix(seed, batch));
  const start = (batch + random.fraction()) / batches;
  const servers: Server[] = [];
  for (let pass = 0, left = size; left > 0; pass++) {
    const pool = poolOf(pass % 2 === 0 ? catalog.servers : othersOf(catalog.servers));
    const [count, round] = [Math.min(left, pool.length), 1 + Math.floor(pass / 2)];
    left -= count;
    const drawn = range(count).map((index) => at(pool, Math.floor(((index + start) * pool.length) / count)));
    for (const [server, own] of group(shuffler(() => random.fraction())(drawn), (entry) => entry.server)) {
      const tools = own.map(({ tool }) => (tool.alwaysLoad ? { ...tool, alwaysLoad: false } : tool));
      const { name, profiledAs } = server;
      servers.push(
        renameServer({ name, profiledAs, hasResources: false, tools }, round > 1 ? `${name}-${round}` : name),
      );
    }
  }
  return { ...catalog, servers };
}
