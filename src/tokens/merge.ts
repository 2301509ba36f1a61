// js-tiktoken merges bytes into tokens. Left to itself it spends most of a second on a Map of 200,000 ranks, and then
// builds a string for every look-up. So it is given the prebuilt vocabulary through the two fields that it reads.
// They are internal, which is why its version is pinned and test/tokens.test.ts checks this against the plain library.
import { Tiktoken } from 'js-tiktoken/lite';
import type { Vocabulary } from './vocabulary.js';

/** Stands in for a piece's array of bytes. Its key is its rank, or -1. */
class Span {
  constructor(
    private readonly vocabulary: Vocabulary,
    private readonly bytes: Uint8Array,
    private readonly start: number,
    readonly length: number,
  ) {}

  slice(start: number, end: number): Span {
    return new Span(this.vocabulary, this.bytes, this.start + start, end - start);
  }

  join(): number {
    return this.vocabulary.rankOf(this.bytes, this.start, this.start + this.length);
  }
}

/** Makes a function that counts the tokens of one piece of UTF-8. */
export function createMerge(vocabulary: Vocabulary): (bytes: Uint8Array, start: number, end: number) => number {
  let piece: Span | undefined;
  // With no special token at all, it would look for one at every character.
  const tiktoken = Object.assign(new Tiktoken({ pat_str: '.', special_tokens: { '<>': -1 }, bpe_ranks: '' }), {
    textEncoder: { encode: () => piece },
    rankMap: { get: (rank: number) => (rank < 0 ? undefined : rank) },
  });
  return (bytes, start, end) => {
    piece = new Span(vocabulary, bytes, start, end - start);
    return tiktoken.encode('.', [], []).length;
  };
}
