import { cached } from '../base/collections.js';
import { post } from './ranker.js';

/** The texts that are in every one of these bitmaps. A search often stops early, so they are intersected as it goes. */
export type TextSet = readonly Int32Array[];

/** Runs of ASCII letters and digits, and single characters of scripts that have no case. Both fold safely. */
const WORD = /[a-z0-9]+|[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]/g;
const GRAM = 3;

/** Finds the texts that contain given words, also as parts of longer ones. */
export class WordIndex {
  private readonly words: readonly (readonly [word: string, holders: readonly number[]])[];
  /** The words in which each run of up to three characters occurs. */
  private readonly grams = new Map<string, number[]>();
  private readonly known = new Map<string, Int32Array>();
  private readonly length: number;

  constructor(texts: readonly string[]) {
    const postings = new Map<string, number[]>();
    for (const [index, text] of texts.entries()) for (const word of wordsOf(text)) post(postings, word, index);
    this.words = [...postings];
    for (const [index, [word]] of this.words.entries())
      for (let start = 0; start < word.length; start++)
        for (let end = start + 1; end <= Math.min(word.length, start + GRAM); end++)
          post(this.grams, word.slice(start, end), index);
    this.length = Math.ceil(texts.length / 32);
  }

  /** The texts that contain every word of `required`. */
  holdersOf(required: string): TextSet {
    return wordsOf(required).map((part) => cached(this.known, part, () => this.holdersOfPart(part)));
  }

  private holdersOfPart(part: string): Int32Array {
    const holders = new Int32Array(this.length);
    const [first = [], last = []] = [part.slice(0, GRAM), part.slice(-GRAM)].map((gram) => this.grams.get(gram));
    const candidates = first.length < last.length ? first : last;
    for (const number of candidates) {
      const entry = this.words[number] as (typeof this.words)[number];
      if (entry[0].includes(part)) addAll(holders, entry[1]);
    }
    return holders;
  }
}

function addAll(bitmap: Int32Array, members: readonly number[]): void {
  for (let position = 0; position < members.length; position++) {
    const index = members[position] as number;
    bitmap[index >> 5] = (bitmap[index >> 5] as number) | (1 << index);
  }
}

/** The long s is the one letter that matches an ASCII one without regard to case and does not lower to it. */
function wordsOf(text: string): string[] {
  return text.toLowerCase().replaceAll('ſ', 's').match(WORD) ?? [];
}

function blockOf(set: TextSet, block: number): number {
  let bits = -1;
  for (let index = 0; index < set.length; index++) bits &= (set[index] as Int32Array)[block] as number;
  return bits;
}

/** The texts in a set, in order. */
export function* membersOf(set: TextSet, textCount: number): Generator<number> {
  for (let block = 0; 32 * block < textCount; block++)
    for (let bits = blockOf(set, block), text = 32 * block; bits !== 0 && text < textCount; text++, bits >>>= 1)
      if (bits & 1) yield text;
}
