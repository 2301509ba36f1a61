import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { compare, count, lint, loadCatalog, search, simulate } from '../../src/index.js';
import { sandbox, unwrapped } from '../support/cli.js';
import { serverOf, tool } from '../support/toy.js';
import { checkClientSessions } from '../validate/clients.js';
import { RECORDED, readLines } from '../validate/data.js';

const TIME = { command: 'uvx', args: ['mcp-server-time'] };
const MEMORY = { command: 'npx', args: ['@modelcontextprotocol/server-memory'] };
const local = ({ command, args }) => ({ type: 'local', command: [command, ...args] });
const toolsOf = (length) => serverOf(range(length).map((index) => tool(`tool_${index}`)));

test.each(['copilot', 'qwen', 'opencode', 'gemini'])('%s gives its recorded requests from profiles', (client) => {
  const sessions = readLines(`${RECORDED}/client-sessions.jsonl`).filter((session) =>
    session.client.startsWith(client),
  );
  const result = checkClientSessions(client, sessions, String);
  expect(result.sameShape).toBe(result.sessions);
  expect(result.worstError).toBeLessThan(2);
  expect(result.worstFirstError).toBeLessThan(2);
});

test.each([
  ['claude-sonnet-5-5', 'task', 14],
  ['gpt-6.1-sol', 'task', 15],
  ['claude-sonnet-5-5', 'coding', 13],
])('Copilot CLI on %s in a %s session defers from %i server tools', (model, preset, first) => {
  const defers = (tools) => simulate(toolsOf(tools), { client: 'copilot', model, preset, policy: 'over-30' }).deferred;
  expect([defers(first - 1), defers(first)]).toEqual([false, true]);
});

test("Copilot's regex ranks names, then descriptions, then arguments, and is JavaScript's", () => {
  const argument = { ...tool('a'), inputSchema: { type: 'object', properties: { mail: { type: 'string' } } } };
  const catalog = serverOf([argument, tool('b', 'Sends mail.'), tool('mail')], { server: 's' });
  const run = (query) => search(catalog, query, { client: 'copilot' });
  expect(run('MAIL').matches.map(({ tool_name }) => tool_name)).toEqual(['s-mail', 's-b', 's-a']);
  expect([run('(?i)mail').error, run('(?<x>sends)').matches.length]).toEqual(['invalid_tool_input', 1]);
});

test("Qwen's words for removal stand for one another, and +word must be in the name", () => {
  const catalog = serverOf([tool('note_delete'), tool('note_read', 'Reads the widget.')], { server: 's' });
  const first = (query) => search(catalog, query, { client: 'qwen' }).matches[0]?.tool_name;
  expect([first('+note cancel'), first('the widget?'), first('+widget')]).toEqual([
    'mcp__s__note_delete',
    'mcp__s__note_read',
    undefined,
  ]);
});

test("OpenAI's hosted search makes no request of its own, and loads a server whole", () => {
  const script = { turns: [{ promptTokens: 5, replyTokens: 1, calls: [{ tool: 'memory/read_graph' }] }] };
  const options = { client: 'api', model: 'gpt-6.1-sol' };
  const { requests } = simulate(loadCatalog(['memory']), { ...options, policy: 'lazy', script });
  expect(requests.map(({ kind, components }) => [kind, components.loaded])).toEqual([
    ['call', 0],
    ['reply', count(loadCatalog(['memory']), options).totalTokens],
  ]);
});

test.each(['opencode', 'gemini'])('%s is never told to defer, and loses a server to one typeless schema', (client) => {
  expect(compare(loadCatalog(['github']), { client, trials: 3 }).policies.map(({ policy }) => policy)).toEqual([
    'eager',
    'gateway',
  ]);
  const { findings } = lint(serverOf([tool('good'), { ...tool('bad'), inputSchema: {} }]), { client });
  expect(findings.filter(({ rule }) => rule === 'tool-dropped')).toHaveLength(2);
});

test("OpenAI's form of tools is for its own models alone", () => {
  const tokensOn = (model) =>
    count(loadCatalog(['github']), { client: 'opencode', model, tokenizer: 'claude' }).totalTokens;
  expect(tokensOn('gemini-3.8-flash')).toBeGreaterThan(1.2 * tokensOn('gpt-5.5'));
});

