import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sandbox } from '../support/cli.js';
import { tool } from '../support/toy.js';

const ESCAPES = '\x1b[2J\x9b31m\u202e';
const catalogOf = (server) => ({ server, tools: [tool(`${server}!`, 'Hidden sentence here.')] });

test('escape codes in a name reach no terminal', async () => {
  const { run } = sandbox({ 's.json': catalogOf(`s${ESCAPES}`) });
  const lines = ['count', 'compare', 'simulate', 'lint', 'advise', 'count --json', 'count --without x'];
  for (const line of [...lines.map((start) => `${start} s.json`), 'whatif --add s.json']) {
    const { stdout, stderr } = await run(line);
    expect(stdout + stderr).toContain('\\u001b');
    for (const char of '\x1b\x9b\u202e') expect(stdout + stderr).not.toContain(char);
  }
});

test('a formula stays text in CSV, and a loss stays a number', async () => {
  const { run, csv } = sandbox({ 's.json': catalogOf('=cmd()') });
  await run('simulate s.json --csv ledger.csv');
  await run('compare s.json --csv compare.csv');
  expect(csv('ledger.csv').map((row) => row.tool)).toContain("'=cmd()/=cmd()!");
  expect(csv('compare.csv')[1].saving_usd).toMatch(/^-0\.\d+$/);
});

test('markup stays text in a chart, the page and Markdown', async () => {
  const { run, read } = sandbox({ 's.json': catalogOf('</script><b>@me|') });
  await run('compare s.json --chart c.svg');
  await run('explore s.json --out page.html');
  const { stdout } = await run('whatif --add s.json --markdown');
  expect(read('c.svg')).toContain('&lt;/script&gt;');
  const data = gunzipSync(Buffer.from(/packed-data">([^<]*)/.exec(read('page.html'))[1], 'base64')).toString();
  for (const text of [read('c.svg'), read('page.html'), stdout]) expect(text).not.toContain('<b>');
  expect(stdout).not.toContain('@me');
  expect([data.includes('<b>@me'), data.includes('Hidden sentence')]).toEqual([true, false]);
});

test.each([
  ['q.jsonl', '\ufeff# Mine\r\n{"query":"read graph","expected":["read_graph"]}\r\n\r\n'],
  ['q.csv', 'query,expected\n"read, graph",read_graph\n'],
  ['q.csv', '\ufeffMy queries\r\n\r\nExpected;Query\r\n;\r\nread_graph;read graph\r\n'],
  ['q.tsv', 'query\ttool\nread graph\tmemory/read_graph'],
])('labelled queries load from %s %#', async (name, text) => {
  expect(await sandbox({ [name]: text }).json(`search memory --queries ${name}`)).toMatchObject({
    queries: 1,
    recall: 1,
  });
});
