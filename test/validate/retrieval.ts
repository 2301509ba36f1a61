import { mean } from 'd3-array';
import { loadCatalog, loadQueries, measureRecall } from '../../src/index.js';
import { buildScenario } from '../../src/policies/scenario.js';
import { resolveSettings } from '../support/toy.js';
import { DATA } from './data.js';

const catalogOf = (name) => loadCatalog([`${DATA}/retrieval/${name}/catalog.json`]);

export function labelledRecall(name, client, file = 'queries') {
  return measureRecall(catalogOf(name), loadQueries(`${DATA}/retrieval/${name}/${file}.jsonl`), {
    client,
    search: 'bm25',
  }).recall;
}

/** Top-5 recall of every tool's generated queries, at the default noise. */
export function generatedRecall(catalog, search, options = {}) {
  const { toolset, queries } = buildScenario(catalog, resolveSettings({ client: 'api', search, ...options }));
  return mean(toolset.tools, ({ id }) => queries.recall(id, 5));
}

export const liveMcpBench = () => catalogOf('livemcpbench');
