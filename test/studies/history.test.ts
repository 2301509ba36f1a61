import { utimesSync } from 'node:fs';
import { range, sum } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { countTokens } from '../../src/tokens/size.js';
import { expectRefusal, sandbox, unwrapped } from '../support/cli.js';
import { transcript } from '../support/transcript.js';
import { errorPercent, RECORDED, readLines } from '../validate/data.js';

const DAY = 86_400;
const logsIn = (folder) => `home/.claude/projects/${folder.replace(/[^a-z0-9]/gi, '-')}`;
const LINEAR = { mcpServers: { linear: { type: 'http', url: 'https://mcp.linear.app/mcp' } } };
const LINEAR_TOOLS = ['get_issue', 'list_issues', 'list_teams'];
const sessionAt = (index, options = {}, calls = ['Read']) =>
  transcript(
    `s${index}`,
    [
      { usage: [0, 30_000, 0, 100], calls, seconds: index * DAY },
      { usage: [0, 1000, 30_000, 100], seconds: index * DAY + 10 },
    ],
    options,
  );
/** A project with one session a day. Its config is as old as its transcripts. */
function projectWith(files, sessions) {
  const box = sandbox(files);
  for (const [index, text] of sessions.entries()) box.write(`${logsIn(box.folder)}/${index}.jsonl`, text);
  return box;
}

describe.each(readLines(`${RECORDED}/observed.jsonl`))(
  'a transcript that is $name',
  ({ name, files, transcript: rows, sent }) => {
    const text = typeof rows === 'string' ? rows : rows.map((row) => JSON.stringify(row)).join('\n');
    const project = () =>
      projectWith(Object.fromEntries(Object.entries(files).map(([path, own]) => [path.replace('project/', ''), own])), [
        text,
      ]);

    test('gives the tools that were sent, and the opening', async () => {
      const { json } = project();
      const { code, policies, toolCount, unknownServers, setup } = await json('compare --trials 2');
      const now = policies.find(({ isCurrent }) => isCurrent);
      expect([code, now.policy, setup.observed.length]).toEqual([0, name, 2]);
      expect(errorPercent(now.firstRequestTokens, sent.firstRequestTokens)).toBeLessThan(1);
      if (name === 'lazy') expect(unknownServers.map(({ reason }) => reason).join()).toContain('4 of its 5 tools');
      else expect([toolCount, (await json('count')).totalTokens]).toEqual([sent.serverTools, sent.definitionTokens]);
    });

    test('gives none of its text to any output', async () => {
      const box = project();
      const outputs = [];
      for (const line of ['lint', 'count --save-profile p.json', 'search --export-queries q.jsonl', 'replay'])
        outputs.push(await box.run(`${line} --json`));
      expect(JSON.stringify(outputs) + box.read('p.json') + box.read('q.jsonl')).not.toMatch(/courier|cents|subject/i);
    });

    test('gives way to a config that is newer', async () => {
      const box = project();
      box.write('.claude/settings.json', { env: { ENABLE_TOOL_SEARCH: 'auto:5' } });
      box.write('.mcp.json', LINEAR);
      for (const file of ['.claude/settings.json', '.mcp.json'])
        utimesSync(box.path(file), Date.now() / 1000 + 60, Date.now() / 1000 + 60);
      expect(await box.json('compare --trials 2')).toMatchObject({
        servers: expect.arrayContaining(['linear']),
        current: { policy: 'auto:5' },
      });
    });
  },
);

test('every command gives a project one month, from its history', async () => {
  const listed = LINEAR_TOOLS.map((name) => `mcp__linear__${name}`);
  const { json } = projectWith(
    { '.mcp.json': LINEAR },
    range(10).map((index) => sessionAt(index, { listed })),
  );
  const compared = await json('compare');
  const month = compared.policies.find(({ isCurrent }) => isCurrent).usdPerMonth;
  expect(compared.sessionsPerMonth).toBe(30);
  expect((await json('advise')).current.result.usdPerMonth).toBeCloseTo(month, 9);
  expect((await json('whatif --add time')).policies.at(-1).before.usdPerMonth).toBeCloseTo(month, 9);
  expect((await json('count')).added.billUsdPerMonth).toBeCloseTo(month, 9);
  // Each session writes 31,000 tokens at $6.25, reads 30,000 at $0.50 and gives 200 at $25.
  const billed = (30 * (31_000 * 6.25 + 30_000 * 0.5 + 200 * 25)) / 1e6;
  expect((await json('replay')).usdPerMonth).toBeCloseTo(billed, 9);
  expect(errorPercent(month, billed)).toBeLessThan(5);
  expect((await json('compare --workload coding')).sessionsPerMonth).toBe(100);
});

test('a server that the latest session lacked is not called unknown, and the remedy works', async () => {
  const listed = LINEAR_TOOLS.map((name) => `mcp__linear__${name}`);
  const mcpServers = { ...LINEAR.mcpServers, clock: { command: 'uvx', args: ['mcp-server-time'] } };
  const box = projectWith({ '.mcp.json': { mcpServers } }, [sessionAt(0, { listed })]);
  expectRefusal(await box.run('whatif --remove clock'), 'latest session had no tools', 'name the config file');
  expect((await box.run('whatif .mcp.json --remove clock --trials 2')).code).toBe(0);
});

