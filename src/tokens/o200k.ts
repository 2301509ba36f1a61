// js-tiktoken takes over a second to index all 200,000 of o200k's tokens. So each distinct piece of text is counted
// once, by an encoder that is given only the tokens which occur in it. That changes no count.

import { Tiktoken } from 'js-tiktoken/lite';
import { readO200k } from '#runtime';
import { unique } from '../base/collections.js';
import { byChunks } from './chunks.js';

/** Merging is quadratic, so a longer piece is counted in parts. Only that is inexact, by a token or so for each. */
const LONGEST_PIECE = 128;
const PIECE_PART = new RegExp(`.{1,${LONGEST_PIECE}}`, 'gsu');

export class O200kCounter {
  private readonly piecePattern: RegExp;
  /** By a token's bytes in base64. */
  private readonly ranks = new Map<string, number>();
  private readonly pieceTokens = new Map<string, number>();
  readonly count = byChunks((chunk) => this.countPieces(chunk));

  constructor() {
    const { pat_str, bpe_ranks } = readO200k();
    this.piecePattern = new RegExp(pat_str, 'gu');
    // The ranks are one text: "! 0 BASE64 BASE64 …".
    for (const token of bpe_ranks.trim().split(' ').slice(2)) this.ranks.set(token, this.ranks.size);
  }

  private countPieces(text: string): number {
    const pieces = (text.match(this.piecePattern) ?? []).flatMap((piece) =>
      piece.length > LONGEST_PIECE ? (piece.match(PIECE_PART) as string[]) : piece,
    );
    this.learn(unique(pieces.filter((piece) => !this.pieceTokens.has(piece))));
    return pieces.reduce((tokens, piece) => tokens + (this.pieceTokens.get(piece) as number), 0);
  }

  private learn(pieces: readonly string[]): void {
    const tokens = new Set<string>();
    const unmerged = pieces.filter((piece) => {
      const bytes = String.fromCharCode(...new TextEncoder().encode(piece));
      if (this.ranks.has(btoa(bytes))) this.pieceTokens.set(piece, 1);
      else this.addTokensIn(bytes, tokens);
      return !this.pieceTokens.has(piece);
    });
    if (unmerged.length === 0) return;
    const bpe_ranks = Array.from(tokens, (token) => `! ${this.ranks.get(token)} ${token}`).join('\n');
    // With no special token at all, js-tiktoken would look for one at every character.
    const encoder = new Tiktoken({ pat_str: '[^]+', special_tokens: { '<>': -1 }, bpe_ranks });
    for (const piece of unmerged) this.pieceTokens.set(piece, encoder.encode(piece, [], []).length);
  }

  /** Adds every token that merging these bytes could make: a byte, or two such tokens side by side. */
  private addTokensIn(bytes: string, tokens: Set<string>): void {
    const endsFrom: Set<number>[] = [];
    for (let start = bytes.length - 1; start >= 0; start--) {
      const ends = new Set<number>();
      const candidates = new Set([start + 1]);
      for (const end of candidates) {
        const token = btoa(bytes.slice(start, end));
        if (!this.ranks.has(token)) continue;
        tokens.add(token);
        ends.add(end);
        for (const further of endsFrom[end] ?? []) candidates.add(further);
      }
      endsFrom[start] = ends;
    }
  }
}
