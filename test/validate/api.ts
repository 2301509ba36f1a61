import { max, median, sum } from 'd3-array';
import { findModel, parseCatalog, search, simulate } from '../../src/index.js';
import { lookUpModel } from '../../src/providers/providers.js';
import { countTokens } from '../../src/tokens/size.js';
import { errorPercent } from './data.js';

export function checkApiSearches(records) {
  const results = records.map((record) => {
    const { model, variant, input, userText, tools, references, usage, usageAtMessageStart } = record;
    const catalog = parseCatalog(tools, 'app');
    const options = { client: 'api', model, search: variant, limit: input.limit, cache: 'off' };
    const found = search(catalog, input.query ?? input.pattern, options).matches.map(({ tool_name }) => tool_name);
    const expected = references.filter((name) => !name.startsWith('tool_search'));

    const promptTokens = countTokens(userText, findModel(model).generation) + frameOf(findModel(model));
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

/** The vendor's preambles where some tool is forced, by the unforced figure. */
const FORCED_PREAMBLES = { 313: 315, 496: 588, 497: 589, 675: 804, 354: 474, 286: 406 };

/** The tokens around one user message. */
function frameOf({ id, generation }) {
  return generation === 'old' ? 7 : id === 'claude-opus-4-7' ? 11 : 6;
}

/** Our count less the API's, for each request that forces no one tool. */
export function checkTokenCounts(requests) {
  return requests
    .filter(({ toolChoice }) => toolChoice?.type !== 'tool')
    .map(({ model: id, generation, toolChoice, system, userText, tools, inputTokens }) => {
      // Sonnet 3.7, which has no record, has Sonnet 4's preamble.
      const model = lookUpModel(id) ?? findModel('claude-sonnet-4');
      const preamble = toolChoice?.type === 'any' ? FORCED_PREAMBLES[model.preambleTokens] : model.preambleTokens;
      const counted = sum([...tools, system ?? '', userText ?? ''], (item) => countTokens(item, generation));
      return counted + Number(Boolean(system)) + preamble + frameOf(model) - inputTokens;
    });
}
