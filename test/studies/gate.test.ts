import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/catalog/config.js';
import { launchHashOf } from '../../src/catalog/remembered.js';
import { CLI, ROOT, sandbox, unwrapped } from '../support/cli.js';

const npx = (name, rest) => ({ command: 'npx', args: ['-y', name], ...rest });
const notion = npx('@notionhq/notion-mcp-server');
const ours = (rest, mode = 'plain') => ({
  command: process.execPath,
  args: [`${ROOT}/test/support/mock-mcp.js`, mode],
  ...rest,
});
const EAGER = { env: { ENABLE_TOOL_SEARCH: 'false' } };
const servers = (mcpServers) => ({ '.mcp.json': { mcpServers } });
/** A project whose base lies inside it, as a second checkout in CI does. */
const change = (before, after) =>
  sandbox({
    'base/README.md': '',
    ...Object.fromEntries(Object.entries(before).map(([path, text]) => [`base/${path}`, text])),
    ...after,
  });
const GATE = 'whatif --base base --trials 5';
const opening = async (files) =>
  (await sandbox(files).json('compare --trials 1')).policies.find(({ isCurrent }) => isCurrent).firstRequestTokens;

describe('whatif --base', () => {
  test('prices each side as it is priced alone, and its steps add up', async () => {
    const before = servers({ notion });
    const after = {
      ...servers({ notion, browser: npx('@playwright/mcp') }),
      '.claude/settings.json': { ...EAGER, model: 'claude-sonnet-5' },
      'CLAUDE.md': 'Be brief. '.repeat(500),
    };
    const { inForce, changes } = await change(before, after).json(GATE);
    expect(inForce.before.firstRequestTokens).toBe(await opening(before));
    // A memory file is sent with its path, which differs between the folders.
    expect(inForce.after.firstRequestTokens).toBeCloseTo(await opening(after), -1);
    expect(changes.map(({ what }) => what.split(' ')[0])).toEqual(['add', 'model', 'policy', 'memory']);
    expect(changes.reduce((total, { tokens }) => total + tokens, 0)).toBe(inForce.addedTokens.high);
  });

  test('takes a side with no config for a setup with no servers, and sees no change where there is none', async () => {
    expect(await change({}, servers({ notion })).json(GATE)).toMatchObject({
      added: ['notion'],
      before: { servers: [] },
    });
    expect(await change(servers({ notion }), {}).json(GATE)).toMatchObject({ removed: ['notion'], servers: [] });
    const same = servers({ notion, ours: ours() });
    expect(await change(same, same).json(`${GATE} --budget-tokens 0 --budget-usd 0`)).toMatchObject({
      changes: [],
      overBudget: [],
    });
  });

  test('judges every client of the repository', async () => {
    const codex = {
      '.codex/config.toml': '[mcp_servers.notion]\ncommand = "npx"\nargs = ["@notionhq/notion-mcp-server"]',
    };
    const { code, stdout } = await change(servers({ notion }), { ...servers({ notion }), ...codex }).run(
      `${GATE} --budget-tokens 1`,
    );
    expect([code, stdout]).toEqual([1, expect.stringContaining('codex')]);
  });
});

test.each([
  ['whatif slack --add context7 --budget-tokens 500', 0],
  ['whatif slack --add context7 --budget-tokens 500 --policies eager,lazy', 1],
  ['whatif --remove ours --budget-tokens 0 --budget-usd 0', 0],
  ['whatif slack --add .mcp.json --as ours=40 --budget-tokens 2000', 0],
  ['whatif slack --add .mcp.json --as ours=40 --budget-tokens 100', 1],
  ['whatif --add githb', 2],
  ['compare', 0],
])('%s exits %i', async (line, code) => {
  expect((await sandbox(servers({ ours: ours() })).run(`${line} --trials 3`)).code).toBe(code);
});

test.each([
  ['@playwright/mcp@latest', { added: ['playwright'], unknownChange: [] }],
  ['ghcr.io/github/github-mcp-server', { added: ['github'], unknownChange: [] }],
  ['https://mcp.linear.app/mcp', { added: ['linear'], unknownChange: [] }],
  ['@acme/billing-mcp', { unknownChange: ['billing-mcp'] }],
])('--add takes %s', async (reference, expected) => {
  expect(await sandbox().json(['whatif', 'slack', '--add', reference, '--trials', '2'])).toMatchObject(expected);
});

test('--add never prints a secret, and counts two unknown servers as two', async () => {
  const added = [
    'postgres://u:sekrit@db/x',
    'npx --token sekrit foo-mcp',
    'https://u:sekrit@mcp.acme.test/a',
    'https://mcp.acme.test/b',
  ];
  const result = await sandbox().json([
    'whatif',
    'slack',
    '--trials',
    '2',
    ...added.flatMap((item) => ['--add', item]),
  ]);
  expect([result.added.length, JSON.stringify(result).includes('sekrit')]).toEqual([4, false]);
});

