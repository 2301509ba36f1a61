import { byWord } from '../base/collections.js';

/**
 * A chunk runs to the end of an ASCII word: `{"max_items": 5}` is `{"max`, `_items` and `": 5}`. A digit, an apostrophe
 * or a letter outside ASCII joins the word before it. No token of Claude's or of o200k's spans two chunks.
 */
const CHUNK = /[\s\S]*?[a-z](?=[^a-z\d'\u0080-\uffff])|[\s\S]+/gi;

/** Makes a counter of whole texts from a counter of chunks. Each distinct chunk is counted once. */
export function byChunks(countChunk: (chunk: string) => number): (text: string) => number {
  const tokensOf = byWord(countChunk);
  return (text) => (text.match(CHUNK) ?? []).reduce((tokens, chunk) => tokens + tokensOf(chunk), 0);
}
