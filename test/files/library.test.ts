import { expect, test } from 'vitest';
import { libraryIndex } from '../../src/catalog/bundled.js';
import { count, loadCatalog } from '../../src/index.js';
import { expectRefusal, sandbox } from '../support/cli.js';

test("the index has each profile's own tools and tokens", () => {
  const { servers } = count(loadCatalog(libraryIndex().map(({ name }) => name)));
  expect(servers).toMatchObject(libraryIndex().map(({ name, tools, tokens }) => ({ name, tools, tokens })));
});

test('no two profiles answer to one package or URL', () => {
  const aliases = libraryIndex().flatMap(({ answersTo }) => answersTo);
  expect(new Set(aliases).size).toBe(aliases.length);
});

test.each([
  ['laravel-boost', { command: 'php', args: ['/srv/app/artisan', 'boost:mcp'] }],
  ['laravel-boost', { command: './vendor/bin/sail artisan boost:mcp' }],
  ['angular', { command: 'npx', args: ['ng', 'mcp'] }],
  ['angular', { command: 'npx', args: ['-y', '@angular/cli@21', 'mcp'] }],
  ['firebase', { command: 'firebase', args: ['experimental:mcp'] }],
  ['pencil', { command: '/Applications/Pencil.app/out/mcp-server-darwin-arm64', args: ['--app', 'desktop'] }],
  ['atlassian', { type: 'sse', url: 'https://mcp.atlassian.com/v1/sse' }],
  ['atlassian', { type: 'http', url: 'https://mcp.atlassian.com/v1/mcp/authv2' }],
  ['cloudflare-api', { type: 'http', url: 'https://mcp.cloudflare.com/mcp' }],
])('a config names %s as %j', async (name, entry) => {
  const { toolCount, notes } = await sandbox({ 'a.json': { mcpServers: { x: entry } } }).json('count a.json');
  expect(toolCount).toBe(libraryIndex().find((own) => own.name === name).tools);
  expect(notes.join()).not.toContain('bound');
});

test('an option that adds tools makes the profile a lower bound', async () => {
  const x = { command: 'npx', args: ['task-master-ai'], env: { TASK_MASTER_TOOLS: 'all' } };
  const { notes } = await sandbox({ 'a.json': { mcpServers: { x } } }).json('count a.json');
  expect(notes.join()).toContain('Counted as a lower bound: x');
});

test('list keeps to a word, with the largest server first', async () => {
  const { catalogs, models } = await sandbox().json('list github');
  expect([catalogs.map(({ name }) => name), models]).toEqual([['github-all', 'github', 'github-legacy'], []]);
});

test('an unknown name gets the near ones', async () => {
  expectRefusal(await sandbox().run('whatif slack --add jira'), 'Did you mean atlassian or atlassian-community?');
});

test('a result says where a profile may be partial, and has a band only where something is estimated', async () => {
  const { notes, assumptions, auto } = await sandbox().json('compare gmail --trials 2');
  expect(notes.join()).toMatch(/gmail: .*27 tools/);
  expect([auto.low, auto.high, assumptions.join()]).toEqual([
    auto.tokens,
    auto.tokens,
    expect.not.stringContaining('estimated'),
  ]);
});
