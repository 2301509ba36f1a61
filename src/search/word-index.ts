import { cached } from '../base/collections.js';
import { post } from './ranker.js';

/** A set of tools, one bit each. Undefined stands for all of them. */
export type ToolSet = Int32Array | undefined;

/** Runs of ASCII letters and digits, and single characters of scripts that have no case. Both fold safely. */
const WORD = /[a-z0-9]+|[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]/g;

/** Finds the texts that contain given words, also as parts of longer ones. */
export class WordIndex {
  private readonly postings = new Map<string, number[]>();
  private readonly vocabulary: string;
  private readonly known = new Map<string, Int32Array>();
  private readonly length: number;

  constructor(texts: readonly string[]) {
    for (const [index, text] of texts.entries()) for (const word of wordsOf(text)) post(this.postings, word, index);
    this.vocabulary = ` ${[...this.postings.keys()].join(' ')} `;
    this.length = Math.ceil(texts.length / 32);
  }

  /** The texts that contain every word of `required`. */
  holdersOf(required: string): ToolSet {
    const [first, ...others] = wordsOf(required).map((part) =>
      cached(this.known, part, () => this.holdersOfPart(part)),
    );
    const holders = first?.slice();
    for (const other of others)
      for (let block = 0; holders && block < this.length; block++)
        holders[block] = (holders[block] as number) & (other[block] as number);
    return holders;
  }

  private holdersOfPart(part: string): Int32Array {
    const { vocabulary } = this;
    const holders = new Int32Array(this.length);
    for (let found = vocabulary.indexOf(part); found >= 0; ) {
      const end = vocabulary.indexOf(' ', found);
      const word = vocabulary.slice(vocabulary.lastIndexOf(' ', found) + 1, end);
      for (const index of this.postings.get(word) ?? [])
        holders[index >> 5] = (holders[index >> 5] as number) | (1 << index);
      found = vocabulary.indexOf(part, end);
    }
    return holders;
  }
}

/** The long s is the one letter that matches an ASCII one without regard to case and does not lower to it. */
function wordsOf(text: string): string[] {
  return text.toLowerCase().replaceAll('ſ', 's').match(WORD) ?? [];
}

export function hasMember(set: ToolSet, tool: number): boolean {
  return !set || ((set[tool >> 5] as number) & (1 << tool)) !== 0;
}

/** The tools that are in at least one of the sets, in order. */
export function* membersOfAny(sets: readonly ToolSet[], toolCount: number): Generator<number> {
  for (let block = 0; 32 * block < toolCount; block++) {
    let bits = 0;
    for (const set of sets) bits |= set ? (set[block] as number) : -1;
    for (let tool = 32 * block; bits !== 0 && tool < toolCount; tool++, bits >>>= 1) if (bits & 1) yield tool;
  }
}
