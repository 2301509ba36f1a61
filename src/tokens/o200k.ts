import { range } from 'd3-array';
import { Tiktoken } from 'js-tiktoken/lite';
import { readVocabulary } from '#runtime';
import { lazy } from '../base/collections.js';
import { ByteTable, extendHash } from './byte-table.js';
import { Vocabulary } from './vocabulary.js';

// A text is cut into words, words into o200k's own pieces, and pieces wherever no token could span the cut. None of
// that changes a count. Each distinct part is then counted once, and js-tiktoken merges those that are not one token.

/** Merging is quadratic, so a longer piece is counted in parts. Only that is inexact, by a token or so for each. */
const LONGEST_PIECE = 128;
const PIECE_PART = new RegExp(`.{1,${LONGEST_PIECE}}`, 'gsu');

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

/** Tokens already known, and parts that wait for the merge. */
class Tally {
  tokens = 0;
  waiting: Tally[] | undefined;

  add(part: Tally): void {
    if (!part.waiting) this.tokens += part.tokens;
    else if (this.waiting) this.waiting.push(part);
    else this.waiting = [part];
  }

  total(): number {
    if (this.waiting) for (const part of this.waiting) this.tokens += part.total();
    this.waiting = undefined;
    return this.tokens;
  }
}

const vocabulary = lazy(() => new Vocabulary(readVocabulary()));
const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const ONE_TOKEN = Object.assign(new Tally(), { tokens: 1 });

/** Counts many texts together. Add them all, and then read their counts. */
export class O200kCounter {
  private readonly wordTable = new ByteTable();
  private readonly words: Tally[] = [];
  private readonly pieces = new Map<string, Tally>();
  private readonly unmerged = new Map<string, Tally>();
  private readonly ranksNeeded = new Set<number>();
  private readonly scratch = new Uint8Array(4 * LONGEST_PIECE + 1);

  /** Takes the first `length` bytes of UTF-8, and gives a function for their count. */
  add(bytes: Uint8Array, length: number): () => number {
    const tally = new Tally();
    const isBreak = breaks();
    for (let start = 0, end = 0; start < length; start = end) {
      let hash = 0;
      for (let last = 0; end < length && isBreak[(last << 8) | (bytes[end] as number)] === 0; end++) {
        last = bytes[end] as number;
        hash = extendHash(hash, last);
      }
      const word = this.wordTable.find(hash, bytes, start, end);
      tally.add(word >= 0 ? (this.words[word] as Tally) : this.newWord(hash, bytes, start, end));
    }
    return () => {
      this.merge();
      return tally.total();
    };
  }

  private newWord(hash: number, bytes: Uint8Array, start: number, end: number): Tally {
    const tally = this.sumOf(decoder.decode(bytes.subarray(start, end)).match(vocabulary().pieceExpression) ?? []);
    this.words[this.wordTable.add(hash, bytes, start, end)] = tally;
    return tally;
  }

  private sumOf(pieces: readonly string[]): Tally {
    const tally = new Tally();
    for (const text of pieces) {
      let piece = this.pieces.get(text);
      if (!piece) {
        piece = this.newPiece(text);
        this.pieces.set(text, piece);
      }
      tally.add(piece);
    }
    return tally;
  }

  private newPiece(text: string): Tally {
    const parts = text.length > LONGEST_PIECE ? text.match(PIECE_PART) : null;
    if (parts && parts.length > 1) return this.sumOf(parts);
    const { scratch: bytes } = this;
    const length = encoder.encodeInto(text, bytes).written;
    if (vocabulary().has(bytes, length)) return ONE_TOKEN;

    const cuts = [0];
    const occurring: number[] = [];
    for (let start = 0, reach = 0; start < length; start++) {
      const startsCharacter = ((bytes[start] as number) & 0xc0) !== 0x80;
      if (start > 0 && start === reach && startsCharacter) cuts.push(start);
      reach = Math.max(reach, vocabulary().collect(bytes, start, length, occurring));
    }
    if (cuts.length > 1)
      return this.sumOf(cuts.map((start, index) => decoder.decode(bytes.subarray(start, cuts[index + 1] ?? length))));
    for (const rank of occurring) this.ranksNeeded.add(rank);
    const tally = new Tally();
    tally.waiting = [];
    this.unmerged.set(text, tally);
    return tally;
  }

  private merge(): void {
    if (this.unmerged.size === 0) return;
    // Each text is one piece already. With no special token at all, js-tiktoken would look for one at every character.
    const tiktoken = new Tiktoken({
      pat_str: '[^]+',
      special_tokens: { '\0\0': -1 },
      bpe_ranks: vocabulary().subset(this.ranksNeeded),
    });
    for (const [text, tally] of this.unmerged) tally.tokens = tiktoken.encode(text, [], []).length;
    this.unmerged.clear();
  }
}

export function countO200k(texts: readonly string[]): number[] {
  const counter = new O200kCounter();
  const counts = texts.map((text) => {
    const bytes = encoder.encode(text);
    return counter.add(bytes, bytes.length);
  });
  return counts.map((count) => count());
}
