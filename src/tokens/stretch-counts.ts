const SLOT_BITS = 15;
const SLOTS = 2 ** SLOT_BITS;
const LONGEST = 31;

/** Remembers the count of short stretches of code units. Each has one slot, which a later stretch can take over. */
export class StretchCounts {
  /** Each slot is a length, and then that many code units. */
  private readonly stretches = new Uint16Array(SLOTS * (LONGEST + 1));
  private readonly counts = new Uint8Array(SLOTS);

  constructor(private readonly count: (codes: Uint16Array, start: number, end: number) => number) {}

  of(codes: Uint16Array, start: number, end: number, hash: number): number {
    const { stretches, counts } = this;
    const length = end - start;
    if (length > LONGEST) return this.count(codes, start, end);
    const slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
    const base = slot * (LONGEST + 1);
    let same = stretches[base] === length ? 0 : -1;
    while (same >= 0 && same < length) same = stretches[base + 1 + same] === codes[start + same] ? same + 1 : -1;
    if (same < 0) {
      stretches[base] = length;
      for (let index = 0; index < length; index++) stretches[base + 1 + index] = codes[start + index] as number;
      counts[slot] = this.count(codes, start, end);
    }
    return counts[slot] as number;
  }
}
