export function extendHash(hash: number, byte: number): number {
  return Math.imul(hash + byte + 1, 0x9e3779b1) ^ (hash >>> 15);
}

export function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let index = start; index < end; index++) hash = extendHash(hash, bytes[index] as number);
  return hash;
}

/**
 * Numbers runs of bytes, from 0. Unlike a Map it needs no string for a look-up, which is what counting a large
 * catalog would otherwise spend its time on. Callers hash as they scan, with `extendHash` from 0.
 */
export class ByteTable {
  size = 0;

  constructor(
    /** Open addressing, in pairs: an entry's hash, and its number + 1. */
    public slots: Int32Array = new Int32Array(2 ** 13),
    /** Where each entry's bytes start. */
    public starts: Int32Array = new Int32Array(slots.length / 4 + 1),
    public bytes: Uint8Array = new Uint8Array(4 * slots.length),
  ) {}

  /** The run's number, or -1. */
  find(hash: number, source: Uint8Array, start: number, end: number): number {
    const { slots, starts, bytes } = this;
    const mask = slots.length - 2;
    for (let slot = (hash >>> 8) & mask; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const entry = (slots[slot + 1] as number) - 1;
      const shift = (starts[entry] as number) - start;
      let index = start;
      while (index < end && bytes[index + shift] === source[index]) index++;
      if (index === end && end + shift === starts[entry + 1]) return entry;
    }
    return -1;
  }

  add(hash: number, source: Uint8Array, start: number, end: number): number {
    let to = this.starts[this.size] as number;
    if (this.size + 1 === this.starts.length) this.grow();
    if (to + end - start > this.bytes.length) this.bytes = copied(this.bytes, new Uint8Array(2 * (to + end - start)));
    const { bytes } = this;
    for (let index = start; index < end; index++) bytes[to++] = source[index] as number;
    this.starts[++this.size] = to;
    this.place(hash, this.size);
    return this.size - 1;
  }

  private place(hash: number, mark: number): void {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (hash >>> 8) & mask;
    while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
    slots[slot] = hash;
    slots[slot + 1] = mark;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    this.starts = copied(this.starts, new Int32Array(2 * this.size + 1));
    for (let slot = 0; slot < old.length; slot += 2)
      if (old[slot + 1] !== 0) this.place(old[slot] as number, old[slot + 1] as number);
  }
}

function copied<T extends Uint8Array | Int32Array>(from: T, to: T): T {
  to.set(from);
  return to;
}
