import { expect, test } from 'vitest';
import { readClient } from '../../src/clients/setups.js';
import { sandbox, unwrapped } from '../support/cli.js';
import { hostWith } from '../validate/setups.js';

const docker = (...flags) => ({ command: 'docker', args: ['run', '-i', ...flags, 'ghcr.io/github/github-mcp-server'] });

test.each([
  [{ command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory@latest'] }, 9],
  [{ command: 'cmd', args: ['/c', 'npx', '-y', '@playwright/mcp'] }, 25],
  [{ command: 'C:\\Program Files\\nodejs\\npx.cmd', args: ['@playwright/mcp'] }, 25],
  [docker('-e', 'TOKEN'), 44],
  [docker('-e', 'GITHUB_TOOLSETS=all'), 86],
  [{ type: 'http', url: 'https://api.githubcopilot.com/mcp/' }, 44],
])('offline, %j matches a bundled profile', async (entry, toolCount) => {
  const result = await sandbox({ '.mcp.json': { mcpServers: { mine: entry } } }).json('compare .mcp.json --trials 2');
  expect(result).toMatchObject({ code: 0, servers: ['mine'], toolCount });
  expect(result.notes.join()).toMatch(/mine as \S+ \S*\d/);
});

test.each([
  { command: 'touch', args: ['started'] },
  { command: 'npx', args: ['someone-elses-memory'] },
])('offline, %j is not guessed at or started', async (entry) => {
  const { run, read } = sandbox({ '.mcp.json': { mcpServers: { ours: entry } } });
  const { code, stdout } = await run('compare .mcp.json --trials 2');
  expect([code, unwrapped(stdout)]).toEqual([0, expect.stringMatching(/The size of ours is unknown.*toolsim capture/)]);
  expect(() => read('started')).toThrow('ENOENT');
});

const PLAYWRIGHT = { command: 'npx', args: ['@playwright/mcp@latest'] };
test.each([
  ['OpenCode', { mcp: { pw: { type: 'local', command: ['npx', '@playwright/mcp@latest'] } } }],
  ['Zed', { theme: 'One', context_servers: { pw: { source: 'custom', ...PLAYWRIGHT } } }],
  ['an older Zed', { context_servers: { pw: { command: { path: 'npx', args: PLAYWRIGHT.args } } } }],
  ['Copilot', { mcpServers: { pw: { type: 'local', ...PLAYWRIGHT, tools: ['*'] } } }],
  ['no wrapper', { pw: PLAYWRIGHT }],
  ['a list', { servers: [{ name: 'pw', ...PLAYWRIGHT }] }],
  ['one string', { mcpServers: { pw: { command: 'DEBUG=1 npx -y "@playwright/mcp@latest"' } } }],
])('a config in the shape of %s is read', async (_, config) => {
  const { code, servers } = await sandbox({ 'c.json': config }).json('count c.json');
  expect({ code, servers }).toMatchObject({ code: 0, servers: [{ name: 'pw', tools: 25 }] });
});

test('servers listed where the client ignores them get a warning', async () => {
  const servers = { one: { url: 'https://api.githubcopilot.com/mcp' } };
  const { run } = sandbox({ '.mcp.json': { servers }, '.claude/settings.json': { mcpServers: servers } });
  expect((await run('count .mcp.json')).stderr).toContain('ignores the servers in .mcp.json');
  expect((await run('capture --out x.json')).stderr).toMatch(/ignores the servers in .*settings\.json/);
});

const PROXY = { ANTHROPIC_BASE_URL: 'http://proxy.invalid' };
const ON = { ENABLE_TOOL_SEARCH: 'true' };

test.each([
  [{}, '358', 'lazy', 'unset'],
  [{ ENABLE_TOOL_SEARCH: 'auto' }, '358', 'auto:10', 'auto'],
  [{ ENABLE_TOOL_SEARCH: 'false' }, '358', 'eager', 'false'],
  [PROXY, '285', 'eager', 'proxy'],
  [PROXY, '358', 'lazy', 'proxy'],
  [{ ...PROXY, ...ON }, '285', 'lazy', 'true'],
  [{ ...ON, CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }, '358', 'eager', 'BETAS'],
  [{ ...ON, ANTHROPIC_MODEL: 'claude-3-7-sonnet-20250219' }, '358', 'eager', 'too old'],
  [{ ...ON, ANTHROPIC_MODEL: 'claude-haiku-4-5' }, '358', 'lazy', 'true'],
  [{ ...ON, CLAUDE_CODE_USE_FOUNDRY: '1' }, '358', 'eager', 'Foundry'],
])('%j gives 2.1.%s the policy %s', (variables, version, policy, reason) => {
  expect(readClient(hostWith({ env: variables }), 'claude-code', `claude-code-2.1.${version}`).setup).toMatchObject({
    policy,
    reason: expect.stringContaining(reason),
  });
});

test('compare marks the policy that the settings force, and prices the difference', async () => {
  const { json } = sandbox({
    '.mcp.json': { mcpServers: { github: docker() } },
    '.claude/settings.local.json': { permissions: { deny: ['ToolSearch'] } },
  });
  const { policies, verdict, current } = await json('compare .mcp.json --trials 50');
  expect([current.forced, policies[0].isCurrent]).toEqual([true, true]);
  expect(verdict.overCurrent.amount.mean).toBeCloseTo(policies[0].usdPerSession - policies[3].usdPerSession);
});

test('the model in the settings is the default, and a flag overrides it', async () => {
  const { json } = sandbox({ '.mcp.json': { mcpServers: {} }, '.claude/settings.json': { model: 'claude-haiku-4-5' } });
  const models = [await json('compare .mcp.json slack --trials 1'), await json('count .mcp.json slack --model opus-5')];
  expect(models.map(({ model }) => model)).toEqual(['claude-haiku-4-5', 'claude-opus-5']);
});

test("a project's Gemini settings can exclude a server of the user's", async () => {
  const { run } = sandbox({
    'home/.gemini/settings.json': { mcpServers: { g1: { command: 'one' }, g2: { command: 'two' } } },
    '.gemini/settings.json': { mcp: { excluded: ['g1'] } },
  });
  expect((await run('capture --out o.json')).stderr.match(/g\d:/g)).toEqual(['g2:']);
});
