import { least, range } from 'd3-array';

/** With no more servers than this, every set of pins is tried. */
const MOST_SERVERS_ENUMERATED = 6;

/** Gives the cost of each set of pins. Sets come in batches because a batch shares its scripts. */
export type CostOfPins = (sets: readonly (readonly string[])[]) => number[];

/** The cheapest set of pins: by trying them all, or by local search from no pins. */
export function cheapestPins(servers: readonly string[], costOf: CostOfPins): readonly string[] {
  const cheapest = (sets: readonly (readonly string[])[]): { pins: readonly string[]; cost: number } | undefined =>
    least(
      costOf(sets).map((cost, index) => ({ pins: sets[index] as string[], cost })),
      (a, b) => a.cost - b.cost || a.pins.length - b.pins.length,
    );
  if (servers.length <= MOST_SERVERS_ENUMERATED) {
    return (
      cheapest(range(2 ** servers.length).map((bits) => servers.filter((_, index) => bits & (1 << index))))?.pins ?? []
    );
  }

  const flip = (pins: readonly string[], ...changed: string[]): string[] =>
    servers.filter((server) => pins.includes(server) !== changed.includes(server));
  let best = cheapest([[]]) as { pins: readonly string[]; cost: number };
  for (;;) {
    const { pins, cost } = best;
    const costs = costOf(servers.map((server) => flip(pins, server)));
    const gainful = servers
      .map((server, index) => ({ server, cost: costs[index] as number }))
      .filter((entry) => entry.cost < cost)
      .sort((a, b) => a.cost - b.cost);
    // Pins hardly interact, so the gainful flips are tried together. A cap on the context makes swaps worth trying too.
    const together = gainful.map((_, index) => flip(pins, ...gainful.slice(0, index + 1).map(({ server }) => server)));
    const blocked = servers.filter((_, index) => costs[index] === Number.POSITIVE_INFINITY);
    const swaps = blocked.flatMap((server) => pins.map((pinned) => flip(pins, server, pinned)));
    const next = cheapest(together.length > 0 ? together : swaps);
    if (!next || next.cost >= cost) return pins;
    best = next;
  }
}
