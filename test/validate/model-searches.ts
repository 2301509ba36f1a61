import { groups, mean, sum } from 'd3-array';
import { cached } from '../../src/base/collections.js';
import { catalogOf } from '../../src/catalog/catalog.js';
import { runTrials } from '../../src/engine/trials.js';
import { loadCatalog } from '../../src/files/catalogs.js';
import { LAZY } from '../../src/policies/lazy.js';
import { planFor } from '../../src/policies/policies.js';
import { rankerFor } from '../../src/search/searches.js';
import { prepareTestbed } from '../../src/studies/shared/testbed.js';
import { resolveSettings } from '../support/toy.js';
import { DATA, readJson, readLines } from './data.js';

const BANDS = [
  ['under 100', 100],
  ['100 to 299', 300],
  ['300 to 999', 1000],
  ['2,300', Number.POSITIVE_INFINITY],
];
const TRIALS = 20;
const FOLDER = `${DATA}/retrieval/model-searches`;

/** What the model's own queries load for a need: every match of each search that it made. */
function loadedByModel({ toolset, search }, need) {
  const first = search.name === 'regex' ? need.pattern : need.query;
  const ids = [first, ...need[search.name].retries].flatMap((query) => rankerFor(toolset.tools, search)(query, 5));
  return sum(new Set(ids), (id) => toolset.tools[id].loadedTokens);
}

/** The study's needs, each as a one-call session: what the model did, and what generated queries do. */
export function checkModelSearches(options = {}) {
  const setups = readJson(`${FOLDER}/setups.json`);
  const large = loadCatalog([`${DATA}/large-catalog.json`]).servers;
  const dumps = new Map();
  const serverOf = (from, name) =>
    from === 'catalogs'
      ? cached(dumps, name, () => loadCatalog([`${DATA}/catalogs/${name}.json`]).servers[0])
      : large.find((server) => server.name === name);
  const rows = groups(readLines(`${FOLDER}/needs.jsonl`), ({ setup }) => setup).flatMap(([setup, needs]) => {
    const { from, servers } = setups[setup];
    const catalog = catalogOf(servers.map((name) => serverOf(from, name)));
    return ['bm25', 'regex'].flatMap((search) =>
      needs.map((need) => {
        const calls = [{ tool: `${need.server}/${need.expected}` }];
        const script = { turns: [{ promptTokens: 1, replyTokens: 1, calls }] };
        const settings = resolveSettings({ client: 'api', search, script, trials: TRIALS, ...options });
        const testbed = prepareTestbed(catalog, settings);
        const plan = planFor(testbed.scenario, LAZY);
        const { means, samples } = runTrials([plan], testbed)(plan);
        return {
          search,
          band: BANDS.find(([, end]) => testbed.scenario.toolset.tools.length < end)[0],
          searches: means.searches,
          modelSearches: 1 + need[search].retries.length,
          loaded: means.loadedTokens,
          modelLoaded: loadedByModel(testbed.scenario, need),
          lost: means.failed,
          atOnce: mean(samples.misses, (misses) => Number(misses === 0)),
        };
      }),
    );
  });
  return ['bm25', 'regex'].flatMap((search) =>
    BANDS.map(([band]) => {
      const own = rows.filter((row) => row.search === search && row.band === band);
      const figures = ['searches', 'modelSearches', 'loaded', 'modelLoaded', 'lost', 'atOnce'];
      return { search, band, ...Object.fromEntries(figures.map((name) => [name, mean(own, (row) => row[name])])) };
    }),
  );
}
