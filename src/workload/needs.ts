import { groups, sort, sum } from 'd3-array';
import { at, compareText } from '../base/collections.js';
import { InputError } from '../base/error.js';
import type { Random } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import { resolveReference } from '../catalog/references.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { serverTools, type Toolset } from '../clients/toolset.js';

export const DEFAULT_TOOLS_NEEDED = 3;

/** For a `SERVER`, how many of its tools a session uses on average. For a `SERVER/TOOL`, the share of sessions. */
export type ToolUsage = Readonly<Record<string, number>>;

export interface NeedSettings {
  readonly toolsNeeded?: number;
  /** Lowers `toolsNeeded` to the tools that there are, in place of refusing it. */
  readonly capsNeeds?: boolean;
  readonly usage?: ToolUsage;
  /** A server's nth tool is drawn with a weight of 1 ÷ n to this power. */
  readonly popularity: number;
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

export function createNeeds(
  toolset: Toolset,
  { toolsNeeded, usage, needsFrom, capsNeeds, popularity }: NeedSettings,
): Needs {
  const usable = serverTools(toolset).filter((tool) => !needsFrom || needsFrom.has(toolKey(tool)));
  // In name order, so that the draws do not depend on the order of the catalog.
  const sorted = sort(usable, (a, b) => compareText(a.server, b.server) || compareText(a.name, b.name));
  const servers = groups(sorted, ({ server }) => server).map(([name, tools]) => ({
    name,
    ids: tools.map(({ id }) => id),
  }));

  const take = takeBy(popularity, usable);

  // An unknown server may have more tools than it is assumed to.
  const isOpen = toolset.catalog.missing.length > 0;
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
      if (rate > most && !isOpen)
        throw new InputError('--usage', `${resolved}=${rate} is more tools than it has`, `Give ${most} or less.`);
      const ids = idsByReference.get(resolved) ?? [];
      return rate > 0 && ids.length > 0 ? { ids, rate: Math.min(rate, ids.length) } : [];
    });
    const drawOne = ({ ids, rate }: (typeof rates)[number], random: Random): number[] => {
      const count = random.around(rate);
      const left = count > 0 ? [...ids] : [];
      return Array.from({ length: count }, () => take(left, random));
    };
    return {
      mean: sum(rates, ({ rate }) => rate),
      servers: [...new Set(rates.map(({ ids }) => at(toolset.tools, at(ids, 0)).server))],
      draw: (random) => [...new Set(rates.flatMap((entry) => drawOne(entry, random)))],
    };
  }

  const wanted = toolsNeeded ?? DEFAULT_TOOLS_NEEDED;
  const count = Math.min(wanted, usable.length);
  if (wanted > usable.length && !isOpen && !capsNeeds && toolsNeeded !== undefined) {
    throw new InputError(
      '--tools-needed',
      `${wanted} tools are needed, but sessions can draw on only ${usable.length}`,
      `Give ${usable.length} or fewer, or add servers.`,
    );
  }
  return {
    mean: count,
    servers: count > 0 ? servers.map(({ name }) => name) : [],
    draw: (random) => drawServerThenTool(servers, Number.isInteger(count) ? count : random.around(count), random, take),
  };
}

/** Removes one tool from a server's unused ones, and gives it. */
type Take = (left: number[], random: Random) => number;

function takeBy(popularity: number, tools: readonly SizedTool[]): Take {
  if (popularity === 0) return (left, random) => random.take(left);
  const weights: number[] = [];
  for (const [, own] of groups(tools, ({ server }) => server))
    for (const [index, { id }] of own.entries()) weights[id] = (index + 1) ** -popularity;
  return (left, random) => {
    let rest = random.fraction() * sum(left, (id) => weights[id]);
    let index = 0;
    for (; index < left.length - 1 && rest >= at(weights, at(left, index)); index++)
      rest -= at(weights, at(left, index));
    return at(left.splice(index, 1), 0);
  };
}

function drawServerThenTool(
  servers: readonly { readonly ids: readonly number[] }[],
  count: number,
  random: Random,
  take: Take,
): number[] {
  const open = servers.slice();
  const drawn: number[] = [];
  const unused = new Map<object, number[]>();
  while (drawn.length < count) {
    const index = random.below(open.length);
    const server = at(open, index);
    const left = unused.get(server) ?? server.ids.slice();
    unused.set(server, left);
    drawn.push(take(left, random));
    if (left.length === 0) open.splice(index, 1);
  }
  return drawn;
}