test('a server is one under all of its names', async () => {
  const sessions = ['linear', 'linear-server', 'claude_ai_Linear', 'tracker'].flatMap((server, index) => {
    const listed = LINEAR_TOOLS.map((name) => `mcp__${server}__${name}`);
    return [0, 1].map((second) => sessionAt(2 * index + second, { listed }, index > 0 ? [listed[0]] : []));
  });
  const box = sandbox({
    '.mcp.json': LINEAR,
    ...Object.fromEntries(sessions.map((text, index) => [`p/${index}.jsonl`, text])),
  });
  expect((await box.json('replay p')).servers).toMatchObject([
    { server: 'linear', sessionsListed: 8, sessionsUsed: 6 },
  ]);
  expect((await box.json('advise --transcripts p --trials 20')).unusedServers).toEqual([]);
});

test('nothing is advised away while an unmatched server has calls, and no built-in that old sessions lacked', async () => {
  const listed = LINEAR_TOOLS.map((name) => `mcp__linear__${name}`);
  const kindsWith = async (change, calls) => {
    const files = range(6).map((index) => [`p/${index}.jsonl`, change(sessionAt(index, { listed }, calls))]);
    return (
      await sandbox({ '.mcp.json': LINEAR, ...Object.fromEntries(files) }).json('advise --transcripts p --trials 50')
    ).changes;
  };
  const usual = await kindsWith(String);
  expect(usual.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['remove-servers', 'deny-builtins']));
  expect(usual.find(({ kind }) => kind === 'deny-builtins').cost).toContain('Workflow (scripted runs');
  expect((await kindsWith(String, ['mcp__mystery__go'])).map(({ kind }) => kind)).not.toContain('remove-servers');
  expect((await kindsWith((text) => text.replaceAll('2.1.358', '2.1.42'))).map(({ kind }) => kind)).not.toContain(
    'deny-builtins',
  );
});

test('what a server cost is what its names were written and read for', async () => {
  const { tools } = loadCatalog(['time']).servers[0];
  const listed = tools.map(({ name }) => `mcp__time__${name}`);
  const lines = sum(listed, (name) => countTokens(name, 'new') + 1);
  const { servers, toolsUsd, builtinsUsd } = await sandbox({ 't.jsonl': sessionAt(0, { listed }) }).json(
    'replay t.jsonl',
  );
  expect(servers[0].usd).toBeCloseTo((lines * (6.25 + 0.5)) / 1e6, 9);
  expect(builtinsUsd).toBeGreaterThan(0);
  expect(toolsUsd).toBeCloseTo(builtinsUsd + servers[0].usd, 9);
});

test('replay groups by person, keeps to its dates, and writes a table and a chart', async () => {
  const box = sandbox({ 'a/1.jsonl': sessionAt(0), 'a/2.jsonl': sessionAt(1), 'b/3.jsonl': sessionAt(40) });
  const { sources, billed } = await box.json('replay first=a second=b --csv r.csv --chart r.svg');
  expect(sources).toMatchObject([
    { name: 'first', sessions: 2, billedUsd: expect.closeTo((2 * billed.usd) / 3, 9) },
    { name: 'second', sessions: 1 },
  ]);
  expect(box.csv('r.csv').filter((row) => row.group === 'person')).toHaveLength(2);
  expect(box.read('r.svg')).toContain('Tools took');
  // The sessions start on 2001-09-09, 09-10 and 10-19.
  const counts = ['--since 2001-09-10', '--until 2001-09', '--since 2001-10 --until 2001-10-19'].map(
    async (dates) => (await box.json(`replay a b ${dates}`)).sessions,
  );
  expect(await Promise.all(counts)).toEqual([2, 2, 1]);
  expectRefusal(await box.run('replay a --since 09/10/2001'), '--since');
});

test("a Codex log is billed once for each response, with OpenAI's count of input", async () => {
  const usage = (id, input_tokens, cached_input_tokens) => ({
    type: 'token_usage_record',
    payload: { response_id: id, model: 'gpt-5.5', usage: { input_tokens, cached_input_tokens, output_tokens: 100 } },
  });
  const lines = [
    { type: 'session_meta', payload: { id: 'a', session_id: 'a', cwd: '/a', cli_version: '0.177.4' } },
    { type: 'world_state', payload: { state: { tools: { mcp__time: '' } } } },
    { type: 'response_item', payload: { type: 'function_call' } },
    usage('1', 10_000, 0),
    {
      type: 'event_msg',
      payload: { type: 'item_completed', item: { type: 'McpToolCall', server: 'time', tool: 'convert_time' } },
    },
    usage('2', 11_000, 10_000),
    usage('2', 11_000, 10_000),
  ].map((line, ordinal) => JSON.stringify({ timestamp: '2027-01-05T10:00:00Z', ordinal, ...line }));
  const { json } = sandbox({ 'p/rollout.jsonl': lines.join('\n'), 'p/claude.jsonl': sessionAt(0) });
  const { billed, servers } = await json('replay p/rollout.jsonl');
  expect(billed.usd).toBeCloseTo((11_000 * 5 + 10_000 * 0.5 + 200 * 30) / 1e6, 9);
  expect(servers).toMatchObject([{ server: 'time', sessionsListed: 1, sessionsUsed: 1 }]);
  expect((await json('replay p')).sessions).toBe(2);
  expect((await json('advise time --transcripts p/rollout.jsonl --trials 5')).model).toBe('gpt-5.5');
});

test("a subscriber's answer leads with the window, and gives shares of usage", async () => {
  const { stdout } = await sandbox().run('compare github --subscription --current eager --trials 50');
  expect(unwrapped(stdout)).toMatch(/cache 1h [\d.]+% of your window is gone.*are list prices.*% of your usage/);
});
