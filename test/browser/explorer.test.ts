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
  await page.waitForSelector('tbody tr', { state: 'attached' });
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
  expect(shown.map(([policy, , first, usd]) => [policy.replace('*', ''), first, Number(usd.slice(1))])).toEqual(
    policies.map((row) => [
      row.policy,
      row.firstRequestTokens.toLocaleString('en'),
      expect.closeTo(row.usdPerSession, 2),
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

test('it is under 3.5 MB, explains its words, and says where its setting goes', async () => {
  const box = sandbox();
  const page = await open(box, [], { hash: '#current=eager' });
  expect(statSync(box.path('page.html')).size).toBeLessThan(3.5e6);
  expect(await page.textContent('main')).toMatch(
    /Switch from eager to lazy, which.*settings\.json.*eager sends every/s,
  );
});

test('the sliders reach the flip, and stop at the tools that there are', async () => {
  const page = await open(sandbox(), [], { hash: '#model=claude-sonnet-4-6' });
  const flip = Number(/fill ([\d.]+)%/.exec(await page.textContent('#remarks'))[1]);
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
  expect(await page.textContent('body')).toMatch(/web \(25 tools\).*pasted\.json:/s);
});

test.each([390, 1366])('at %i px, filtering and ticking a server keeps the dollars in view', async (width) => {
  const page = await open(sandbox(), [], { viewport: { width, height: 760 } });
  await page.fill('#filter', 'notion-h');
  await page.getByRole('checkbox').check();
  expect(await page.textContent('#change')).toMatch(/^notion-hosted adds.*eager \+[\d,]+ tokens/);
  const { x, y, height, width: own } = await page.getByRole('columnheader', { name: 'Per month' }).boundingBox();
  expect([y >= 0, y + height < 760, x + own <= width]).toEqual([true, true, true]);
});

const WEB = { command: 'npx', args: ['@playwright/mcp'] };
const CONFIG = JSON.stringify({ mcpServers: { web: WEB, ours: { command: 'ours', env: { KEY: 'hunter2' } } } });

/** Picks a file with a button, and waits until the page has changed. */
async function pick(page, name, content, button = 'Add your own config') {
  const before = await page.innerText('body');
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: button }).click(),
  ]);
  await chooser.setFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });
  await expect.poll(() => page.innerText('body')).not.toBe(before);
}

test('files add up, an unknown server is sized by a dump, and each file can be removed', async () => {
  const page = await open(sandbox(), [], { hash: '#current=eager' });
  await pick(page, '.mcp.json', CONFIG);
  expect(await page.textContent('#scenario')).toContain('web (25 tools), and ours of unknown size');
  expect(await page.innerText('#answer')).not.toMatch(/--\w|home\/|need not/);
  await pick(page, 'bookshop.json', readFileSync(BOOKSHOP));
  await pick(page, 'tools.json', JSON.stringify([tool('ping')]), 'Add its dump');
  expect(await page.textContent('#scenario')).toContain('web, bookshop, ours (31 tools)');
  await page.getByRole('button', { name: 'Remove bookshop.json' }).click();
  expect([await page.textContent('#scenario'), await page.inputValue('#current')]).toEqual([
    expect.stringContaining('web, ours (26 tools)'),
    'eager',
  ]);
});

test('files outlast a reload, and a link says at both ends that it lacks them', async () => {
  const page = await open(sandbox());
  await pick(page, '.mcp.json', CONFIG);
  const table = await page.textContent('#table');
  await page.reload();
  await page.waitForSelector('tbody tr');
  expect([await page.textContent('#table'), await page.textContent('#files')]).toEqual([
    table,
    expect.stringContaining('leaves these files out'),
  ]);
  expect(page.url() + (await page.evaluate('JSON.stringify(history.state)'))).not.toContain('hunter2');
  const other = await browser.newPage();
  await other.goto(page.url());
  await expect.poll(() => other.textContent('#notice')).toContain('files that it cannot carry');
  expect([await other.textContent('#verdict'), await other.isVisible('#table')]).toEqual([
    expect.stringContaining('Tick a server'),
    false,
  ]);
  await other.close();
});

