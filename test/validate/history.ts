import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groups, median, sum } from 'd3-array';
import { compareVersions } from '../../src/base/collections.js';
import { secondsOfRequests } from '../../src/engine/time.js';
import { bundledServers, compare, fitWorkload, loadCatalog, loadHistory, replay } from '../../src/index.js';
import { lookUpModel } from '../../src/providers/providers.js';
import { DATA, errorPercent, readJson } from './data.js';

const FEWEST_SESSIONS = 6;
const responsesOf = ({ conversations }) => conversations.flatMap(({ responses }) => responses);

async function readSessions() {
  const folder = mkdtempSync(join(tmpdir(), 'toolsim-'));
  execFileSync('tar', ['xzf', `${DATA}/history.tar.gz`, '-C', folder]);
  const sessions = [];
  for (const name of readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.jsonl')))
    sessions.push({ repository: name.split('/')[1], history: await loadHistory([join(folder, name)]) });
  rmSync(folder, { recursive: true });
  return sessions;
}

/** Each repository's workload on one model, given to `compare`, against the mean bill of those sessions. */
function forecasts(sessions, options) {
  const modelsOf = ({ history }) => [...new Set(responsesOf(history).map(({ model }) => model))];
  const single = sessions.filter((session) => modelsOf(session).length === 1 && lookUpModel(modelsOf(session)[0]));
  return groups(single, (session) => `${session.repository} ${modelsOf(session)}`)
    .filter(([, own]) => own.length >= FEWEST_SESSIONS)
    .map(([name, own]) => {
      const history = { ...own[0].history, conversations: own.flatMap((session) => session.history.conversations) };
      const { billed } = replay(history, options);
      const lazy = own.filter((session) => replay(session.history, options).actual.policies.includes('lazy')).length;
      const workload = { ...fitWorkload(history, options), capsNeeds: true, policies: ['eager', 'lazy'] };
      const [ifEager, ifLazy] = compare(loadCatalog([]), workload).policies.map(({ usdPerSession }) => usdPerSession);
      const predicted = ifEager * (own.length - lazy) + ifLazy * lazy;
      return {
        name,
        error: 100 * (predicted / billed.usd - 1),
        placeholderShare: billed.placeholders / billed.requests,
      };
    });
}

export async function checkHistory() {
  const sessions = await readSessions();
  const options = { bundled: bundledServers(), policies: ['eager'] };
  const errorsOf = (isBlind) =>
    sessions.flatMap(({ history }) => {
      const { actual } = replay(history, { ...options, isBlind });
      return actual ? Math.abs(actual.errorPercent) : [];
    });
  const recent = sessions
    .flatMap(({ history }) => history.conversations)
    .filter(({ version }) => compareVersions(version, '2.1.91') >= 0);
  const timed = responsesOf({ conversations: recent }).filter(
    ({ model, hasPlaceholder, seconds, endSeconds }) => lookUpModel(model) && !hasPlaceholder && endSeconds > seconds,
  );
  return {
    asRan: errorsOf(false),
    blind: errorsOf(true),
    forecasts: forecasts(sessions, options),
    timeError: median(timed, ({ model, usage, seconds, endSeconds }) =>
      errorPercent(secondsOfRequests(lookUpModel(model).speed, usage), endSeconds - seconds),
    ),
  };
}

/** How many of the recorded Codex sessions have exactly the billed tokens and the calls that were served. */
export async function checkCodexLogs() {
  const sessions = readJson(`${DATA}/codex-logs/totals.json`);
  let exact = 0;
  for (const { files, total, mcpCalls } of sessions) {
    const { billed, servers } = replay(await loadHistory(files.map((file) => `${DATA}/codex-logs/${file}`)));
    const { requests, inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = billed;
    const calls = sum(servers, ({ tools }) => sum(tools, (tool) => tool.requests));
    const found = [
      requests,
      inputTokens + cacheReadTokens + cacheWriteTokens,
      cacheReadTokens,
      cacheWriteTokens,
      outputTokens,
      calls,
    ];
    const served = [
      total.requests,
      total.inputTokens,
      total.cachedTokens,
      total.writtenTokens,
      total.outputTokens,
      sum(Object.values(mcpCalls)),
    ];
    exact += Number(found.join() === served.join());
  }
  return { sessions: sessions.length, exact };
}