test("an OpenAI request's system message is its system prompt, and a model with no price is counted as its kin", async () => {
  const tools = [{ type: 'function', function: { name: 'ping', parameters: { type: 'object' } } }];
  const body = (model, content) => ({ model, tools, messages: [{ role: 'system', content }] });
  const box = sandbox({
    'a.json': body('gpt-5.5', 'word'),
    'b.json': body('gpt-5.5', `word${' word'.repeat(300)}`),
    'c.json': body('gpt-4o', ''),
  });
  const [short, long, old] = [
    await box.json('compare a.json --trials 1'),
    await box.json('compare b.json --trials 1'),
    await box.json('count c.json'),
  ];
  expect(long.policies[0].firstRequestTokens - short.policies[0].firstRequestTokens).toBe(300);
  expect(old).toMatchObject({
    client: 'api',
    model: expect.stringMatching(/^gpt/),
    unpriced: expect.stringContaining('gpt-4o'),
  });
});

test("a sweep of a config runs its client's policies, and refuses one that is not modelled", async () => {
  const box = sandbox({
    'opencode.json': { mcp: { a: local(MEMORY) } },
    '.cursor/mcp.json': { mcpServers: { a: MEMORY } },
  });
  await box.run('sweep opencode.json --trials 2 --out out');
  expect(box.csv('out/results.csv').map(({ policy }) => policy)).toEqual(['eager', 'gateway']);
  expect((await box.run('sweep .cursor/mcp.json --out other')).code).toBe(2);
});

describe('a setup', () => {
  test.each([
    [
      "Copilot CLI, where the user's file beats a parent's and only the user can turn search off",
      {
        'home/.copilot/mcp-config.json': { mcpServers: { a: { ...TIME, tools: ['convert_time'] }, b: MEMORY } },
        'home/.copilot/settings.json': { model: 'gpt-5.5' },
        '.github/copilot/settings.json': { toolSearch: false, disabledMcpServers: ['b'] },
        '.github/mcp.json': { mcpServers: { untrusted: MEMORY } },
      },
      { model: 'gpt-5.5', servers: ['a'], toolCount: 1, current: { policy: 'over-30' } },
    ],
    [
      'Qwen Code',
      {
        '.qwen/settings.json': {
          mcpServers: { a: TIME, b: MEMORY },
          mcp: { excluded: ['b'] },
          tools: { toolSearch: { enabled: false }, disabled: ['mcp__a__convert_time'] },
        },
      },
      { model: 'qwen3.7-max', servers: ['a'], toolCount: 1, current: { policy: 'eager' } },
    ],
    [
      'OpenCode, whose layers merge by key',
      {
        'home/.config/opencode/opencode.json': {
          model: 'openai/gpt-5.5',
          mcp: { a: local(TIME), b: local(MEMORY), c: local(MEMORY) },
        },
        'opencode.jsonc': {
          mcp: { b: { enabled: false } },
          tools: { 'c_*': false, c_read_graph: true },
          permission: { a_convert_time: 'deny', a_get_current_time: 'ask' },
        },
      },
      { model: 'gpt-5.5', servers: ['a', 'c'], toolCount: 2, current: { policy: 'eager' } },
    ],
    [
      'Gemini CLI',
      {
        '.gemini/settings.json': {
          model: { name: 'gemini-3.8-flash' },
          mcpServers: { a: TIME },
          tools: { exclude: ['mcp_a_convert_time'] },
        },
        'home/.gemini/extensions/x/gemini-extension.json': { mcpServers: { a: MEMORY, b: TIME } },
      },
      { model: 'gemini-3.8-flash', servers: ['a', 'b'], toolCount: 3, current: { policy: 'eager' } },
    ],
  ])('of %s is read by its own rules', async (_, files, expected) => {
    expect(await sandbox(files).json('compare --trials 2')).toMatchObject(expected);
  });

  test('with several clients answers for the first, with a line for each of the others', async () => {
    const box = sandbox({
      '.mcp.json': { mcpServers: { a: TIME } },
      '.gemini/settings.json': { mcpServers: { b: MEMORY } },
    });
    const [both, gemini] = [await box.json('compare --trials 5'), await box.json('compare --trials 5 --from gemini')];
    expect(both).toMatchObject({
      servers: ['a'],
      otherClients: [{ from: 'gemini', usdPerMonth: gemini.policies[0].usdPerMonth }],
    });
  });

  test.each([
    ['a client that is not modelled', { '.cursor/mcp.json': { mcpServers: { a: TIME } } }],
    ['a model with no price', { 'opencode.json': { model: 'moonshot/kimi-k3', mcp: { a: local(TIME) } } }],
  ])('with %s gets tokens, and no dollars or advice', async (_, files) => {
    const box = sandbox(files);
    for (const command of ['compare', 'advise', 'count', 'simulate', 'whatif --add slack']) {
      const { code, stdout } = await box.run(command);
      expect([code, unwrapped(stdout)]).toEqual([0, expect.stringMatching(/^[^$]* tokens[^$]*no dollars[^$]*$/)]);
      expect((await box.run(`${command} --json`)).stdout).not.toMatch(/usd\w*": ?-?\d/i);
    }
  });
});
