// The two ways in which a model finds a tool under Codex.

import stem from 'wink-porter2-stemmer';
import { byWord, cached } from '../base/collections.js';
import type { Field } from '../catalog/catalog.js';
import { headingsOf } from '../catalog/schema.js';
import { wordsIn } from '../catalog/words.js';
import { indexBm25 } from './bm25.js';
import type { Search } from './search.js';
import { SELECT } from './select.js';

/** English function words, as in NLTK's list. */
const STOP_WORDS = new Set(
  `a about above after again against ain all am an and any are aren as at be because been before being below between both
  but by can couldn d did didn do does doesn doing don down during each few for from further had hadn has hasn have haven
  having he her here hers herself him himself his how i if in into is isn it its itself just ll m ma me mightn more most
  mustn my myself needn no nor not now o of off on once only or other our ours ourselves out over own re s same shan she
  should shouldn so some such t than that the their theirs them themselves then there these they this those through to too
  under until up ve very was wasn we were weren what when where which while who whom why will with won wouldn y you your
  yours yourself yourselves`.split(/\s+/),
);
/** The stemmer mangles words with digits, and is slow on very long ones. */
const STEMMABLE = /^[a-z_]{3,100}$/;

const termOf = byWord((word) => (STEMMABLE.test(word) ? stem(word) : word));

/** Codex's own BM25, in which `create_issue` is one word. */
export const CODEX_BM25: Search = {
  name: 'codex-bm25',
  index(tools) {
    const termsOf = (field: Field = ''): string[] =>
      wordsIn(field)
        .map((word) => word.toLowerCase())
        .flatMap((word) => (STOP_WORDS.has(word) ? [] : termOf(word)));
    const servers = new Map<unknown, string[]>();
    return indexBm25(tools, { text: 1 }, termsOf, ({ name, sentName, source, owner }) => {
      const instructions = typeof owner?.instructions === 'string' ? owner.instructions : owner?.words;
      const server = cached(servers, owner, () => [owner?.name, instructions].flatMap(termsOf));
      // The full name is indexed in a form that a query of the sent name does not match.
      const own = [
        sentName.replaceAll('__', '_'),
        name.replace(/\W/g, '_'),
        name,
        headingsOf(source),
        source.description,
      ];
      return { text: [...own.flatMap(termsOf), ...server] };
    });
  },
};

/** Code mode, in which the model prints entries from a list that only its code can see. */
export const FILTER: Search = {
  ...SELECT,
  name: 'filter',
  inWords: CODEX_BM25,
  printsServer: true,
  note: "In code mode the model is taken to begin by printing a server's tools. That rests on one study, of one server.",
};
