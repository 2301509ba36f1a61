import { readFileSync } from 'node:fs';
import { sum } from 'd3-array';
import { libraryFiles } from '../../catalogs/library/make.js';
import { bundledServers, count, loadCatalog, search } from '../../src/index.js';
import { DATA, readJson, readLines } from './data.js';

const names = bundledServers().map(({ name }) => name);
const COUNTED_AS = {
  new: { model: 'claude-opus-5-6' },
  old: { model: 'claude-sonnet-4-6' },
  o200k: { tokenizer: 'o200k' },
};

export function checkProfiles() {
  const [source, profile] = [loadCatalog(names.map((name) => `${DATA}/catalogs/${name}.json`)), loadCatalog(names)];
  const recorded = readJson(`${DATA}/claude-code/definitions.json`);
  const wrongIn = (catalog) =>
    Object.entries(COUNTED_AS).flatMap(([encoding, options]) => {
      const counted = new Map(
        count(catalog, options).tools.map(({ server, name, tokens }) => [`${server}/${name}`, tokens]),
      );
      return Object.entries(recorded).flatMap(([server, tools]) =>
        Object.entries(tools).flatMap(([name, sizes]) => {
          const tokens = counted.get(`${server}/${name}`);
          return tokens === sizes[encoding] ? [] : `${server}/${name}: ${tokens} ${encoding} for ${sizes[encoding]}`;
        }),
      );
    });
  const unlike = ['api', 'claude-code-2.1.285'].flatMap((client) => {
    const [fromText, fromFigures] = [source, profile].map((catalog) => count(catalog, { client }).tools);
    return fromText.filter(({ tokens }, index) => tokens !== fromFigures[index].tokens);
  });
  const queries = ['mcpproxy-golden/queries', 'livemcpbench/agent-queries'].flatMap((file) =>
    readLines(`${DATA}/retrieval/${file}.jsonl`),
  );
  const ranking = (catalog, query) => JSON.stringify(search(catalog, query, { search: 'bm25', limit: 20 }).matches);
  return {
    definitions: sum(Object.values(recorded), (tools) => Object.keys(tools).length),
    wrongFromDumps: wrongIn(source),
    wrongFromProfiles: wrongIn(profile),
    unlikeSource: unlike.length,
    stale: [...libraryFiles()].filter(([path, text]) => readFileSync(path, 'utf8') !== text).length,
    queries: queries.length,
    otherRankings: queries.filter(({ query }) => ranking(source, query) !== ranking(profile, query)).length,
  };
}
