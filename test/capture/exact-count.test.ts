import { existsSync } from 'node:fs';
import { sum } from 'd3-array';
import { expect, test } from 'vitest';
import { BOOKSHOP, expectRefusal, sandbox } from '../support/cli.js';
import { sendJson, serve } from '../support/http.js';

const KEY = 'swordfish-key';
const EXACT = ['count', BOOKSHOP, '--exact', '--save-profile', 'p.json'];
const using = async (handle) => ({ env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: await serve(handle) } });
const refusing = (status, type) => (_, __, response) =>
  sendJson(response, status, { type: 'error', error: { type, message: `no, ${KEY}` } }, { 'retry-after-ms': '1' });

/** A message is 8 tokens, the preamble 300, and a tool 10 for each character of its name. */
const counter = (_, { tools = [] }, response) =>
  sendJson(response, 200, { input_tokens: 8 + (tools.length > 0 ? 300 : 0) + sum(tools, (t) => 10 * t.name.length) });

test('the preamble is charged to no tool, and saved counts replace the offline ones', async () => {
  const { json } = sandbox();
  const { tools, overheadTokens, notes } = await json(EXACT, await using(counter));
  expect(notes.join()).toContain('the same for 0 of 5');
  expect(overheadTokens).toBe(300);
  expect(tools.map(({ tokens }) => tokens)).toEqual(tools.map(({ name }) => 10 * `mcp__bookshop__${name}`.length));
  expect((await json('count p.json')).tools).toEqual(tools);
  const older = ['--model', 'claude-haiku-4-5'];
  expect((await json(['count', 'p.json', ...older])).tools).toEqual((await json(['count', BOOKSHOP, ...older])).tools);
});

test('a passing 429 is retried', async () => {
  let requests = 0;
  const flaky = (...args) => (requests++ < 2 ? refusing(429, 'rate_limit_error') : counter)(...args);
  expect((await sandbox().json(EXACT, await using(flaky))).overheadTokens).toBe(300);
});

test.each([
  [401, 'authentication_error'],
  [429, 'rate_limit_error'],
  [400, 'invalid_request_error'],
])('HTTP %i is an error, never an estimate', async (status, type) => {
  const { run, path } = sandbox();
  const result = await run(EXACT, await using(refusing(status, type)));
  expectRefusal(result, `HTTP ${status}`);
  expect([result.stderr.includes(KEY), existsSync(path('p.json'))]).toEqual([false, false]);
});

test('nothing is sent without --exact, and --exact needs a key and full text', async () => {
  let requests = 0;
  const options = await using((_, __, response) => response.end(`${++requests}`));
  const { run } = sandbox();
  await run(['count', BOOKSHOP], options);
  expectRefusal(await run('count github --exact', options), 'is a profile');
  expectRefusal(await run(EXACT, { env: { ...options.env, ANTHROPIC_API_KEY: '' } }), 'ANTHROPIC_API_KEY');
  expect(requests).toBe(0);
});
