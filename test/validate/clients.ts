import { max, mean, sum } from 'd3-array';
import { renderingOf } from '../../src/clients/clients.js';
import { findClient, findModel, loadCatalog, search, simulate } from '../../src/index.js';
import { errorPercent } from './data.js';

/** What is not modelled: OpenCode's code mode, Qwen's threshold, and Gemini CLI with tools left unapproved. */
const isModelled = ({ client, settings }) =>
  !settings.codeMode &&
  !settings.tools?.toolSearch?.threshold &&
  !(client.startsWith('gemini') && settings.mode === 'headless');

/** A recorded script with only the keys that a script has. Where a call's size holds its name, some tokens of name are counted twice. */
const scriptOf = ({ turns }) => ({
  turns: turns.map(({ promptTokens, calls, replyTokens }) => ({
    promptTokens,
    replyTokens,
    calls: calls.map(({ tool, searches, argumentTokens = 4, resultTokens, resultChars }) => ({
      tool,
      searches,
      argumentTokens,
      resultTokens,
      resultChars,
    })),
  })),
});

/**
 * Each recorded request against ours. A script's sizes are in o200k tokens, so in Claude's only the first is compared.
 * @param locate Gives the catalog for a server's name: its full text, or its bundled profile.
 */
export function checkClientSessions(client, sessions, locate) {
  const results = sessions
    .filter(isModelled)
    .map(({ model, settings, servers, pinned, script, requests: recorded }) => {
      const isOff = settings.toolSearch === false || settings.tools?.toolSearch?.enabled === false;
      const policy = isOff ? 'eager' : ({ copilot: 'over-30', qwen: 'lazy' }[client] ?? 'eager');
      const preset = settings.mode === 'interactive' ? 'coding' : 'task';
      const options = { client, model, policy, preset, script: scriptOf(script), alwaysLoad: pinned };
      const catalog = loadCatalog(servers.map(locate));
      const { requests } = simulate(catalog, { ...options, tokenizer: 'o200k' });
      const errors = recorded.map(({ totalTokens }, index) =>
        errorPercent(requests[index]?.contextTokens ?? 0, totalTokens),
      );
      const claudes = recorded[0].claude?.totalTokens;
      const inClaudes = claudes
        ? errorPercent(simulate(catalog, options).requests[0].contextTokens - findModel(model).preambleTokens, claudes)
        : 0;
      return {
        name: `${model} ${policy} ${servers}`,
        isSameShape: requests.length === recorded.length,
        errors,
        first: Math.max(errors[0], inClaudes),
      };
    });
  return {
    results,
    sessions: results.length,
    sameShape: sum(results, ({ isSameShape }) => Number(isSameShape)),
    worstFirstError: max(results, ({ first }) => first),
    worstError: max(results.flatMap(({ errors }) => errors)),
  };
}

/** The percentage of queries whose first server tool is the recorded one, or that are refused alike. */
export function checkClientSearches(client, { model, sets }, locate) {
  const agreements = sets.flatMap(({ servers, searches }) => {
    const catalog = loadCatalog(servers.map(locate));
    return searches.map(({ query, matches }) => {
      const expected = matches.find((name) => !name.startsWith('builtin:'));
      const found = search(catalog, query, { client, model }).matches?.find(({ tool_name }) =>
        tool_name.includes(client === 'qwen' ? '__' : '-'),
      );
      const [server, tool] = expected?.split('/') ?? [];
      return Number(found?.tool_name === (expected && renderingOf(findClient(client)).sentName(server, tool, false)));
    });
  });
  return 100 * mean(agreements);
}
