const SLOT_BITS = 16;
/** Each slot holds a step (a node, a depth and a code unit) and the stretch of words that it leads to. */
const [NODE, STEP, START, END, SLOT_SIZE] = [0, 1, 2, 3, 4];

/**
 * Walks a sorted list of words one UTF-16 code unit at a time, as a trie that is never built: a node is the stretch of
 * words that share a prefix. Recent steps are remembered.
 */
export class Trie {
  private readonly steps = new Int32Array(SLOT_SIZE << SLOT_BITS);
  private start = 0;
  private end = 0;
  private depth = 0;

  /** Where each word starts in the text. */
  private readonly offsets: number[] = [];

  /** @param words Each one ends in U+0000. One text loads several times as fast as a list. */
  constructor(private readonly words: string) {
    for (let offset = 0; offset < words.length; offset = words.indexOf('\0', offset) + 1) this.offsets.push(offset);
  }

  restart(): void {
    this.start = 0;
    this.end = this.offsets.length;
    this.depth = 0;
  }

  /** Goes on by one code unit, and says whether any word does. */
  follow(code: number): boolean {
    const { steps, start } = this;
    const step = ((this.depth + 1) << 16) | code;
    const slot = SLOT_SIZE * (Math.imul(Math.imul(start, 0x9e3779b1) + step, 0x85ebca6b) >>> (32 - SLOT_BITS));
    if (steps[slot + NODE] !== start || steps[slot + STEP] !== step) {
      steps[slot + NODE] = start;
      steps[slot + STEP] = step;
      steps[slot + START] = this.firstFrom(code);
      steps[slot + END] = this.firstFrom(code + 1);
    }
    this.start = steps[slot + START] as number;
    this.end = steps[slot + END] as number;
    this.depth++;
    return this.start < this.end;
  }

  /** Whether a word ends here. */
  get isWord(): boolean {
    return this.codeOf(this.start) === 0;
  }

  private codeOf(word: number): number {
    return this.words.charCodeAt((this.offsets[word] as number) + this.depth);
  }

  /** The first word here whose next code unit is this one or a later one. */
  private firstFrom(code: number): number {
    let low = this.start;
    let high = this.end;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.codeOf(middle) >= code) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
