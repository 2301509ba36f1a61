import type { TiktokenBPE } from 'js-tiktoken/lite';
import { ByteTable, extendHash, hashOf } from './byte-table.js';

// js-tiktoken takes most of a second to index o200k's 200,000 tokens. So the build indexes them once, into a file that
// is used as it is read.

/** The file is the length of each of these parts, and then the parts. */
const PARTS = ['slots', 'starts', 'bytes', 'longest', 'pattern'] as const;
type Parts = Record<(typeof PARTS)[number], Uint8Array>;

function firstPair(bytes: Uint8Array, start: number): number {
  return ((bytes[start] as number) << 8) | (bytes[start + 1] as number);
}

/** Makes the file from js-tiktoken's ranks, which are one text: "! 0 BASE64 BASE64 …". */
export function indexVocabulary(ranks: TiktokenBPE): Uint8Array[] {
  const table = new ByteTable();
  const longest = new Uint8Array(2 ** 16).fill(1);
  for (const encoded of ranks.bpe_ranks.trim().split(' ').slice(2)) {
    const token = Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0));
    table.add(hashOf(token, 0, token.length), token, 0, token.length);
    longest[firstPair(token, 0)] = Math.max(longest[firstPair(token, 0)] as number, token.length);
  }
  const parts: Parts = {
    slots: new Uint8Array(table.slots.buffer),
    starts: new Uint8Array(table.starts.buffer, 0, 4 * (table.size + 1)),
    bytes: table.bytes.subarray(0, table.starts[table.size]),
    longest,
    pattern: new TextEncoder().encode(ranks.pat_str),
  };
  return [
    new Uint8Array(Int32Array.from(PARTS, (name) => parts[name].length).buffer),
    ...PARTS.map((name) => parts[name]),
  ];
}

export class Vocabulary {
  /** o200k's own split of a text into pieces. */
  readonly pieceExpression: RegExp;
  /** A token's number in this table is its rank. */
  private readonly tokens: ByteTable;
  /** By a token's first two bytes, the length of the longest that begins so. */
  private readonly longest: Uint8Array;

  constructor(file: Uint8Array) {
    const integers = (bytes: Uint8Array): Int32Array =>
      new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    let offset = 4 * PARTS.length;
    const [slots, starts, bytes, longest, pattern] = Array.from(integers(file.subarray(0, offset)), (length) => {
      offset += length;
      return new Uint8Array(file.buffer, file.byteOffset + offset - length, length);
    }) as [Uint8Array, Uint8Array, Uint8Array, Uint8Array, Uint8Array];
    this.tokens = new ByteTable(integers(slots), integers(starts), bytes);
    this.longest = longest;
    this.pieceExpression = new RegExp(new TextDecoder().decode(pattern), 'gu');
  }

  /** The rank of the token that these bytes are, or -1. */
  rankOf(bytes: Uint8Array, start: number, end: number): number {
    return this.tokens.find(hashOf(bytes, start, end), bytes, start, end);
  }

  /** The end of the longest token that begins at `start`. */
  reachFrom(bytes: Uint8Array, start: number, length: number): number {
    const last = Math.min(length, start + (this.longest[firstPair(bytes, start)] as number));
    let reach = start;
    for (let end = start + 1, hash = 0; end <= last; end++) {
      hash = extendHash(hash, bytes[end - 1] as number);
      if (this.tokens.find(hash, bytes, start, end) >= 0) reach = end;
    }
    return reach;
  }
}
