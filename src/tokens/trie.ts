/** A set of words that is walked one UTF-16 code unit at a time. Its nodes are the slots of one hash table. */
export class Trie {
  private readonly parents: Int32Array;
  private readonly codes: Uint16Array;
  /** 0 for a free slot, 1 for a node, and 2 for a node at which a word ends. */
  private readonly states: Uint8Array;
  private readonly mask: number;

  constructor(words: readonly string[]) {
    // There are no more nodes than characters, so the table never fills.
    const size = 2 ** Math.ceil(Math.log2(words.join('').length + 2));
    this.parents = new Int32Array(size);
    this.codes = new Uint16Array(size);
    this.states = new Uint8Array(size);
    this.mask = size - 1;
    for (const word of words) this.add(word);
  }

  /** The node after one more code unit, or 0 where no word goes on so. The root is 0. */
  child(node: number, code: number): number {
    const slot = this.slotOf(node, code);
    return this.states[slot] === 0 ? 0 : slot + 1;
  }

  isWord(node: number): boolean {
    return this.states[node - 1] === 2;
  }

  private add(word: string): void {
    let node = 0;
    for (let index = 0; index < word.length; index++) {
      const code = word.charCodeAt(index);
      const slot = this.slotOf(node, code);
      this.parents[slot] = node;
      this.codes[slot] = code;
      this.states[slot] ||= 1;
      node = slot + 1;
    }
    this.states[node - 1] = 2;
  }

  /** Where this child is, or the free slot where it would go. */
  private slotOf(node: number, code: number): number {
    const { parents, codes, states, mask } = this;
    let slot = (Math.imul(Math.imul(node, 0x9e3779b1) + code, 0x85ebca6b) >>> 10) & mask;
    while (states[slot] !== 0 && (parents[slot] !== node || codes[slot] !== code)) slot = (slot + 1) & mask;
    return slot;
  }
}
