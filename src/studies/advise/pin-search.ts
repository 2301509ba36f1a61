import { least, range } from 'd3-array';

/** With no more candidates than this, every set of pins is tried. */
const MOST_ENUMERATED = 6;

/** Gives the cost of each set of pins. Sets come in batches because a batch shares its scripts. */
export type CostOfPins = (sets: readonly (readonly string[])[]) => number[];

/** The cheapest set of pins: by trying them all, or by local search from the best of some starting sets. */
export function cheapestPins(
  candidates: readonly string[],
  costOf: CostOfPins,
  starts: readonly (readonly string[])[] = [],
): readonly string[] {
  const cheapest = (sets: readonly (readonly string[])[]): { pins: readonly string[]; cost: number } | undefined =>
    least(
      costOf(sets).map((cost, index) => ({ pins: sets[index] as string[], cost })),
      (a, b) => a.cost - b.cost || a.pins.length - b.pins.length,
    );
  if (candidates.length <= MOST_ENUMERATED) {
    return (
      cheapest(range(2 ** candidates.length).map((bits) => candidates.filter((_, index) => bits & (1 << index))))
        ?.pins ?? []
    );
  }

  const flip = (pins: readonly string[], ...changed: string[]): string[] =>
    candidates.filter((pin) => pins.includes(pin) !== changed.includes(pin));
  let best = cheapest([[], ...starts]) as { pins: readonly string[]; cost: number };
  for (;;) {
    const { pins, cost } = best;
    const costs = costOf(candidates.map((pin) => flip(pins, pin)));
    const gainful = candidates
      .map((pin, index) => ({ pin, cost: costs[index] as number }))
      .filter((entry) => entry.cost < cost)
      .sort((a, b) => a.cost - b.cost);
    // Pins hardly interact, so the gainful flips are tried together. A cap on the context makes swaps worth trying too.
    const together = gainful.map((_, index) => flip(pins, ...gainful.slice(0, index + 1).map(({ pin }) => pin)));
    const blocked = candidates.filter((_, index) => costs[index] === Number.POSITIVE_INFINITY);
    const swaps = blocked.flatMap((pin) => pins.map((pinned) => flip(pins, pin, pinned)));
    const next = cheapest(together.length > 0 ? together : swaps);
    if (!next || next.cost >= cost) return pins;
    best = next;
  }
}
