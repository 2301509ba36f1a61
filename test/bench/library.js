// Prints the milliseconds of one library call, from a cold start and with the loading of its catalog.
import * as toolsim from '../../dist/node/index.js';

const [name, ...sources] = process.argv.slice(2);
const load = () => toolsim.loadCatalog(sources);
const calls = {
  compare: () => toolsim.compare(load()),
  count: () => toolsim.count(load()),
  search: () => toolsim.search(load(), 'list open issues', { search: 'bm25' }),
  simulate: () => toolsim.simulate(load()),
  whatif: () => {
    const catalog = load();
    return toolsim.whatIf(catalog, toolsim.changeCatalog(catalog, { add: toolsim.loadCatalog(['postgres']) }));
  },
  advise: () => toolsim.advise(load()),
  lint: () => toolsim.lint(load()),
  explore: () => toolsim.explorerPage(sources),
};
const start = performance.now();
calls[name]();
console.log(performance.now() - start);
