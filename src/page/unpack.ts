import { fromBase64, toBase64 } from '@exodus/bytes/base64.js';
import { lazy } from '../base/collections.js';
import { useVocabularies } from '../base/runtime-browser.js';
import { byId } from './dom.js';
import type { PackedName, PageData } from './html.js';

function unpacked(name: PackedName): Response {
  const bytes = fromBase64(byId(`packed-${name}`).textContent ?? '');
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

/** Each token is a byte for its length, and then its own bytes. */
function ranksIn(bytes: Uint8Array): string {
  const tokens = ['!', '0'];
  for (let start = 0; start < bytes.length; start += 1 + (bytes[start] as number))
    tokens.push(toBase64(bytes.subarray(start + 1, start + 1 + (bytes[start] as number))));
  return tokens.join(' ');
}

export async function unpack(): Promise<PageData> {
  const [data, { pattern, ...claude }, o200k] = await Promise.all([
    unpacked('data').json(),
    unpacked('claude').json(),
    unpacked('o200k').arrayBuffer(),
  ]);
  useVocabularies({
    claude,
    o200k: lazy(() => ({ pat_str: pattern, special_tokens: {}, bpe_ranks: ranksIn(new Uint8Array(o200k)) })),
  });
  return data;
}
