import { at } from '../base/collections.js';

const LONGEST_TOKEN_BYTES = 128;
const FILTER_BITS = 24;
const HASH_SEED = 0x811c9dc5 | 0;
const SPACE = 32;
const PADDING = 61;

const SEXTETS = new Uint8Array(128);
for (const [value, digit] of [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'].entries()) {
  SEXTETS[digit.charCodeAt(0)] = value;
}

function extend(hash: number, byte: number): number {
  return Math.imul(hash ^ byte, 0x9e3779b1) + 1;
}

/** A Bloom filter of every run of bytes in the pieces. */
function filterOf(pieces: readonly string[]): Uint8Array {
  const filter = new Uint8Array(2 ** (FILTER_BITS - 3));
  const encoder = new TextEncoder();
  for (const piece of pieces) {
    const bytes = encoder.encode(piece);
    for (let start = 0; start < bytes.length; start++) {
      const end = Math.min(bytes.length, start + LONGEST_TOKEN_BYTES);
      for (let index = start, hash = HASH_SEED; index < end; index++) {
        hash = extend(hash, at(bytes, index));
        const bit = hash >>> (32 - FILTER_BITS);
        filter[bit >> 3] = at(filter, bit >> 3) | (1 << (bit & 7));
      }
    }
  }
  return filter;
}

/**
 * The ranks that can occur in the pieces, in js-tiktoken's format ("! FIRST_RANK BASE64 BASE64 …").
 * Building its encoder from all 200,000 takes most of a second. Merging only ever looks up runs of a piece's own
 * bytes, so the rest can be left out with no change to any count.
 */
export function ranksOccurringIn(pieces: readonly string[], ranks: string): string {
  const filter = filterOf(pieces);
  const kept: string[] = [];
  let start = '! 0 '.length;
  for (let rank = 0; start < ranks.length; rank++) {
    let hash = HASH_SEED;
    let end = start;
    for (let bits = 0, buffer = 0; end < ranks.length; end++) {
      const digit = ranks.charCodeAt(end);
      if (digit <= SPACE) break;
      if (digit === PADDING) continue;
      buffer = (buffer << 6) | (SEXTETS[digit] as number);
      bits += 6;
      if (bits >= 8) {
        bits -= 8;
        hash = extend(hash, (buffer >> bits) & 255);
      }
    }
    const bit = hash >>> (32 - FILTER_BITS);
    if ((filter[bit >> 3] as number) & (1 << (bit & 7))) kept.push(`! ${rank} ${ranks.slice(start, end)}`);
    start = end + 1;
  }
  return kept.join('\n');
}
