import { expect, test } from 'vitest';
import { sandbox } from '../support/cli.js';

const npx = (name) => ({ command: 'npx', args: [name] });
const SERVERS = { notion: npx('@notionhq/notion-mcp-server'), playwright: npx('@playwright/mcp') };
const CLAUDE = { '.mcp.json': { mcpServers: SERVERS }, 'CLAUDE.md': 'Be brief.' };
const linesOf = ({ stdout }) => stdout.trimEnd().split('\n');

test.each([
  ['nothing set', CLAUDE, ''],
  ['a change to make', { ...CLAUDE, '.claude/settings.json': { env: { ENABLE_TOOL_SEARCH: 'auto:7' } } }, ''],
  [
    'a subscriber with an unknown server, a change to make and a second client',
    {
      '.mcp.json': { mcpServers: { ...SERVERS, ours: { command: 'ours' } } },
      '.claude/settings.json': { env: { ENABLE_TOOL_SEARCH: 'false' } },
      '.gemini/settings.json': { mcpServers: SERVERS },
    },
    '--subscription',
  ],
  ['Codex', { 'home/.codex/config.toml': '[mcp_servers.web]\ncommand = "npx"\nargs = ["@playwright/mcp"]' }, ''],
  ['Gemini CLI', { '.gemini/settings.json': { mcpServers: SERVERS } }, ''],
])('the answers for %s fit 24 lines of 80 columns', async (_, files, flags) => {
  const box = sandbox(files);
  for (const command of ['compare', 'whatif --add slack']) {
    const lines = linesOf(await box.run(`${command} --trials 20 ${flags}`.trim()));
    expect(lines.length, lines.join('\n')).toBeLessThanOrEqual(24);
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80);
  }
});

test.each('compare count search simulate sweep whatif advise lint explore capture listen replay list'.split(' '))(
  'the help of %s fits 45 lines',
  async (command) => expect(linesOf(await sandbox().run(`${command} --help`)).length).toBeLessThanOrEqual(45),
);

test('one further page has the other flags', async () => {
  expect((await sandbox().run('help settings')).stdout).toMatch(/--tokenizer.*--rankings.*--warm-share.*--trials/s);
});

test.each(['', '--client api', '--sessions-per-month 7'])(
  "a session's cost times the sessions gives the month: %s",
  async (flags) => {
    const box = sandbox();
    const line = `compare slack --trials 9 ${flags}`.trim();
    const [{ sessionsPerMonth }, { stdout }] = [await box.json(line), await box.run(line)];
    const [session, month] = /^eager.*?\$([\d.]+) +\$([\d,.]+)/m
      .exec(stdout)
      .slice(1)
      .map((text) => Number(text.replaceAll(',', '')));
    expect(Math.abs(session * sessionsPerMonth - month)).toBeLessThanOrEqual(month < 100 ? 0.01 : 1);
  },
);
