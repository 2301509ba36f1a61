// Opus 5 costs $5 for input, $6.25 for a write, $0.50 for a read and $25 for output. Haiku 4.5 costs a fifth of that.
import { expect, test } from 'vitest';
import { bundledServers, loadCatalog, loadHistory, replay } from '../../src/index.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { transcript } from '../support/transcript.js';

const linesOf = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
async function replayed(files, options) {
  const named = typeof files === 'string' ? { 't.jsonl': files } : files;
  return replay(await loadHistory([sandbox(named).folder]), { bundled: bundledServers(), ...options });
}
const MILLION_IN = { input_tokens: 1e6 };

test.each([
  [{}, 0.625 + 0.025],
  [{ speed: 'fast' }, 1.3],
  [{ inference_geo: 'us' }, 0.715],
  [{ server_tool_use: { web_search_requests: 3 } }, 0.68],
  [
    {
      iterations: [
        { type: 'advisor_message', model: 'claude-haiku-4-5', ...MILLION_IN },
        { type: 'message', cache_creation_input_tokens: 100_000, output_tokens: 1000 },
      ],
    },
    1.65,
  ],
])('the usage %j is billed, and the policy that ran costs that', async (extra, usd) => {
  const { billed, policies, incomplete } = await replayed(transcript('s', [{ usage: [0, 100_000, 0, 1000], extra }]));
  expect([billed.usd, policies[0].usd, incomplete]).toEqual([expect.closeTo(usd, 9), expect.closeTo(usd, 9), false]);
});

test('a modifier that is not known is named', async () => {
  const { notes, incomplete } = await replayed(transcript('s', [{ usage: [0, 9000, 0, 1], extra: { speed: 'warp' } }]));
  expect([incomplete, notes[0]]).toEqual([true, expect.stringContaining('speed=warp')]);
});

test("a relay's one id does not join responses, and a subagent in a progress line counts", async () => {
  const said = (uuid, tokens) => ({
    type: 'assistant',
    uuid,
    message: { id: 'relay', model: 'claude-opus-5', usage: { input_tokens: tokens } },
  });
  const asked = { type: 'user', message: { content: 'next' } };
  const session = (name) => linesOf(asked, said(`${name}1`, 1000), asked, said(`${name}2`, 1000));
  const progress = linesOf({ type: 'progress', data: { agentId: 'x', message: said('sub', 4000) } });
  const { billed } = await replayed({ 'a.jsonl': session('a') + progress, 'b.jsonl': session('b') });
  expect(billed).toMatchObject({ requests: 5, inputTokens: 8000 });
});

test('a fork gives one result, whichever file is read first', async () => {
  const requests = [{ usage: [0, 40_000, 0, 50] }, { usage: [0, 900, 40_000, 50] }, { usage: [0, 900, 40_900, 50] }];
  const original = transcript('s', requests.slice(0, 2));
  const fork = transcript('s', requests, { cwd: '/fork' }).replaceAll('"sessionId":"s"', '"sessionId":"f"');
  const first = await replayed({ 'a.jsonl': original, 'b.jsonl': fork });
  expect(await replayed({ 'b.jsonl': original, 'a.jsonl': fork })).toEqual(first);
  expect(first.projects.map(({ name, billedUsd }) => [name, billedUsd])).toEqual([
    ['/a', expect.closeTo((40_900 * 6.25 + 40_000 * 0.5 + 100 * 25) / 1e6, 9)],
    ['/fork', expect.closeTo((900 * 6.25 + 40_900 * 0.5 + 50 * 25) / 1e6, 9)],
  ]);
});

test.each([
  ['a miss inside the lifetime', { usage: [0, 100_000, 0, 20], seconds: 10 }, 0.625 + 0.05],
  ['a hit past the lifetime', { usage: [0, 0, 100_000, 20], seconds: 4000 }, 2 * 0.625],
])('%s is kept, unless the replay is blind', async (_, second, blindUsd) => {
  const text = transcript('s', [{ usage: [0, 100_000, 0, 20] }, second]);
  expect((await replayed(text)).actual.errorPercent).toBeCloseTo(0, 9);
  expect((await replayed(text, { isBlind: true })).actual.usd).toBeCloseTo(blindUsd + 40 * 25e-6, 9);
});

test("a plugin's server and a connector are sized from their profiles", async () => {
  const listed = ['mcp__plugin_kit_memory__read_graph', 'mcp__claude_ai_Context7__query-docs'];
  const { unsizedServers, policies } = await replayed(transcript('s', [{ usage: [0, 40_000, 0, 5] }], { listed }));
  expect([unsizedServers, policies[0].usdRange]).toEqual([[], null]);
});

test('a log of Messages responses replays on the API, with bare names', async () => {
  const response = (session_id, index, content) => ({
    session_id,
    timestamp: 1_800_000_000 + index,
    id: `${session_id}${index}`,
    type: 'message',
    model: 'claude-opus-5',
    content,
    usage: { input_tokens: 2000 },
  });
  const call = [{ type: 'tool_use', name: 'get_book' }];
  const log = linesOf(response('a', 0, call), response('b', 0, []), response('a', 1, []));
  const advice = await sandbox({ 'log.jsonl': log }).json(['advise', BOOKSHOP, '--transcripts', 'log.jsonl']);
  expect([advice.unusedServers, advice.unusedTools.length, advice.warnings]).toEqual([[], 4, []]);
  const { sessions, billed, policies } = await replayed(log, { catalog: loadCatalog([BOOKSHOP]) });
  expect([sessions, billed.usd]).toEqual([2, expect.closeTo(0.03, 9)]);
  expect(policies.map(({ policy, requests }) => [policy, requests > 3])).toEqual([
    ['eager', false],
    ['lazy', true],
  ]);
});

test('a fork of a lazy session is lazy, although its searches count for the original', async () => {
  const tool = 'mcp__memory__read_graph';
  const requests = [
    { usage: [0, 40_000, 0, 50], calls: ['ToolSearch'], loads: [tool] },
    { usage: [0, 900, 40_000, 50], calls: [tool] },
    { usage: [0, 900, 40_900, 50], calls: [tool] },
  ];
  const [original, fork] = [2, 3].map((count) => transcript('s', requests.slice(0, count), { listed: [tool] }));
  expect((await replayed({ 'a.jsonl': original, 'b.jsonl': fork })).actual.policies).toEqual(['lazy']);
});
