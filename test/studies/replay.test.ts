import { describe, expect, test } from 'vitest';
import { count, fitWorkload, loadCatalog, loadHistory } from '../../src/index.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { tool } from '../support/toy.js';
import { transcript } from '../support/transcript.js';

const GET = 'mcp__bookshop__get_book';
const listed = [GET, 'mcp__bookshop__place_order'];
const loaded = count(loadCatalog([BOOKSHOP]), { model: 'claude-opus-5' }).tools[1].tokens;
const REQUESTS = [
  { usage: [0, 30_000, 0, 83], calls: ['ToolSearch'], loads: [GET] },
  { usage: [0, 83 + loaded, 30_000, 100], calls: [GET] },
  { usage: [0, 600, 30_083 + loaded, 17] },
];
const SESSION = transcript('one', REQUESTS, { listed });
const BILL = { requests: 3, cacheWriteTokens: 30_683 + loaded, cacheReadTokens: 60_083 + loaded, outputTokens: 200 };
const USD = (6.25 * BILL.cacheWriteTokens + 0.5 * BILL.cacheReadTokens + 25 * 200) / 1e6;
const statuses = ({ policies }) => policies.map(({ status }) => status);

test('the bill is the sum of the requests, and the policy that ran reproduces it', async () => {
  const result = await sandbox({ 't.jsonl': SESSION }).json(['replay', 't.jsonl', '--catalog', BOOKSHOP]);
  expect(result).toMatchObject({ code: 0, billed: { ...BILL, usd: expect.closeTo(USD, 9) } });
  expect(result.actual).toMatchObject({ policies: ['lazy'], usd: expect.closeTo(USD, 9) });
  expect(result.policies.map(({ requests }) => requests)).toEqual([2, 2, 2, 3]);
  expect(result.servers).toMatchObject([{ server: 'bookshop', tools: [{ name: 'get_book', requests: 1 }] }]);
});

test('repeats count once across files, and odd lines are counted and passed over', async () => {
  const odd = `\ufeff${SESSION.replaceAll('\n', '\r\n')}\n{"type":"pr-link"}\n{"type":"novel","usage":{}}\n{"type":"assistant","mess`;
  const { billed, lines } = await sandbox({ 'p/a.jsonl': odd, 'p/deep/b.jsonl': SESSION }).json('replay p');
  expect(billed).toMatchObject(BILL);
  expect(lines).toMatchObject({ files: 2, unknownType: 1, unreadable: 1, repeated: 9 });
});

test('a server is never sized from a similar name', async () => {
  const similar = transcript('one', REQUESTS, { listed: ['mcp__github-work__get_me'] });
  const result = await sandbox({ 't.jsonl': similar }).json('replay t.jsonl');
  expect(result).toMatchObject({ code: 0, unsizedServers: ['bookshop', 'github-work'] });
  const [{ usd, usdRange }] = result.policies;
  expect([usdRange.low < usd, usd < usdRange.high]).toEqual([true, true]);
  expect(result.policies[3].usdRange).toEqual({ low: expect.closeTo(USD, 9), high: expect.closeTo(USD, 9) });
});

test('an unknown model is listed as unpriced', async () => {
  const { json } = sandbox({ 't.jsonl': transcript('one', REQUESTS, { model: 'claude-ode-9' }) });
  expect((await json('replay t.jsonl')).billed).toMatchObject({
    ...BILL,
    usd: null,
    unpriced: [{ model: 'claude-ode-9', requests: 3 }],
  });
});

test('a fitted workload runs in compare and sweep, and no output holds a prompt', async () => {
  const { run, read, json } = sandbox({ 't.jsonl': SESSION });
  const outputs = [await run('replay t.jsonl --save-workload w.yaml'), await run('replay t.jsonl --json')];
  expect(JSON.stringify(outputs) + read('w.yaml')).not.toContain('PRIVATE');
  expect((await json('compare slack --workload w.yaml')).policies[0].requests).toBe(3);
  expect((await json('sweep slack --workload w.yaml --out out')).cells[0].labels).toMatchObject({ toolsNeeded: 1 });
});

test('advise takes usage from transcripts, and finds a global server that one project needs', async () => {
  const { json } = sandbox({
    'p/a.jsonl': SESSION,
    'p/b.jsonl': transcript('two', [{ usage: [0, 30_000, 0, 5] }], { listed, cwd: '/b' }),
  });
  expect(await json(['advise', BOOKSHOP, 'slack', '--transcripts', 'p', '--trials', '20'])).toMatchObject({
    unusedServers: ['slack'],
    unusedTools: expect.arrayContaining(['bookshop/place_order']),
    singleProjectServers: [{ server: 'bookshop', project: '/a' }],
  });
});

