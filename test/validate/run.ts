// Checks the simulator against outside data, and prints one table. docs/validation.md has the method.

import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { quantile } from 'd3-array';
import { bundledServer } from '../../src/catalog/bundled.js';
import { findModel, priceRequest, ratesOf } from '../../src/index.js';
import { table } from '../../src/report/text/layout.js';
import { VAGUE_NOISE } from '../../src/search/generate-query.js';
import { countTokens } from '../../src/tokens/size.js';
import { checkApiSearches, checkTokenCounts } from './api.js';
import { checkKeywordSearches, checkPublished, checkSessions } from './claude-code.js';
import { checkClientSearches, checkClientSessions } from './clients.js';
import { checkBilledForm, checkCodexSearches, checkCodexSessions } from './codex.js';
import { DATA, readJson, readLines } from './data.js';
import { checkCodexLogs, checkHistory } from './history.js';
import { checkModelSearches } from './model-searches.js';
import { checkProfiles } from './profiles.js';
import { checkRealRuns } from './real-runs.js';
import { generatedRecall, labelledRecall, liveMcpBench } from './retrieval.js';
import { checkAllSetups } from './setups.js';
import { checkTranscripts } from './transcripts.js';

if (!existsSync(DATA)) {
  console.error(`There is no data at ${DATA}. Set TOOLSIM_DATA to its folder; docs/validation.md lists what it holds.`);
  process.exit(2);
}

const rows = [];
const add = (check, value, target, passes, digits = 2) =>
  rows.push([check, Number.isInteger(value) ? String(value) : value.toFixed(digits), target, passes ? 'ok' : 'FAIL']);
const atMost = (check, value, most) => add(check, value, `≤ ${most}`, value <= most);
const atLeast = (check, value, least) => add(check, value, `≥ ${least}`, value >= least, least < 1 ? 3 : 1);
const between = (check, value, low, high) => add(check, value, `${low} to ${high}`, value >= low && value <= high, 3);
const note = (check, value) =>
  rows.push([check, typeof value === 'number' && !Number.isInteger(value) ? value.toFixed(2) : String(value), '', '']);
const fullText = (name) => `${DATA}/catalogs/${name}.json`;

const sessions = checkSessions(readLines(`${DATA}/claude-code/sessions.jsonl`), fullText);
atLeast('Sessions: same verdict and requests, of 60', sessions.sameShape, 60);
atMost('Sessions: worst request, % off', sessions.worstError, 0.5);
atMost("Sessions: worst count for auto's test, % off", sessions.worstCountError, 0.5);

const setups = checkAllSetups();
const sameSetups = setups.filter(({ predicted, recorded }) => isDeepStrictEqual(predicted, recorded)).length;
atLeast(`Setups: same model, tools and cache, of ${setups.length}`, sameSetups, setups.length);
atMost('Setups: worst opening context, % off', Math.max(...setups.map(({ error }) => error)), 1);

const published = checkPublished();
atMost('Published: worst of four totals, % off', published.worstError, 2);
atMost('Published: one load, tokens off', published.loadError, 10);

const keyword = checkKeywordSearches(readJson(`${DATA}/claude-code/keyword-searches.json`), fullText);
atLeast('Keyword: same first server tool, %', keyword.firstPercent, 97);
note('Keyword: same whole list, %', keyword.listPercent);

const api = checkApiSearches(readLines(`${DATA}/api/searches.jsonl`));
atLeast('API search: same first match, of 17', api.sameFirst, 17);
note('API search: same whole list, of 17', api.sameList);
atMost('API search: worst first pass, % off', api.worstFirstPassError, 5);
atMost('API search: both passes, median % off', api.medianBothPassesError, 15);
note('API search: both passes, worst % off', api.worstBothPassesError);

const examples = readLines(`${DATA}/claude-tokenizer/examples.jsonl`);
const isExact = (line) => ['new', 'old'].every((generation) => countTokens(line.text, generation) === line[generation]);
atLeast(`Tokens: exact examples, of ${examples.length}`, examples.filter(isExact).length, examples.length);
const gaps = checkTokenCounts(readLines(`${DATA}/api/token-counts.jsonl`));
atLeast(`Tokens: exact API requests, of ${gaps.length}`, gaps.filter((gap) => gap === 0).length, 160);
note('Tokens: API requests within 5', gaps.filter((gap) => Math.abs(gap) <= 5).length);