test('a file that cannot be used gets a message in view, and can be chosen again once corrected', async () => {
  const page = await open(sandbox(), [], { viewport: { width: 390, height: 700 } });
  for (const [name, content, words] of [
    ['a.png', Buffer.from([0x89, 0x50, 0x4e, 0x47, 0xff]), 'is not text'],
    ['b.json', Buffer.from('{"é": 1}', 'latin1'), 'is not text'],
    ['c.json', '{ "mcpServers": {} }', 'lists no server'],
    ['.mcp.json', JSON.stringify({ mcpServers: { web: WEB, far: { url: 'https://example.com' } } }), 'skips far'],
  ]) {
    await pick(page, name, content);
    const { y, height } = await page.locator('#notice').boundingBox();
    expect([await page.textContent('#notice'), y > 0 && y + height < 700]).toEqual([
      expect.stringContaining(words),
      true,
    ]);
  }
  await pick(page, 'c.json', JSON.stringify({ projects: { '/work/shop': { mcpServers: { local: WEB } } } }));
  expect(await page.textContent('#scenario')).toContain('web, local');
  await page.evaluate(() => {
    const folder = Object.assign(new File([], 'folder'), {
      arrayBuffer: () => Promise.reject(new DOMException('', 'NotFoundError')),
    });
    dispatchEvent(Object.assign(new Event('drop'), { dataTransfer: { files: [folder] } }));
  });
  await expect.poll(() => page.textContent('#notice')).toContain('is a folder');
});

test('the filter knows what list knows, and never keeps a pasted config', async () => {
  const page = await open(sandbox());
  await page.fill('#filter', 'jira');
  expect(await page.getByRole('checkbox', { name: /^atlassian-community/ }).isVisible()).toBe(true);
  const isKept = await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text', text);
    return document
      .getElementById('filter')
      .dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, CONFIG);
  expect([isKept, await page.textContent('#scenario')]).toEqual([false, expect.stringContaining('web')]);
});

test('one choice leaves the others alone, and the plain address brings the example back', async () => {
  const page = await open(sandbox());
  const example = await page.textContent('#table');
  await page.evaluate("location.hash = 'cache=1h&turns=9&sessionsPerMonth=40'");
  await expect.poll(() => page.inputValue('#turns')).toBe('9');
  await page.selectOption('#model', 'claude-sonnet-5');
  await page.selectOption('#preset', 'chat');
  expect(await Promise.all(['#cache', '#turns', '#sessionsPerMonth'].map((id) => page.inputValue(id)))).toEqual([
    '1h',
    '9',
    '40',
  ]);
  await page.goBack();
  await expect.poll(() => page.textContent('#table')).toBe(example);
});

test('the first stop of the Tab key invites a config, the slider marks the flip, and a phone shows the focus', async () => {
  const page = await open(sandbox(), [], { viewport: { width: 390, height: 700 } });
  await page.keyboard.press('Tab');
  expect(await page.evaluate('document.activeElement.id')).toBe('open');
  expect(await page.textContent('#remarks')).toContain(`fill ${/[\d.]+/.exec(await page.textContent('#flip'))}%`);
  await page.focus('#filter');
  await page.evaluate('scrollBy(0, 400)');
  for (let stops = 0; stops < 9; stops++) {
    await page.keyboard.press('Shift+Tab');
    const [table, control] = [await page.locator('#figures').boundingBox(), await page.locator(':focus').boundingBox()];
    expect(control.y).toBeGreaterThanOrEqual(table.y + table.height);
  }
});

test.each(['copilot', 'qwen', 'opencode', 'gemini'])('it offers %s', async (client) => {
  const box = sandbox();
  const page = await open(box);
  await page.selectOption('#client', client);
  await expectSameAsCommand(page, box);
});

test('under a search that misses, the table, its CSV and the chart give one cost', async () => {
  const page = await open(sandbox(), ['--noise=0.9', '--attempts=1'], { hash: '#search=regex&turns=1' });
  const lazyIn = async (name) =>
    parse(await downloaded(page, name), { columns: true }).find(
      ({ policy, turns = '1' }) => policy === 'lazy' && turns === '1',
    );
  const [row, point] = [await lazyIn('Download table'), await lazyIn('Download data')];
  const shown = await page.locator('tbody tr:last-child td').nth(2).textContent();
  expect(Number(row.failed_mean)).toBeGreaterThan(0.2);
  expect([point.usd_mean, Number(shown.slice(1))]).toEqual([
    row.usd_per_session,
    expect.closeTo(Number(row.usd_per_session), 2),
  ]);
  expect(await drawn(page)).toContain(`($${Number(row.usd_per_session).toFixed(2)})`);
});
