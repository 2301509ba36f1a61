import { BM25 } from '../search/bm25.js';
import { takesExactNames } from '../search/search.js';
import { buildPlan } from './plan.js';
import type { Policy } from './policy.js';
import { withSearch } from './scenario.js';

/**
 * A proxy in front of the servers that exposes only a search tool and a call tool. The model has no list of names, so
 * it searches in words. The client's own tool search is taken to be off.
 */
export const GATEWAY: Policy = {
  name: 'gateway',
  kind: 'gateway',
  description: 'puts the servers behind a proxy that has only a search tool and a call tool',
  worksAnywhere: true,
  plan: (scenario) =>
    buildPlan(takesExactNames(scenario.search) ? withSearch(scenario, BM25) : scenario, {
      keeps: ({ role }) => role !== 'mcp',
      isBehindProxy: true,
      metaToolTokens: scenario.settings.gatewayTokens,
      resendsMatches: true,
      extraCallTokens: scenario.settings.wrapperTokens,
    }),
};
