import { indexByName } from './by-name.js';
import { KEYWORD } from './keyword.js';
import type { Search } from './search.js';

/** Claude Code's usual search: the model reads the list of names, and asks for the ones that it wants. */
export const SELECT: Search = {
  name: 'select',
  index: indexByName,
  inWords: KEYWORD,
  coversBuiltins: true,
  returnsUpFront: true,
};
