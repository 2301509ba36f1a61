import { max, median, sum } from 'd3-array';
import { parseCatalog, search, simulate } from '../../src/index.js';
import { proseTokens } from '../../src/tokens/estimate.js';
import { measure } from '../../src/tokens/size.js';
import { findModel } from '../../src/vendors/models.js';
import { errorPercent } from './data.js';

export function checkApiSearches(records) {
  const results = records.map((record) => {
    const { model, variant, input, userText, tools, references, usage, usageAtMessageStart } = record;
    const catalog = parseCatalog(tools, 'app');
    const options = { client: 'api', model, search: variant, limit: input.limit, cache: 'off' };
    const found = search(catalog, input.query ?? input.pattern, options).matches.map(({ tool_name }) => tool_name);
    const expected = references.filter((name) => !name.startsWith('tool_search'));

    const promptTokens = Math.round(
      proseTokens(measure([userText])[0], { tokenizer: 'claude', generation: findModel(model).generation }),
    );
    const script = { turns: [{ promptTokens, calls: [{ tool: `app/${expected[0]}` }], replyTokens: 0 }] };
    const queries = [{ query: input.query ?? input.pattern, expected: [expected[0]] }];
    const [first, second] = simulate(catalog, { ...options, script, queries, policy: 'lazy' }).requests;
    return {
      isSameFirst: found[0] === expected[0],
      isSameList: found.join() === expected.join(),
      firstPassError: usageAtMessageStart
        ? errorPercent(first.contextTokens, usageAtMessageStart.input_tokens)
        : undefined,
      bothPassesError: errorPercent(first.contextTokens + second.contextTokens, usage.input_tokens),
    };
  });
  return {
    sameFirst: sum(results, ({ isSameFirst }) => Number(isSameFirst)),
    sameList: sum(results, ({ isSameList }) => Number(isSameList)),
    worstFirstPassError: max(results, ({ firstPassError }) => firstPassError),
    worstBothPassesError: max(results, ({ bothPassesError }) => bothPassesError),
    medianBothPassesError: median(results, ({ bothPassesError }) => bothPassesError),
  };
}
