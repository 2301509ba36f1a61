import { symlinkSync } from 'node:fs';
import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { normalized } from '../../src/base/values.js';
import { findSetup } from '../../src/clients/setups.js';
import { InputError, simulate } from '../../src/index.js';
import { CLI, expectRefusal, sandbox } from '../support/cli.js';
import { turn } from '../support/toy.js';
import { transcript } from '../support/transcript.js';
import { catalogOfSetup, checkAllSetups, hostWith } from '../validate/setups.js';

const TIME = { command: 'uvx', args: ['mcp-server-time'] };
const CODEX_TIME = '[mcp_servers.time]\ncommand = "uvx"\nargs = ["mcp-server-time"]\n';
const QUICK = '--trials 2';

test('every recorded setup gets its model, servers, policy, price and opening', () => {
  for (const { name, predicted, recorded, error } of checkAllSetups()) {
    expect.soft({ name, ...predicted }).toEqual({ name, ...recorded });
    expect.soft(error, name).toBeLessThan(1);
  }
});

test("a worktree takes the main checkout's local settings", () => {
  const files = {
    'project/.claude/settings.local.json': { env: { ENABLE_TOOL_SEARCH: 'false' } },
    'tree/.git': 'gitdir: $HOME/project/.git/worktrees/tree\n',
    'tree/.mcp.json': { mcpServers: { time: TIME } },
  };
  expect(catalogOfSetup({ files, cwd: 'tree' }).setup.policy).toBe('eager');
});

test('Codex ignores a project that is not trusted, and says so', () => {
  const catalog = catalogOfSetup({ files: { 'project/.codex/config.toml': `model = "gpt-6-luna"\n${CODEX_TIME}` } });
  expect([catalog.setup.client, catalog.setup.model, catalog.servers]).toEqual(['codex', undefined, []]);
  expect(catalog.warnings.join()).toContain('trust');
});

test("one client's keys mean nothing in another's config", () => {
  const toolsIn = (files) =>
    catalogOfSetup({ files }).servers.map(({ tools, alwaysLoad }) => [tools.length, alwaysLoad]);
  const foreign = { ...TIME, includeTools: ['convert_time'], disabled_tools: ['convert_time'], tools: [] };
  expect(toolsIn({ 'project/.mcp.json': { mcpServers: { time: foreign } } })).toEqual([[2, undefined]]);
  expect(toolsIn({ '.codex/config.toml': `${CODEX_TIME}alwaysLoad = true\nexcludeTools = ["convert_time"]` })).toEqual([
    [2, undefined],
  ]);
  expect(toolsIn({ '.codex/config.toml': CODEX_TIME.replace('mcp_servers', 'mcpServers') })).toEqual([]);
});

test('fast mode and a regional endpoint pay their prices', () => {
  const usdWith = (settings) =>
    simulate(catalogOfSetup({ files: { '.claude/settings.json': settings } }), { script: { turns: [turn()] } }).totals
      .usd;
  const standard = usdWith({ model: 'claude-opus-5-5' });
  expect(usdWith({ fastMode: true }) / standard).toBeCloseTo(2, 9);
  expect(usdWith({ model: 'eu.anthropic.claude-opus-5-5' }) / standard).toBeCloseTo(1.1, 9);
});

test.each([
  ['CLAUDE.md', { 'CLAUDE.md': Uint8Array.of(0x63, 0x61, 0x66, 0xe9) }],
  ['app.sqlite', { 'CLAUDE.md': 'See @app.sqlite', 'app.sqlite': Uint8Array.of(0xff, 0xc0, 0) }],
  ['._a.md', { '.claude/commands/._a.md': Uint8Array.of(0, 5, 0x16, 0xff) }],
  ['plugin.json', { 'home/.claude/skills/a/.claude-plugin/plugin.json': '{ broken' }],
  ['mcp.json', { 'home/.claude/mcp.json': '{ broken' }],
  ['settings.json', { '.claude/settings.json': '[]' }],
  ['.cursor/mcp.json', { '.mcp.json': { mcpServers: {} }, '.cursor/mcp.json': '{ broken' }],
])('%s is named under "Not seen", and the answer comes', async (name, files) => {
  const { code, setup } = await sandbox({ '.mcp.json': { mcpServers: { time: TIME } }, ...files }).json(
    `compare ${QUICK}`,
  );
  expect([code, setup.unseen.join()]).toEqual([0, expect.stringContaining(name)]);
});

