import { readFileSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { tool } from '../support/toy.js';

const browser = await launchBrowser();
afterAll(() => browser.close());

/** Opens the explorer. The test fails if the page asks for anything else, or logs an error. */
async function open(box, sources = [], { hash = '', ...options } = {}) {
  await box.run(['explore', ...sources, '--out', 'page.html']);
  const url = pathToFileURL(box.path('page.html')).href;
  const page = await browser.newPage(options);
  const problems = [];
  page.on('request', (request) => request.url().startsWith(url) || problems.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url + hash);
  await page.waitForSelector('tbody tr');
  return page;
}

async function downloaded(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name }).first().click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

async function drawn(page) {
  await page.waitForFunction("!document.querySelector('[aria-busy=true]')");
  return page.innerHTML('#charts');
}

async function expectSameAsCommand(page, box) {
  const args = (await page.textContent('#command')).split(' ').slice(1);
  const { policies } = await box.json([...args, '--csv', 'cli.csv']);
  const shown = await page.$$eval('tbody tr', (rows) => rows.map((row) => [...row.cells].map((c) => c.textContent)));
  expect(shown.map(([policy, , first, usd]) => [policy.replace('*', ''), first, usd])).toEqual(
    policies.map((row) => [
      row.policy,
      row.firstRequestTokens.toLocaleString('en'),
      `$${row.usdPerSession.toFixed(2)}`,
    ]),
  );
  expect(await downloaded(page, 'Download table')).toBe(box.read('cli.csv'));
}

test('the page follows its controls, and gives the numbers of the command that it shows', async () => {
  const box = sandbox();
  const page = await open(box);
  await expectSameAsCommand(page, box);
  const chart = await drawn(page);

  await page.getByRole('checkbox', { name: /^notion \d/ }).check();
  await page.getByRole('checkbox', { name: /^slack \d/ }).uncheck();
  for (const [id, value] of Object.entries({ turns: '11', toolsNeeded: '7', threshold: '3.5' }))
    await page.fill(`#${id}`, value);
  for (const [id, value] of Object.entries({ model: 'claude-sonnet-5', cache: '1h' }))
    await page.selectOption(`#${id}`, value);
  for (const search of ['bm25', 'regex']) {
    await page.selectOption('#search', search);
    await expectSameAsCommand(page, box);
  }
  expect(await page.textContent('#command')).toMatch(/notion.*--turns 11.*auto:3\.5/);
  expect(await drawn(page)).not.toBe(chart);
  expect(await downloaded(page, 'Download chart')).toMatch(/^<svg .*claude-sonnet-5/s);
  expect(await downloaded(page, 'Download data')).toMatch(/^policy,.*usd_mean/);
});

test("a user's own server gives the numbers of its full text", async () => {
  const box = sandbox({ 'bookshop.json': readFileSync(BOOKSHOP) });
  await expectSameAsCommand(await open(box, ['bookshop.json', 'github']), box);
});

