import { toBase64 } from '@exodus/bytes/base64.js';
import { lazy } from '../base/collections.js';
import { useVocabularies } from '../base/runtime-browser.js';
import type { Server } from '../catalog/catalog.js';
import type { PackedName, PageData } from './html.js';

/** The page's first script defines this. */
declare function unpacked(name: PackedName): Response;

/** The bytes are each token's length, a zero, and then the tokens. */
function ranksIn(bytes: Uint8Array): string {
  let end = bytes.indexOf(0) + 1;
  const tokens = Array.from(bytes.subarray(0, end - 1), (length) => {
    end += length;
    return toBase64(bytes.subarray(end - length, end));
  });
  return `! 0 ${tokens.join(' ')}`;
}

export async function unpack(): Promise<PageData & { readonly bundled: readonly Server[] }> {
  const [data, { servers, index }, { pattern, ...claude }, o200k] = await Promise.all([
    unpacked('data').json(),
    unpacked('bundled').json(),
    unpacked('claude').json(),
    unpacked('o200k').arrayBuffer(),
  ]);
  useVocabularies({
    claude,
    o200k: lazy(() => ({ pat_str: pattern, special_tokens: {}, bpe_ranks: ranksIn(new Uint8Array(o200k)) })),
  });
  return { ...data, index, bundled: servers };
}
