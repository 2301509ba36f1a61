import { max, mean, median, sum } from 'd3-array';
import { loadCatalog, search, simulate } from '../../src/index.js';
import { billedFunction } from '../../src/providers/openai/typescript.js';
import { countTokens } from '../../src/tokens/size.js';
import { errorPercent } from './data.js';

/** @param locate Gives the catalog for a server's name: its full text, or its bundled profile. */
export function checkCodexSessions(sessions, locate) {
  const results = sessions
    .filter(({ policy }) => policy !== 'direct')
    .map(({ client, model, policy, servers, pinned, script, requests: recorded }) => {
      const options = { client, model, policy, script, alwaysLoad: pinned, tokenizer: 'o200k' };
      const { requests } = simulate(loadCatalog(servers.map(locate)), options);
      return {
        isSameShape: requests.map(({ kind }) => kind).join() === recorded.map(({ answer }) => answer).join(),
        errors: recorded.map(({ totalTokens }, index) =>
          errorPercent(requests[index]?.contextTokens ?? 0, totalTokens),
        ),
      };
    });
  return {
    sessions: results.length,
    sameShape: sum(results, ({ isSameShape }) => Number(isSameShape)),
    worstFirstError: max(results, ({ errors }) => errors[0]),
    worstError: max(results.flatMap(({ errors }) => errors)),
  };
}

/** The percentage of queries whose first server tool is the recorded one. A tie that fell the other way counts against it. */
export function checkCodexSearches({ client, model, sets }, locate) {
  const agreements = sets.flatMap(({ servers, searches }) => {
    const catalog = loadCatalog(servers.map(locate));
    return searches.map(({ query, ranked }) => {
      const expected = ranked.find((name) => !name.startsWith('builtin:'));
      const [first] = search(catalog, query, { client, model }).matches;
      return Number(first?.tool_name === (expected && `mcp__${expected.replace('/', '__').replace(/\W/g, '_')}`));
    });
  });
  return 100 * mean(agreements);
}

/** The tokens that OpenAI adds around a list of functions, a message, and the whole request. */
const FRAMES = { tools: 14, message: 4, request: 2 };

/** Our estimate of the billed form against real usage, on GPT-5.x. */
export function checkBilledForm(requests) {
  const errors = requests
    .filter(({ model, tools }) => /^gpt-5/.test(model) && tools.length > 0)
    .map(({ messages, tools, inputTokens }) => {
      const text = tools.map((tool) => billedFunction(tool.name, tool.description, tool.parameters)).join('');
      const rest = sum(messages, (message) => countTokens(message.text, 'o200k') + FRAMES.message) + FRAMES.request;
      return errorPercent(countTokens(text, 'o200k') + FRAMES.tools, inputTokens - rest);
    });
  return { requests: errors.length, medianError: median(errors), errors };
}