test('it works by keyboard, and keeps its state in the URL', async () => {
  const page = await open(sandbox());
  await page.focus('#turns');
  await page.keyboard.press('ArrowRight');
  await page.waitForURL(/#.*turns=7/);
  const table = await page.textContent('#table');
  await page.reload();
  await page.waitForSelector('tbody tr');
  expect([await page.inputValue('#turns'), await page.textContent('#table')]).toEqual(['7', table]);
});

test('it fits a phone, in dark mode', async () => {
  const page = await open(sandbox(), [], { viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  const [red] = (await page.evaluate('getComputedStyle(document.body).color')).match(/\d+/);
  expect(Number(red)).toBeGreaterThan(200);
});

test('a name stays text', async () => {
  const server = '</script><img src=x onerror=alert(1)>';
  const page = await open(sandbox({ 's.json': { server, tools: [tool('ping')] } }), ['s.json']);
  expect(await page.textContent('#scenario')).toContain(server);
  expect(await page.locator('img').count()).toBe(0);
});

test("a value beyond a slider's range or between its steps is kept", async () => {
  const page = await open(sandbox(), ['--threshold=3.2', '--turns=60']);
  expect(await page.textContent('#command')).toMatch(/--turns 60.*auto:3\.2/);
});

const FOUR = 'server=github&server=slack&server=sentry&server=grafana';

test('it is at most 3 MB, explains its words, and says where its setting goes', async () => {
  const box = sandbox();
  const page = await open(box, [], { hash: '#current=eager' });
  expect(statSync(box.path('page.html')).size).toBeLessThanOrEqual(3e6);
  expect(await page.textContent('main')).toMatch(
    /Switch from eager to lazy, which.*settings\.json.*eager sends every/s,
  );
});

test('the sliders reach the flip, and stop at the tools that there are', async () => {
  const page = await open(sandbox(), [], { hash: '#model=claude-sonnet-4-6' });
  const flip = Number(/flips at N = ([\d.]+\d)/.exec(await page.textContent('#remarks'))[1]);
  expect([flip > 20, Number(await page.getAttribute('#threshold', 'max')) > flip]).toEqual([true, true]);
  const slack = await open(sandbox(), [], { hash: '#server=slack&toolsNeeded=30' });
  expect([await slack.getAttribute('#toolsNeeded', 'max'), await slack.textContent('#toolsNeeded-value')]).toEqual([
    '8',
    '8',
  ]);
});

test('the CSVs name the servers and the model, and a chart agrees with the table', async () => {
  const page = await open(sandbox(), [], { hash: '#turns=1' });
  const [table, chart] = [await downloaded(page, 'Download table'), await downloaded(page, 'Download data')].map(
    (text) => parse(text, { columns: true }),
  );
  for (const [row] of [table, chart])
    expect(row).toMatchObject({ servers: 'github grafana sentry slack', model: 'claude-opus-5-6' });
  expect(chart.filter(({ turns }) => turns === '1').map((row) => row.usd_mean)).toEqual(
    table.map((row) => row.usd_per_session),
  );
});

test('a link can name a model with its long window', async () => {
  const page = await open(sandbox(), [], { hash: '#model=claude-sonnet-4-6[1m]' });
  expect(await page.inputValue('#model')).toBe('claude-sonnet-4-6[1m]');
  expect(await page.textContent('#scenario')).toContain('claude-sonnet-4-6, 1M window');
});

test.each([
  ['#length=60&turns=1', 'cut short'],
  ['#server=nonesuch', 'nonesuch'],
  ['#turns=6000', 'at most 200 turns'],
])('the link %s gets a notice', async (hash, words) => {
  expect(await (await open(sandbox(), [], { hash })).textContent('#notice')).toContain(words);
});

test('under regex, the order of ticking makes no difference', async () => {
  const tables = [];
  for (const servers of [FOUR, FOUR.split('&').reverse().join('&')])
    tables.push(await (await open(sandbox(), [], { hash: `#search=regex&${servers}` })).textContent('#table'));
  expect(tables[0]).toBe(tables[1]);
});

test('with an embedded catalog and regex, it says why the command differs', async () => {
  const page = await open(sandbox(), [BOOKSHOP], { hash: '#search=regex' });
  expect(await page.textContent('#caveat')).toContain('gives other figures');
});

test.each(['#search=regex', '#client=codex', '#model=claude-sonnet-4-6'])(
  'under %s, a dropped dump is counted, and stays out of the URL',
  async (hash) => {
    const box = sandbox({ 'bookshop.json': readFileSync(BOOKSHOP) });
    const page = await open(box, [], { hash });
    await page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], 'bookshop.json'));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, box.read('bookshop.json'));
    await page.waitForURL(/length=/);
    expect([await page.textContent('#scenario'), page.url()]).toEqual([
      expect.stringContaining('bookshop (5 tools)'),
      expect.not.stringContaining('book'),
    ]);
    await expectSameAsCommand(page, box);
  },
);

test('a pasted config is matched, and other text gets a notice', async () => {
  const page = await open(sandbox());
  const paste = (text) =>
    page.evaluate((pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text', pasted);
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, text);
  await paste(JSON.stringify({ mcpServers: { web: { command: 'npx', args: ['@playwright/mcp'] } } }));
  await paste('{ "cut": ');
  expect(await page.textContent('#answer')).toMatch(/pasted\.json.*web \(25 tools\)/s);
});

test.each([390, 1366])('at %i px, filtering and ticking a server keeps the dollars in view', async (width) => {
  const page = await open(sandbox(), [], { viewport: { width, height: 760 } });
  await page.fill('#filter', 'notion-h');
  await page.getByRole('checkbox').check();
  expect(await page.textContent('#change')).toMatch(/^notion-hosted adds.*eager \+[\d,]+ tokens/);
  const { x, y, height, width: own } = await page.getByRole('columnheader', { name: 'Per month' }).boundingBox();
  expect([y >= 0, y + height < 760, x + own <= width]).toEqual([true, true, true]);
});
