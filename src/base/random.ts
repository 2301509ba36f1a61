import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';

/** Folds a number into a seed. Nearby inputs give unrelated outputs, which the generator needs of its seeds. */
export function mix(seed: number, value: number): number {
  let hash = Math.imul(seed ^ 0x7f4a7c15, 0x9e3779b1) + value;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

export function mixText(seed: number, text: string): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
  return hash;
}

/** A seeded stream of random draws. */
export class Random {
  private readonly generator: { next(): number };

  constructor(seed: number) {
    this.generator = xoroshiro128plusFromState([mix(seed, 1), mix(seed, 2), mix(seed, 3), mix(seed, 4) | 1]);
  }

  /** From 0 up to, and never, 1. */
  fraction(): number {
    return (this.generator.next() >>> 0) / 2 ** 32;
  }

  /** As `below` of two to this power, and quicker. */
  bits(count: number): number {
    return this.generator.next() >>> (32 - count);
  }

  below(count: number): number {
    return (this.fraction() * count) | 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  /** Removes a random item from the list and returns it. The list's order is not kept. */
  take<T>(items: T[]): T {
    const index = this.below(items.length);
    const item = items[index] as T;
    items[index] = items.at(-1) as T;
    items.pop();
    return item;
  }

  /** A whole number with the given mean: one of the two that are nearest to it. */
  around(mean: number): number {
    return Math.floor(mean + this.fraction());
  }
}
