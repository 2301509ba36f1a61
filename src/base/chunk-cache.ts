const SLOT_BITS = 16;
const STORE_SIZE = 2 ** 21;
const LONGEST_REMEMBERED = 255;

/** After a letter, only a character that separates starts a chunk. Digits, "'" and all but ASCII join it. */
const [LETTER, JOINS, SEPARATES] = [0, 1, 2];
const KINDS = Uint8Array.from({ length: 0x80 }, (_, code) => {
  const char = String.fromCharCode(code);
  return /[a-z]/i.test(char) ? LETTER : /[\d']/.test(char) ? JOINS : SEPARATES;
});

/**
 * Remembers a function of a text's chunks. A chunk runs to the end of an ASCII word: `{"max_items": 5}` is `{"max`,
 * `_items` and `": 5}`. Neither a token of Claude's or o200k's nor a part of a word spans two chunks. No string is made
 * for a chunk that is known, so this is several times as quick as a Map.
 */
export class ChunkCache<T> {
  /** One remembered chunk after another: its length, and then its code units. */
  private readonly store = new Uint16Array(STORE_SIZE);
  private readonly values: T[] = [];
  /** By hash, a chunk's place in the store and in the values. A later chunk can take a slot over. */
  private readonly slots = new Int32Array(2 << SLOT_BITS);
  /** An empty slot points to place 0, where the length is 0 and so matches no chunk. */
  private used = 1;

  constructor(private readonly make: (chunk: string) => T) {}

  /** As an array's `reduce`, over the results for a text's chunks. */
  reduce<Sum>(text: string, add: (sum: Sum, result: T) => Sum, initial: Sum): Sum {
    let sum = initial;
    let start = 0;
    let hash = 0;
    let before = JOINS;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      const kind = code < 0x80 ? (KINDS[code] as number) : JOINS;
      if (kind === SEPARATES && before === LETTER) {
        sum = add(sum, this.resultOf(text, start, index, hash));
        start = index;
        hash = 0;
      }
      before = kind;
      hash = (Math.imul(hash, 31) + code) | 0;
    }
    return text ? add(sum, this.resultOf(text, start, text.length, hash)) : sum;
  }

  private resultOf(text: string, start: number, end: number, hash: number): T {
    const { store, slots } = this;
    const length = end - start;
    const slot = 2 * (Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS));
    const place = slots[slot] as number;
    let same = store[place] === length ? 0 : length + 1;
    while (same < length && store[place + 1 + same] === text.charCodeAt(start + same)) same++;
    return same === length ? (this.values[slots[slot + 1] as number] as T) : this.learn(text.slice(start, end), slot);
  }

  private learn(chunk: string, slot: number): T {
    const { store, slots, values } = this;
    const result = this.make(chunk);
    if (chunk.length > LONGEST_REMEMBERED) return result;
    if (this.used + 1 + chunk.length > STORE_SIZE) {
      slots.fill(0);
      values.length = 0;
      this.used = 1;
    }
    slots[slot] = this.used;
    slots[slot + 1] = values.push(result) - 1;
    store[this.used++] = chunk.length;
    for (let index = 0; index < chunk.length; index++) store[this.used++] = chunk.charCodeAt(index);
    return result;
  }
}
