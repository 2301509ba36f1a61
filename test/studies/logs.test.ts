import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'pathe';
import { describe, expect, test } from 'vitest';
import { compare, count, fitWorkload, lint, loadCatalog, loadHistory, replay } from '../../src/index.js';
import { BOOKSHOP, expectRefusal, ROOT, sandbox } from '../support/cli.js';
import { MODEL } from '../support/toy.js';
import { transcript } from '../support/transcript.js';

const caseFile = (name) => join(ROOT, 'test/fixtures/cases', name);
const replayOf = async (name, options) => replay(await loadHistory([caseFile(name)]), options);
const linesOf = (...lines) => lines.map((line) => JSON.stringify(line)).join('\n');
const logged = (usage, rest = {}) => ({
  type: 'message',
  id: 'a',
  model: 'claude-opus-5',
  content: [],
  usage,
  ...rest,
});

test.each([
  ['fallback-declined', 0.525],
  ['fast-opus-5-5', 3.12],
  ['regional-arn', 0.715],
  ['batch-results', 0.2625],
  ['mythos', 1.04 + 0.104 + 1.95],
])('%s is billed $%d', async (name, usd) => {
  expect((await replayOf(`transcripts/${name}.jsonl`)).billed.usd).toBeCloseTo(usd, 9);
});

test('a zeroed row joins its twin, or else is billed for its writes', async () => {
  expect((await replayOf('transcripts/zeroed-row-after-result.jsonl')).billed).toMatchObject({
    requests: 1,
    outputTokens: 500,
  });
  const alone = transcript('a', [
    { usage: [0, 0, 0, 0], extra: { cache_creation: { ephemeral_1h_input_tokens: 1000 } } },
  ]);
  expect((await sandbox({ 't.jsonl': alone }).json('replay t.jsonl')).billed.cacheWriteTokens).toBe(1000);
});

test("another provider's response in a transcript is priced", async () => {
  const { json } = sandbox({ 't.jsonl': transcript('a', [{ usage: [100_000, 0, 0, 1000] }], { model: 'gpt-5.5' }) });
  expect((await json('replay t.jsonl')).billed.usd).toBeCloseTo(0.53, 9);
});

test("the order of a model's lifetimes does not matter", async () => {
  const cacheLifetimes = {
    '1h': { ttlSeconds: 3600, writeMultiplier: 2 },
    '5m': { ttlSeconds: 300, writeMultiplier: 1.25 },
  };
  const { json } = sandbox({
    'm.json': { ...MODEL, cacheLifetimes },
    't.jsonl': linesOf(logged({ input_tokens: 0, cache_creation_input_tokens: 100_000 }, { model: MODEL.id })),
  });
  expect((await json('replay t.jsonl --model-file m.json')).billed.usd).toBeCloseTo(1.25, 9);
});

test('a file with nothing usable, a dangling link and a pipe are each named', async () => {
  const box = sandbox({ 'logs/a.jsonl': transcript('a', [{ usage: [1, 2, 3, 4] }]), 'logs/notes.jsonl': '{"a": 1}' });
  symlinkSync('nowhere', box.path('logs/gone.jsonl'));
  symlinkSync('a.jsonl', box.path('logs/twin.jsonl'));
  execFileSync('mkfifo', [box.path('logs/pipe.jsonl')]);
  const { warnings, lines } = await box.json('replay logs');
  for (const name of ['notes', 'gone', 'pipe']) expect(warnings.join()).toContain(`${name}.jsonl`);
  expect(lines.files).toBe(2);
});

test('a hosted search with no iterations is taken for two equal passes', async () => {
  const content = [{ type: 'tool_search_tool_result', content: { tool_references: [] } }];
  const history = await loadHistory([
    sandbox({ 'l.jsonl': linesOf(logged({ input_tokens: 6000 }, { content })) }).path('l.jsonl'),
  ]);
  expect(history.conversations[0].responses[0].usage.inputTokens).toBe(3000);
  expect(replay(history).billed.inputTokens).toBe(6000);
});

test.each(['epoch-string', 'newest-first'])('a log with %s gives the workload of a plain one', async (name) => {
  const [own, plain] = await Promise.all([name, 'iso'].map((file) => loadHistory([caseFile(`logs/${file}.jsonl`)])));
  expect(fitWorkload(own)).toEqual(fitWorkload(plain));
  expect(fitWorkload(plain).pauseSeconds.median).toBe(600);
});

test('a time or a usage that cannot be read is never zero', async () => {
  const untimed = ['a', 'b'].map((id) => logged({ input_tokens: 5 }, { id, timestamp: '02/01/2027' }));
  const box = sandbox({
    'time.jsonl': linesOf(...untimed),
    'usage.jsonl': linesOf(logged({ tokens: 5 }), logged({ input_tokens: 'n/a' })),
  });
  expect(fitWorkload(await loadHistory([box.path('time.jsonl')])).pauseSeconds).toBeUndefined();
  expect((await box.json('replay time.jsonl')).warnings.join()).toContain('time of 2 requests');
  expect((await box.run('replay usage.jsonl')).stderr).toMatch(/error: .*"usage"/);
  const { billed } = await replayOf('logs/camel.jsonl');
  expect(billed.usd).toBeCloseTo((billed.requests * (50 * 2 + 80 * 10 + 4000 * 0.1)) / 1e6, 9);
});

test('a ranking of objects is read, and any other is refused', async () => {
  const ranked = (item) => linesOf({ query: 'novel', expected: ['search_books'], ranking: [item] });
  const { json, run } = sandbox({ 'good.jsonl': ranked({ name: 'search_books', score: 1 }), 'bad.jsonl': ranked(3) });
  expect((await json(['search', BOOKSHOP, '--rankings', 'good.jsonl', '--queries', 'good.jsonl'])).recall).toBe(1);
  expectRefusal(await run(['search', BOOKSHOP, '--rankings', 'bad.jsonl']), 'bad.jsonl:1');
});

describe('a request', () => {
  const request = (name) => loadCatalog([caseFile(`requests/${name}.json`)]);
  const API = { client: 'api', trials: 5 };

  test('gives its cache lifetime, its examples and its own model', () => {
    expect(compare(request('hour-ttl'), API).cache).toBe('1h');
    const { examples } = request('input-examples').servers[0].tools[0];
    expect(count(request('input-examples'), API).totalTokens).toBeGreaterThan(
      JSON.stringify(examples).split(' ').length,
    );
    expect(compare(request('openai-responses'), { trials: 5 }).model).toBe('gpt-5.6-terra');
  });

  test('with a cache marker on a deferred tool is refused by the API', () => {
    expect(lint(request('defer-with-cache'), API).findings).toMatchObject([
      { rule: 'deferred-cache-control', tool: 'prune' },
    ]);
  });

  test('that defers a hosted server is lazy, and the server is matched by its URL', async () => {
    const body = {
      model: 'claude-opus-5',
      mcp_servers: [{ type: 'url', name: 'issues', url: 'https://mcp.linear.app/mcp' }],
      tools: [{ type: 'mcp_toolset', mcp_server_name: 'issues', default_config: { defer_loading: true } }],
    };
    const { current, servers, unknownServers } = await sandbox({ 'r.json': body }).json(
      'compare r.json --client api --trials 5',
    );
    expect([current.policy, servers, unknownServers]).toEqual(['lazy', ['issues'], []]);
  });

  test.each(['claude-opus-4-1', 'claude-sonnet-4'])('to %s is never told to defer', (model) => {
    expect(compare(loadCatalog(['github']), { ...API, model }).verdict.best).toBe('eager');
  });
});