test('a side whose model has no price leaves the change without dollars', async () => {
  const on = (model) => ({ 'opencode.json': { model } });
  const { changes } = await change(on('ollama/llama3'), on('anthropic/claude-haiku-4-5')).json(GATE);
  expect(changes).toMatchObject([{ what: 'model llama3 → claude-haiku-4-5', usdPerMonth: null }]);
});

test.each([
  [['--no-auth', '--read-only'], ['--no-auth', '--all'], false],
  [['--auth', '--read-only'], ['--auth', '--all'], false],
  [['-p', 'hunter2'], ['-p', 'hunter3'], true],
  [['postgres://me:hunter2@db'], ['postgres://you:hunter3@db'], true],
])('the arguments %j and %j launch the same server: %s', (first, second, isSame) => {
  const [a, b] = [first, second].map((args) =>
    launchHashOf(parseConfig({ s: { command: 'srv', args } }, { file: '/p/.mcp.json' })[0], { home: '/h' }),
  );
  expect(a === b).toBe(isSame);
});

describe('a remembered profile', () => {
  test("is kept for each of two clients' servers of one name", async () => {
    const { command, args } = ours({}, 'paged');
    const box = sandbox({
      ...servers({ ours: ours() }),
      'opencode.json': { mcp: { ours: { type: 'local', command: [command, ...args] } } },
    });
    for (const line of ['capture --yes', 'capture --yes --from opencode']) {
      await box.run(line);
      for (const from of ['claude-code', 'opencode'])
        expect((await box.json(`count --from ${from}`)).unknownServers).toEqual([]);
    }
  });

  const STORE = '.toolsim/servers.json';

  test('is the remedy for a gate that a range fails', async () => {
    const box = change({}, servers({ ours: ours() }));
    const failed = await box.run(`${GATE} --budget-tokens 200`);
    expect([failed.code, unwrapped(failed.stdout)]).toEqual([
      1,
      expect.stringContaining('run toolsim capture and commit'),
    ]);
    await box.run('capture --yes');
    expect((await box.run(`${GATE} --budget-tokens 200`)).code).toBe(0);
  });

  test("has the same bytes anywhere, and no secret, path or server of the user's", async () => {
    const captured = async (secret) => {
      const box = sandbox({
        ...servers({ ours: ours({ env: { API_KEY: secret }, args: [...ours().args, '--token', secret] }) }),
        'home/.claude.json': { mcpServers: { mine: ours() } },
      });
      await box.run('capture --yes');
      const first = box.read(STORE);
      await box.run('capture --yes');
      expect([box.read(STORE), box.read(`home/${STORE}`)]).toEqual([first, expect.stringContaining('"mine"')]);
      expect(first).not.toMatch(new RegExp(`${secret}|mine|${box.folder}|${ROOT}|capturedAt`));
      expect((await box.json('count')).unknownServers).toEqual([]);
      return first;
    };
    expect(await captured('hunter2hunter2')).toBe(await captured('swordfish99x'));
  });

  test('takes pins from the config, and is not used once the command changes', async () => {
    const box = change(servers({ ours: ours() }), servers({ ours: ours() }));
    await box.run('capture --yes');
    expect((await box.json(GATE)).changes).toEqual([]);
    box.write('.mcp.json', { mcpServers: { ours: ours({ alwaysLoad: true }) } });
    expect((await box.json(GATE)).inForce.addedTokens.low).toBeGreaterThan(50);
    box.write('.mcp.json', { mcpServers: { ours: ours({}, 'paged') } });
    expect((await box.json('count')).unknownServers).toMatchObject([
      { reason: expect.stringContaining('has changed') },
    ]);
    expect(existsSync(box.path(`home/${STORE}`))).toBe(false);
  });
});

test("the manual's workflow fails a pull request that only turns tool search off, and says why", async () => {
  const box = sandbox({
    ...servers({ notion }),
    'home/toolsim': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`,
    '.gitignore': 'home',
  });
  chmodSync(box.path('home/toolsim'), 0o755);
  const temporary = sandbox();
  const env = {
    PATH: `${box.path('home')}:${process.env.PATH}`,
    HOME: box.path('home'),
    RUNNER_TEMP: temporary.folder,
    GITHUB_STEP_SUMMARY: temporary.path('summary'),
  };
  const shell = (line) => execFileSync('sh', ['-ec', line], { cwd: box.folder, env, stdio: 'pipe' });
  const commit = 'git add -A; git -c user.name=test -c user.email=test@example.com commit -qm change';
  shell(`git init -q; ${commit}`);
  box.write('.claude/settings.json', EAGER);
  shell(commit);
  const [, workflow] = /```yaml\n(on: pull_request.*?)```/s.exec(readFileSync(`${ROOT}/docs/commands.md`, 'utf8'));
  const lines = parse(workflow).jobs['tool-cost'].steps.flatMap(({ run }) =>
    run && !run.startsWith('npm') ? run : [],
  );
  expect(() => shell(lines.join('\n'))).toThrow(expect.objectContaining({ status: 1 }));
  expect(temporary.read('summary')).toMatch(/from lazy to eager, because .*ENABLE\\_TOOL\\_SEARCH.*Over budget/s);
});
