// The second half of Claude's tokenizer: the fewest pieces of its vocabulary that tile a marked text.

import { readVocabulary } from '#runtime';
import { MARKS, Marker } from './claude-marks.js';
import { StretchCounts } from './stretch-counts.js';
import { Trie } from './trie.js';

/** Claude's tokenizer changed with Opus 4.7. */
export type Generation = 'new' | 'old';

interface Vocabulary {
  /** In order of their code units, with each mark as its control character. */
  readonly pieces: readonly string[];
  /** Leading bytes of a character that count as one token, in hex. */
  readonly bytePrefixes: readonly string[];
}

const END_MARK = MARKS.eow;
const isHighSurrogate = (code: number): boolean => code >= 0xd800 && code < 0xdc00;
const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code < 0xe000;

export class ClaudeCounter {
  private readonly marker: Marker;
  private readonly pieces: Trie;
  private readonly bytePrefixes: ReadonlySet<string>;
  /** By code point, the tokens of a character that is no piece. */
  private readonly byteTokens = new Uint8Array(0x110000);
  /** By position in a stretch, the fewest tokens that reach it. */
  private fewest = new Int32Array(0);

  private readonly known = new StretchCounts((codes, start, end) => this.tile(codes, start, end));

  constructor(generation: Generation) {
    const { pieces, bytePrefixes }: Vocabulary = JSON.parse(readVocabulary(generation));
    this.marker = new Marker(generation === 'old');
    this.pieces = new Trie(pieces);
    this.bytePrefixes = new Set(bytePrefixes);
  }

  count(text: string): number {
    const codes = this.marker.mark(text);
    if (this.fewest.length <= codes.length) this.fewest = new Int32Array(2 * codes.length + 1);
    let tokens = 0;
    let start = 0;
    let hash = 0;
    // No piece goes on past an end mark, so each stretch up to one is tiled by itself.
    for (let index = 0; index < codes.length; index++) {
      const code = codes[index] as number;
      hash = (Math.imul(hash, 31) + code) | 0;
      if (code !== END_MARK && index < codes.length - 1) continue;
      tokens += this.known.of(codes, start, index + 1, hash);
      hash = 0;
      start = index + 1;
    }
    return tokens;
  }

  private tile(codes: Uint16Array, start: number, end: number): number {
    const { fewest, pieces } = this;
    for (let index = start; index <= end; index++) fewest[index] = 2 ** 30;
    fewest[start] = 0;
    for (let from = start; from < end; from++) {
      const before = fewest[from] as number;
      if (before + 1 >= (fewest[end] as number)) continue;
      pieces.restart();
      for (let to = from; to < end && pieces.follow(codes[to++] as number); )
        if (pieces.isWord && before + 1 < (fewest[to] as number)) fewest[to] = before + 1;
      const code = codes[from] as number;
      const next = from + 1 < end ? (codes[from + 1] as number) : 0;
      const isPair = isHighSurrogate(code) && isLowSurrogate(next);
      const to = from + (isPair ? 2 : 1);
      if ((fewest[to] as number) <= before + 1) continue;
      const point = isPair ? 0x10000 + ((code - 0xd800) << 10) + (next - 0xdc00) : code;
      fewest[to] = Math.min(fewest[to] as number, before + (this.byteTokens[point] || this.countBytes(point)));
    }
    return fewest[end] as number;
  }

  private countBytes(point: number): number {
    const hex = Array.from(new TextEncoder().encode(String.fromCodePoint(point)), (byte) => byte.toString(16));
    const prefixBytes = hex.findLastIndex((_, last) => this.bytePrefixes.has(hex.slice(0, last + 1).join(''))) + 1;
    this.byteTokens[point] = hex.length - Math.max(0, prefixBytes - 1);
    return this.byteTokens[point] as number;
  }
}
