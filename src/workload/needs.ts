import { groups, sort, sum } from 'd3-array';
import { at, compareText } from '../base/collections.js';
import { InputError } from '../base/error.js';
import type { Random } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import { resolveReference } from '../catalog/references.js';
import { serverTools, type Toolset } from '../vendors/toolset.js';

export const DEFAULT_TOOLS_NEEDED = 3;

/** For a `SERVER`, how many of its tools a session uses on average. For a `SERVER/TOOL`, the share of sessions. */
export type ToolUsage = Readonly<Record<string, number>>;

export interface NeedSettings {
  readonly toolsNeeded?: number;
  readonly usage?: ToolUsage;
  /** Draw only from these `SERVER/TOOL`s, so that two catalogs do the same work. */
  readonly needsFrom?: ReadonlySet<string>;
}

export interface Needs {
  /** The mean number of distinct server tools that a session uses. */
  readonly mean: number;
  /** The servers that sessions can use. */
  readonly servers: readonly string[];
  draw(random: Random): number[];
}

export function createNeeds(toolset: Toolset, { toolsNeeded, usage, needsFrom }: NeedSettings): Needs {
  const usable = serverTools(toolset).filter((tool) => !needsFrom || needsFrom.has(toolKey(tool)));
  // In name order, so that the draws do not depend on the order of the catalog.
  const sorted = sort(usable, (a, b) => compareText(a.server, b.server) || compareText(a.name, b.name));
  const servers = groups(sorted, ({ server }) => server).map(([name, tools]) => ({
    name,
    ids: tools.map(({ id }) => id),
  }));

  if (usage) {
    if (toolsNeeded !== undefined)
      throw new InputError('--usage', 'and --tools-needed both say how many tools are used', 'Give one of them.');
    const idsByReference = new Map<string, readonly number[]>([
      ...servers.map(({ name, ids }) => [name, ids] as const),
      ...usable.map((tool) => [toolKey(tool), [tool.id]] as const),
    ]);
    const rates = sort(Object.entries(usage), ([a], [b]) => compareText(a, b)).flatMap(([reference, rate]) => {
      const resolved = resolveReference(toolset.catalog, reference, '--usage');
      const most = toolset.catalog.servers.find(({ name }) => name === resolved)?.tools.length ?? 1;
      if (rate > most)
        throw new InputError('--usage', `${resolved}=${rate} is more tools than it has`, `Give ${most} or less.`);
      const ids = idsByReference.get(resolved) ?? [];
      return rate > 0 && ids.length > 0 ? { ids, rate: Math.min(rate, ids.length) } : [];
    });
    const drawOne = ({ ids, rate }: (typeof rates)[number], random: Random): number[] => {
      const count = random.around(rate);
      const left = count > 0 ? [...ids] : [];
      return Array.from({ length: count }, () => random.take(left));
    };
    return {
      mean: sum(rates, ({ rate }) => rate),
      servers: [...new Set(rates.map(({ ids }) => at(toolset.tools, at(ids, 0)).server))],
      draw: (random) => [...new Set(rates.flatMap((entry) => drawOne(entry, random)))],
    };
  }

  const count = toolsNeeded ?? Math.min(DEFAULT_TOOLS_NEEDED, usable.length);
  if (count > usable.length) {
    throw new InputError(
      '--tools-needed',
      `${count} tools are needed, but sessions can draw on only ${usable.length}`,
      `Give ${usable.length} or fewer, or add servers.`,
    );
  }
  return {
    mean: count,
    servers: count > 0 ? servers.map(({ name }) => name) : [],
    draw: (random) => drawServerThenTool(servers, Number.isInteger(count) ? count : random.around(count), random),
  };
}

function drawServerThenTool(
  servers: readonly { readonly ids: readonly number[] }[],
  count: number,
  random: Random,
): number[] {
  const open = servers.slice();
  const drawn: number[] = [];
  const unused = new Map<object, number[]>();
  while (drawn.length < count) {
    const index = random.below(open.length);
    const server = at(open, index);
    const left = unused.get(server) ?? server.ids.slice();
    unused.set(server, left);
    drawn.push(random.take(left));
    if (left.length === 0) open.splice(index, 1);
  }
  return drawn;
}
