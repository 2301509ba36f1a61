// A text is cut into words, words into o200k's own pieces, and long pieces wherever no token could span the cut. None
// of that changes a count, and each distinct part is counted once.
import { range } from 'd3-array';
import { readVocabulary } from '#runtime';
import { cached, lazy } from '../base/collections.js';
import { ByteTable, extendHash } from './byte-table.js';
import { createMerge } from './merge.js';
import { Vocabulary } from './vocabulary.js';

/** Merging is quadratic, so a longer piece is counted in parts. Only that is inexact, by a token or so for each. */
const LONGEST_PIECE = 128;
const PIECE_PART = new RegExp(`.{1,${LONGEST_PIECE}}`, 'gsu');
/** Fewer bytes than this are merged sooner than they could be cut. */
const SHORTEST_CUT = 24;

/**
 * Whether a piece always ends between two bytes, by `(before << 8) | after`: at a space after a visible character, and
 * at punctuation after a letter or digit, unless that is the apostrophe of "it's".
 */
const breaks = lazy(() => {
  const table = new Uint8Array(2 ** 16);
  const matching = (expression: RegExp): number[] =>
    range(128).filter((code) => expression.test(String.fromCharCode(code)));
  const enders = matching(/[^a-z\d']/i);
  for (const before of matching(/[!-~]/)) table[(before << 8) | 32] = 1;
  for (const before of matching(/[a-z\d]/i)) for (const after of enders) table[(before << 8) | after] = 1;
  return table;
});

const vocabulary = lazy(() => new Vocabulary(readVocabulary()));
const merge = lazy(() => createMerge(vocabulary()));
const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Counts o200k tokens, and remembers the words and pieces that it has met. */
export class O200kCounter {
  private readonly words = new ByteTable();
  private readonly wordTokens: number[] = [];
  private readonly pieceTokens = new Map<string, number>();
  private readonly scratch = new Uint8Array(4 * LONGEST_PIECE + 1);

  /** Takes the first `length` bytes of UTF-8. */
  count(bytes: Uint8Array, length: number): number {
    const isBreak = breaks();
    let tokens = 0;
    for (let start = 0, end = 0; start < length; start = end) {
      let hash = 0;
      for (let last = 0; end < length && isBreak[(last << 8) | (bytes[end] as number)] === 0; end++) {
        last = bytes[end] as number;
        hash = extendHash(hash, last);
      }
      let word = this.words.find(hash, bytes, start, end);
      if (word < 0) {
        word = this.words.add(hash, bytes, start, end);
        this.wordTokens.push(this.countWord(decoder.decode(bytes.subarray(start, end))));
      }
      tokens += this.wordTokens[word] as number;
    }
    return tokens;
  }

  private countWord(word: string): number {
    let tokens = 0;
    for (const piece of word.match(vocabulary().pieceExpression) ?? []) {
      for (const part of piece.length > LONGEST_PIECE ? (piece.match(PIECE_PART) ?? []) : [piece])
        tokens += cached(this.pieceTokens, part, () => this.countPiece(part));
    }
    return tokens;
  }

  private countPiece(piece: string): number {
    const { scratch: bytes } = this;
    const length = encoder.encodeInto(piece, bytes).written;
    if (vocabulary().rankOf(bytes, 0, length) >= 0) return 1;
    if (length < SHORTEST_CUT) return merge()(bytes, 0, length);

    let tokens = 0;
    for (let start = 0, position = 0, reach = 0; position < length; ) {
      reach = Math.max(reach, vocabulary().reachFrom(bytes, position, length));
      if (++position < reach) continue;
      tokens += merge()(bytes, start, position);
      start = position;
    }
    return tokens;
  }
}

export function countO200k(texts: readonly string[]): number[] {
  const counter = new O200kCounter();
  return texts.map((text) => {
    const bytes = encoder.encode(text);
    return counter.count(bytes, bytes.length);
  });
}
