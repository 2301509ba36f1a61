import { Tiktoken } from 'js-tiktoken/lite';
import { loadRanks } from '#runtime';
import { lazy } from '../base/collections.js';
import { ranksOccurringIn } from './vocabulary.js';

/** Merging is quadratic, so a longer run with no space or punctuation is counted in parts of this many characters. */
const PART = /.{1,64}/gsu;
const LONGEST_PIECE = 64;
const MOST_PIECES_REMEMBERED = 500_000;

interface Piece {
  tokens: number;
}

const vocabulary = lazy(loadRanks);
const pieceExpression = lazy(() => new RegExp(vocabulary().pat_str, 'gu'));
const remembered = new Map<string, Piece>();

/** The o200k count of each text. Count in batches: each one that holds a new word scans the vocabulary. */
export function countO200k(texts: readonly string[]): number[] {
  if (remembered.size > MOST_PIECES_REMEMBERED) remembered.clear();
  const fresh = new Map<string, Piece>();
  const pieceOf = (text: string): Piece => {
    let piece = remembered.get(text);
    if (!piece) {
      piece = { tokens: 0 };
      remembered.set(text, piece);
      fresh.set(text, piece);
    }
    return piece;
  };
  const split = texts.map((text) => {
    const pieces: Piece[] = [];
    for (const piece of text.match(pieceExpression()) ?? []) {
      if (piece.length <= LONGEST_PIECE) pieces.push(pieceOf(piece));
      else for (const part of piece.match(PART) ?? []) pieces.push(pieceOf(part));
    }
    return pieces;
  });
  if (fresh.size > 0) encode(fresh);
  return split.map((pieces) => pieces.reduce((total, piece) => total + piece.tokens, 0));
}

function encode(pieces: ReadonlyMap<string, Piece>): void {
  const encoder = new Tiktoken({
    pat_str: '[^]+',
    special_tokens: vocabulary().special_tokens,
    bpe_ranks: ranksOccurringIn([...pieces.keys()], vocabulary().bpe_ranks),
  });
  for (const [text, piece] of pieces) piece.tokens = encoder.encode(text, [], []).length;
}
