import { at, lazy } from '../base/collections.js';
import { measure, type Size, type Tokenizer } from './size.js';

/**
 * Collects what is to be measured, so that it is counted in one batch. Adding an item gives a function for its size.
 * Add every item before calling any of those.
 */
export function createBatch(only?: Tokenizer): (item: string | object) => () => Size {
  const items: (string | object)[] = [];
  const sizes = lazy(() => measure(items, only));
  return (item) => {
    const index = items.push(item) - 1;
    return () => at(sizes(), index);
  };
}
