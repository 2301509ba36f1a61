import { max, mean, sum } from 'd3-array';
import { findExperiment } from '../../src/files/experiments.js';
import { Inputs } from '../../src/files/inputs.js';
import { compare, loadCatalog, parseExperiment, Sweep, search, simulate } from '../../src/index.js';
import { catalogNamesOf } from '../../src/settings/experiment.js';
import { errorPercent } from './data.js';

/** @param locate Gives the catalog for a server's name: its full text, or its bundled profile. */
export function checkSessions(sessions, locate) {
  const results = sessions.map(({ client, model, policy, servers, alwaysLoad, script, ...recorded }) => {
    const catalog = loadCatalog(servers.map(locate));
    const options = { client, model, alwaysLoad, script, tokenizer: 'o200k' };
    const { deferred, requests } = simulate(catalog, { ...options, policy });
    const counted = compare(catalog, { ...options, trials: 1 }).auto.tokens + 500;
    return {
      isSameShape:
        deferred === recorded.deferred &&
        requests.map(({ kind }) => kind).join() === recorded.requests.map(({ answer }) => answer).join(),
      errors: recorded.requests.map(({ totalTokens }, index) =>
        errorPercent(requests[index]?.contextTokens ?? 0, totalTokens),
      ),
      countError: recorded.thresholdCountTokens ? errorPercent(counted, recorded.thresholdCountTokens) : 0,
    };
  });
  return {
    sameShape: sum(results, ({ isSameShape }) => Number(isSameShape)),
    worstError: max(results.flatMap(({ errors }) => errors)),
    worstCountError: max(results, ({ countError }) => countError),
  };
}

export function checkKeywordSearches({ client, servers, limit, searches }, locate) {
  const catalog = loadCatalog(servers.map(locate));
  const firstOfServers = (names) => names.find((name) => name.startsWith('mcp__'));
  const results = searches.map(({ query, matches }) => {
    const found = search(catalog, query, { client, limit, search: 'keyword' }).matches.map(
      ({ tool_name }) => tool_name,
    );
    return {
      isSameFirst: firstOfServers(found) === firstOfServers(matches),
      isSameList: found.join() === matches.join(),
    };
  });
  return {
    firstPercent: 100 * mean(results, ({ isSameFirst }) => Number(isSameFirst)),
    listPercent: 100 * mean(results, ({ isSameList }) => Number(isSameList)),
  };
}

/** "The Context Tax, measured", part 2 (Decoding AI, 2026-09-30). */
const PUBLISHED = { eager: { first: 27_184, task: 54_422 }, lazy: { first: 9722, task: 29_543 }, load: 140 };

export function checkPublished() {
  const experiment = parseExperiment(findExperiment('published', new Inputs()));
  const catalogs = new Map(catalogNamesOf(experiment).map((name) => [name, loadCatalog([name])]));
  const [eager, lazy] = new Sweep(experiment, catalogs).run(0).rows.map(({ result }) => result);
  const errors = [eager, lazy].flatMap(({ policy, firstRequestTokens, sessionInputTokens }) => [
    errorPercent(firstRequestTokens, PUBLISHED[policy].first),
    errorPercent(sessionInputTokens, PUBLISHED[policy].task),
  ]);
  return {
    worstError: max(errors),
    loadError: Math.abs(lazy.loadedTokens - PUBLISHED.load),
    requests: [eager.requests, lazy.requests],
  };
}
