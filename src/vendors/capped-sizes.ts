import { at } from '../base/collections.js';
import type { CappedSizes } from '../catalog/catalog.js';
import { combineSizes, type Size } from '../tokens/size.js';

/** A profile's size under a cap. Between the caps that it measured, the size is interpolated. */
export function sizeAtCap({ textChars, sizes }: CappedSizes, cap: number): { size: Size; isInterpolated: boolean } {
  const kept = Math.min(cap, textChars);
  const index = sizes.findIndex((size) => size.cap >= kept);
  const above = at(sizes, index < 0 ? sizes.length - 1 : index);
  if (index <= 0 || above.cap === kept) return { size: above, isInterpolated: above.cap !== kept };
  const below = at(sizes, index - 1);
  const share = (kept - below.cap) / (above.cap - below.cap);
  return { size: combineSizes([below, above], (low, high) => low + share * (high - low)), isInterpolated: true };
}