test("the catalog's other servers are added to each policy, but a pinned one that was there counts once", async () => {
  const other = (alwaysLoad) => ({ server: 'other', alwaysLoad, tools: [tool('t', 'Word. '.repeat(500))] });
  const { json } = sandbox({ 't.jsonl': SESSION, 'pinned.json': other(true), 'plain.json': other() });
  const run = (file) => json(['replay', 't.jsonl', '--catalog', BOOKSHOP, '--catalog', file]);
  const [pinned, plain] = [await run('pinned.json'), await run('plain.json')];
  expect([pinned.addedServers, pinned.policies[3].usd]).toEqual([[], expect.closeTo(USD, 9)]);
  expect([plain.addedServers, plain.actual.usd]).toEqual([['other'], expect.closeTo(USD, 9)]);
  expect(plain.policies[3].usd).toBeGreaterThan(USD);
});

test('without a catalog, an eager session may hold servers that it never called', async () => {
  const { json } = sandbox({ 't.jsonl': transcript('one', [{ usage: [0, 120_000, 0, 5] }]) });
  expect(statuses(await json('replay t.jsonl'))).toEqual(['estimate', 'upper-bound', 'upper-bound', 'upper-bound']);
  expect(statuses(await json('replay t.jsonl --catalog github'))).toEqual(Array(4).fill('estimate'));
});

describe('what a session ran with', () => {
  const GET_ME = 'mcp__github__get_me';
  const names = loadCatalog(['github']).servers[0].tools.map(({ name }) => `mcp__github__${name}`);
  const githubTokens = count(loadCatalog(['github']), { model: 'claude-opus-5' }).totalTokens;
  const requestsOf = (tokens, calls = []) => [{ usage: [0, tokens, 0, 0], calls }, { usage: [0, 0, tokens, 0] }];
  const replayed = async (text, flags = '') => {
    const result = await sandbox({ 't.jsonl': text }).json(`replay t.jsonl --policies eager,lazy${flags}`);
    return { ...result, tokens: result.policies.map(({ sessionInputTokens }) => sessionInputTokens) };
  };

  test('deferring saves nothing on a request too small to have held the tools', async () => {
    for (const calls of [[], [GET_ME]]) {
      const { tokens } = await replayed(transcript('one', requestsOf(4000, calls)));
      expect(tokens[0]).toBe(8000);
      expect(tokens[1]).toBeGreaterThan(8000);
    }
  });

  test('calls to listed tools with no search show an auto below its threshold', async () => {
    const { actual, tokens } = await replayed(transcript('one', requestsOf(80_000, [GET_ME]), { listed: names }));
    expect(actual.policies).toEqual(['auto']);
    expect(tokens[0]).toBeLessThan(160_000);
    expect(tokens[0]).toBeGreaterThan(157_000);
  });

  test('a server that is called and never listed was pinned', async () => {
    const text = transcript('one', requestsOf(80_000, [GET_ME]), { listed: ['WebFetch'] });
    const [given, without] = [await replayed(text, ' --catalog github'), await replayed(text)];
    expect([given.addedServers, given.tokens]).toEqual([[], without.tokens]);
  });

  test('a change of model does not make room for servers that were not there', async () => {
    const later = transcript('two', requestsOf(150_000), { model: 'claude-opus-4-8' });
    const { tokens } = await replayed(transcript('one', requestsOf(30_000)) + later, ' --catalog github');
    expect(tokens[0]).toBe(
      2 * 30_000 + 2 * 150_000 + 4 * (githubTokens + count(loadCatalog(['github'])).instructionTokens),
    );
  });

  test('advise starts from the policy that the sessions show', async () => {
    const { json } = sandbox({ 't.jsonl': transcript('one', requestsOf(80_000, [GET_ME])) });
    expect(await json('advise github --transcripts t.jsonl')).toMatchObject({
      current: { policy: 'eager' },
      decision: 'change',
    });
  });
});

test('a fitted workload has the model, the typical wait, the cache and its misses', async () => {
  const reads = [10_000, 20_000, 20_000, 0, 20_000];
  const requests = reads.map((read, index) => ({
    usage: [0, 20_000 - read, read, 50],
    calls: ['Read'],
    seconds: [0, 5, 10, 15, 40_000][index],
    extra: { cache_creation: { ephemeral_1h_input_tokens: 20_000 - read } },
  }));
  const history = await loadHistory([sandbox({ 't.jsonl': transcript('one', requests) }).path('t.jsonl')]);
  expect(fitWorkload(history)).toMatchObject({
    model: 'claude-opus-5',
    requestSeconds: 5,
    cache: '1h',
    warmShare: 1,
    missRate: 1 / 4,
  });
});

test('advise counts a call to a tool that its version of the server lacks', async () => {
  const calls = ['mcp__slack__newer_tool', 'mcp__stranger__x'];
  const { json } = sandbox({ 't.jsonl': transcript('one', [{ usage: [0, 30_000, 0, 5], calls }]) });
  expect(await json('advise slack memory --transcripts t.jsonl --trials 5')).toMatchObject({
    unusedServers: ['memory'],
    absentServers: ['memory'],
    notes: expect.arrayContaining([expect.stringContaining('stranger')]),
  });
});

test('a file with no request is refused', async () => {
  const { code, stderr } = await sandbox({ 't.jsonl': '{}' }).run('replay t.jsonl');
  expect([code, stderr]).toEqual([2, expect.stringContaining('error: t.jsonl: holds no billed request')]);
});