test('a folder that cannot be read is named', () => {
  const host = hostWith({ files: { 'project/.mcp.json': { mcpServers: { time: TIME } } } });
  const readText = (path) => {
    if (path.includes('project/.claude/')) throw new InputError(path, 'permission denied', '');
    return host.readText(path);
  };
  expect(findSetup({ ...host, readText }).setup.unseen[0]).toMatch(/\.claude\/settings\.json.*permission denied/);
});

test('links to a folder itself count each file once', async () => {
  const box = sandbox({ '.mcp.json': { mcpServers: { time: TIME } }, '.claude/commands/a.md': 'Does a thing.' });
  for (const index of range(8)) symlinkSync('.', box.path(`.claude/commands/link${index}`));
  expect((await box.json(`compare ${QUICK}`)).setup.read).toContain('1 skill');
});

test('odd values are read', async () => {
  const agent = '---\nname: a\ndescription: b\ntools: {toString: 1}\n---\n';
  const { setup } = await sandbox({ '.mcp.json': { mcpServers: { time: TIME } }, '.claude/agents/a.md': agent }).json(
    `compare ${QUICK}`,
  );
  expect(setup.read).toContain('1 subagent');
  expect(
    catalogOfSetup({ files: { '.codex/config.toml': `seed = 9223372036854775807\n${CODEX_TIME}` } }).servers,
  ).toHaveLength(1);
});

test.each(['*', '|', '!x!', '>', '@', '%'])('an error in YAML that starts with %s quotes nothing', async (sign) => {
  const result = await sandbox({ 'w.yaml': `turns: 1\nkey: ${sign}hunter22\n` }).run('compare time --workload w.yaml');
  expectRefusal(result, 'w.yaml:2');
  expect(result.stderr).not.toContain('hunter22');
});

test('a long run of combining marks is normalised in parts, and a short one whole', () => {
  expect(normalized('e\u0301', 'NFC')).toBe('é');
  expect(normalized('\u0301\u0316'.repeat(64), 'NFC')).toBe(('\u0316'.repeat(32) + '\u0301'.repeat(32)).repeat(2));
});

describe('an output', () => {
  test.each([
    ['replay log.jsonl --save-workload', 'study.yaml', 'version: 1\nwarmPrefix: true\n'],
    ['count time --save-profile', '.env', 'KEY=1'],
    ['count time --save-profile', 'catalog.json', '{"format": "toolsim-catalog"}'],
    ['explore --out', 'index.html', '<p>Mine</p>'],
    [`compare time ${QUICK} --csv`, 'data.csv', 'a,b\n'],
    [`compare time ${QUICK} --chart`, 'logo.png', 'PNG'],
    ['search time --export-queries', 'labels.jsonl', '{"query": "a", "expected": ["b"]}'],
  ])('of %s replaces %s only with --force, and then its own file freely', async (command, file, text) => {
    const box = sandbox({ [file]: text, 'log.jsonl': transcript('a', [{ usage: [1, 2, 3, 4] }]) });
    expectRefusal(await box.run(`${command} ${file}`), file, '--force');
    expect(box.read(file)).toBe(text);
    expect((await box.run(`${command} ${file} --force`)).code).toBe(0);
    expect((await box.run(`${command} ${file}`)).code).toBe(0);
  });

  test('that is cut short is an error', async () => {
    // With the signal ignored, a limit on the size of files gives a short write, as a full disk does.
    const command = ['sh', '-c', `trap '' XFSZ; ulimit -f 1; exec "$0" "$@" > out.json`, process.execPath, CLI];
    expect((await sandbox().run('count github --json', { command })).code).toBe(2);
  });
});