for (const client of ['api', 'claude-code']) {
  atLeast(`BM25 recall: mcpproxy-golden, ${client}`, labelledRecall('mcpproxy-golden', client), 0.74);
  atLeast(`BM25 recall: metatool, ${client}`, labelledRecall('metatool', client), 0.6);
}
note("BM25 recall: a model's LiveMCPBench queries", labelledRecall('livemcpbench', 'api', 'agent-queries'));
for (const { search, band, ...found } of checkModelSearches()) {
  const { searches, modelSearches, loaded, modelLoaded, lost } = found;
  between(
    `${search}, ${band} tools: searches`,
    searches,
    ...[-0.06, 0.06].map((gap) => +(modelSearches + gap).toFixed(2)),
  );
  between(`${search}, ${band} tools: loaded ÷ model's`, loaded / modelLoaded, 0.75, 1.25);
  atMost(`${search}, ${band} tools: needs lost, %`, 100 * lost, 1.5);
}
const vague = { noise: VAGUE_NOISE };
between('Vague queries: first BM25 search', generatedRecall(liveMcpBench(), 'bm25', vague), 0.76, 0.83);
note('Vague queries: first regex search', generatedRecall(liveMcpBench(), 'regex', vague));

for (const { name, real, simulated } of checkRealRuns()) {
  const isNear = Math.abs(simulated - real) <= 25 && simulated * real > 0;
  add(`Real run: ${name}, % saved`, simulated, `${real} ± 25`, isNear, 0);
}

const profiles = checkProfiles();
for (const wrong of new Set([...profiles.wrongFromDumps, ...profiles.wrongFromProfiles])) console.error(wrong);
atMost(`Definitions: wrong from dumps, of ${profiles.definitions}`, profiles.wrongFromDumps.length, 0);
atMost(`Definitions: wrong from profiles, of ${profiles.definitions}`, profiles.wrongFromProfiles.length, 0);
atMost('Profiles: unlike their dumps, other clients', profiles.unlikeSource, 0);
atMost(`Profiles: other BM25 rankings, of ${profiles.queries}`, profiles.otherRankings, 0);
atMost('Profiles: out of date', profiles.stale, 0);

const codex = checkCodexSessions(readLines(`${DATA}/codex/sessions.jsonl`), fullText);
atLeast(`Codex: same requests, of ${codex.sessions}`, codex.sameShape, codex.sessions);
atMost('Codex: worst first request, % off', codex.worstFirstError, 0.5);
atMost('Codex: worst request, % off', codex.worstError, 0.5);
atLeast('Codex: same first server tool, %', checkCodexSearches(readJson(`${DATA}/codex/searches.json`), fullText), 97);
const billed = checkBilledForm(readLines(`${DATA}/codex/token-counts.jsonl`));
atMost(`Codex: billed tools of ${billed.requests}, median % off`, billed.medianError, 5);
note('Codex: billed tools, p90 % off', quantile(billed.errors, 0.9));

for (const client of ['copilot', 'qwen', 'opencode', 'gemini']) {
  const sessions = readLines(`${DATA}/${client}/sessions.jsonl`);
  const [whole, profiled] = [fullText, (name) => (bundledServer(name) ? name : fullText(name))].map((locate) =>
    checkClientSessions(client, sessions, locate),
  );
  atLeast(`${client}: same requests, of ${whole.sessions}`, whole.sameShape, whole.sessions);
  atMost(`${client}: worst request, % off`, Math.max(whole.worstError, whole.worstFirstError), 1);
  atMost(`${client}: worst first request from profiles, % off`, profiled.worstFirstError, 2);
  if (existsSync(`${DATA}/${client}/searches.json`))
    atLeast(
      `${client}: same first server tool, %`,
      checkClientSearches(client, readJson(`${DATA}/${client}/searches.json`), fullText),
      97,
    );
}

const logs = await checkCodexLogs();
atLeast(`Codex: logs with the exact bill, of ${logs.sessions}`, logs.exact, logs.sessions);

const transcripts = await checkTranscripts();
atLeast('Transcripts: bill equals a plain sum, of 6', transcripts.filter(({ isSameBill }) => isSameBill).length, 6);
atLeast('Transcripts: input cost within 5%, of 6', transcripts.filter(({ error }) => Math.abs(error) <= 5).length, 5);
for (const { version, error } of transcripts) note(`Transcripts: ${version}, input cost, % off`, error);

const { asRan, blind, forecasts, timeError } = await checkHistory();
atMost(`History: as it ran, p90 of ${asRan.length}, % off`, quantile(asRan, 0.9), 3);
for (const [name, share] of Object.entries({ median: 0.5, p90: 0.9, worst: 1 }))
  note(`History: blind, ${name} % off`, quantile(blind, share));
const forecastErrors = forecasts.map(({ error }) => Math.abs(error));
atMost(`Forecast: median of ${forecasts.length}, % off`, quantile(forecastErrors, 0.5), 10);
atMost('Forecast: worst, % off', Math.max(...forecastErrors), 25);
atMost('Request time: median % off', timeError, 25);

const usd = priceRequest(ratesOf(findModel('claude-opus-5'), '1h'), {
  inputTokens: 0,
  cacheWriteTokens: 344_139,
  cacheReadTokens: 0,
  outputTokens: 0,
});
add('Price: 344,139 written for 1h at $5', usd, '3.44139', Math.abs(usd - 3.44139) < 1e-9, 5);

console.log(table({ headings: ['Check', 'Measured', 'Target', ''], rows }));
process.exitCode = rows.some((row) => row[3] === 'FAIL') ? 1 : 0;
