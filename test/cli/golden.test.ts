// Each command's whole output. These guard against change, and prove nothing right: other tests do that.
// After a deliberate change, `npm test -- --update` rewrites them, and the diff shows what a user will notice.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BOOKSHOP, ROOT, sandbox } from '../support/cli.js';
import { transcript } from '../support/transcript.js';

const REQUESTS = [
  { usage: [0, 30_000, 0, 80], calls: ['ToolSearch'], loads: ['mcp__memory__read_graph'] },
  { usage: [0, 200, 30_000, 50], calls: ['mcp__memory__read_graph'] },
  { usage: [0, 300, 30_200, 20] },
];
const FILES = {
  'bookshop.json': readFileSync(BOOKSHOP),
  'past.jsonl': transcript('s', REQUESTS, { listed: ['mcp__memory__read_graph', 'mcp__slack__slack_get_users'] }),
  'mock-mcp.js': readFileSync(`${ROOT}/test/support/mock-mcp.js`),
  'package.json': { type: 'module' },
  'config.json': { mcpServers: { mock: { command: 'node', args: ['mock-mcp.js'] } } },
};
const SWEEP_FILES = ['results', 'growth', 'wide', 'wide-saving', 'break-even'].map((name) => `o/${name}.csv`);

const expectGolden = (line, { code, stdout, stderr }, files = '') =>
  expect(`$ toolsim ${line}\n${stdout}--- stderr\n${stderr}--- exit ${code}\n${files}`).toMatchFileSnapshot(
    `golden/${line.split(' ')[0]}.txt`,
  );

test.each([
  ['compare github slack sentry grafana --search select,bm25,regex --current eager --trials 50 --csv t.csv', 't.csv'],
  ['count bookshop.json notion --top 8'],
  ['search github --search bm25 --query comment_on_an_issue'],
  ['simulate github slack --policy lazy --turns 1 --csv t.csv', 't.csv'],
  ['sweep slack --client api --turns 1,3 --tools-needed 0,8 --policies eager,lazy --trials 20 --out o', ...SWEEP_FILES],
  ['whatif slack sentry --add github --trials 50'],
  ['advise github slack postgres --usage postgres=1,github=0.5 --trials 50'],
  ['lint atlassian-community'],
  ['explore bookshop.json --out page.html'],
  ['capture config.json --out catalog.json --yes'],
  ['replay past.jsonl --save-workload w.yaml', 'w.yaml'],
  ['list'],
])('%s', async (line, ...files) => {
  const { start, read } = sandbox(FILES);
  await expectGolden(line, await start(line).done, files.map((name) => `--- ${name}\n${read(name)}`).join(''));
});

test('listen', async () => {
  const { child, output, done } = sandbox().start('listen --port 0');
  await expect.poll(() => output.stderr).toContain('Listening on');
  const [url] = /http:\S+\d/.exec(output.stderr);
  const tools = [{ name: 'buy', description: 'Buys a book.', input_schema: { type: 'object' } }];
  const body = { model: 'claude-opus-5', system: 'Be brief.', tools, messages: [{ role: 'user', content: 'Hello' }] };
  await fetch(`${url}/v1/messages`, { method: 'POST', body: JSON.stringify(body) });
  await expect.poll(() => output.stdout).toContain('total');
  child.kill('SIGINT');
  const result = await done;
  await expectGolden('listen --port 0', { ...result, stderr: result.stderr.replaceAll(url, 'URL') });
});
