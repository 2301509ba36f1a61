import { readFileSync } from 'node:fs';
import { max } from 'd3-array';
import { bundledNames, bundledPath } from '../../src/files/package.js';
import { count, formatProfile, loadCatalog, profileCatalog, search } from '../../src/index.js';
import { TOKENIZERS } from '../../src/tokens/size.js';
import { CLIENT_IDS } from '../../src/vendors/clients.js';
import { DATA, errorPercent, readLines } from './data.js';

export function checkProfiles() {
  const names = bundledNames('catalogs');
  const sourceOf = (name) => `${DATA}/catalogs/${name}.json`;
  const [source, profile] = [loadCatalog(names.map(sourceOf)), loadCatalog(names)];
  const errors = CLIENT_IDS.flatMap((client) =>
    TOKENIZERS.flatMap((tokenizer) => {
      const [fromText, fromFigures] = [source, profile].map((catalog) => count(catalog, { client, tokenizer }));
      return fromText.servers.map(({ tokens }, index) => errorPercent(fromFigures.servers[index].tokens, tokens));
    }),
  );
  const queries = ['mcpproxy-golden/queries', 'livemcpbench/agent-queries'].flatMap((file) =>
    readLines(`${DATA}/retrieval/${file}.jsonl`),
  );
  const ranking = (catalog, query) => JSON.stringify(search(catalog, query, { search: 'bm25', limit: 20 }).matches);
  return {
    worstError: max(errors),
    stale: names.filter(
      (name) =>
        formatProfile(profileCatalog(loadCatalog([sourceOf(name)]))) !==
        readFileSync(bundledPath('catalogs', name), 'utf8'),
    ).length,
    queries: queries.length,
    otherRankings: queries.filter(({ query }) => ranking(source, query) !== ranking(profile, query)).length,
  };
}
