// The second half of Claude's tokenizer: the fewest pieces of its vocabulary that tile a marked text.

import { readVocabulary } from '#runtime';
import { byChunks } from './chunks.js';
import { clean, Marker } from './claude-marks.js';
import { Trie } from './trie.js';

/** Claude's tokenizer changed with Opus 4.7. */
export type Generation = 'new' | 'old';

interface Vocabulary {
  /** In order of their code units, each ended by U+0000 and with each mark as its control character. */
  readonly pieces: string;
  /** Leading bytes of a character that count as one token, in hex. */
  readonly bytePrefixes: readonly string[];
}

const isHighSurrogate = (code: number): boolean => code >= 0xd800 && code < 0xdc00;
const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code < 0xe000;

export class ClaudeCounter {
  private readonly marker: Marker;
  private readonly pieces: Trie;
  private readonly bytePrefixes: ReadonlySet<string>;
  /** By code point, the tokens of a character that is no piece. */
  private readonly byteTokens = new Uint8Array(0x110000);
  /** By position in a chunk, the fewest tokens that reach it. */
  private fewest = new Int32Array(0);

  private readonly countChunks = byChunks((chunk) => this.tile(this.marker.mark(chunk, true)));

  constructor(private readonly generation: Generation) {
    const { pieces, bytePrefixes }: Vocabulary = JSON.parse(readVocabulary(generation));
    this.marker = new Marker(generation === 'old');
    this.pieces = new Trie(pieces);
    this.bytePrefixes = new Set(bytePrefixes);
  }

  count(given: string): number {
    const text = clean(given, this.generation === 'old');
    // A chunk is counted as if a word came before it, which matters only to a leading space.
    return text.startsWith(' ') ? this.tile(this.marker.mark(text, false)) : this.countChunks(text);
  }

  private tile(codes: Uint16Array): number {
    const end = codes.length;
    if (this.fewest.length <= end) this.fewest = new Int32Array(2 * end + 1);
    const { fewest, pieces } = this;
    for (let index = 1; index <= end; index++) fewest[index] = 2 ** 30;
    fewest[0] = 0;
    for (let from = 0; from < end; from++) {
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
