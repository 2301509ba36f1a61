import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { tool } from '../support/toy.js';

const browser = await launchBrowser();
afterAll(() => browser.close());

/** Opens the explorer. The test fails if the page asks for anything else, or logs an error. */
async function open(box, sources = [], options = {}) {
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
  await page.goto(url);
  return page;
}

async function downloaded(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name }).first().click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

async function expectSameAsCommand(page, box) {
  const args = (await page.textContent('#command')).split(' ').slice(1);
  const { policies } = await box.json([...args, '--csv', 'cli.csv']);
  const shown = await page.$$eval('tbody tr', (rows) => rows.map((row) => [...row.cells].map((c) => c.textContent)));
  expect(shown.map(([policy, , first, , , usd]) => [policy, first, usd])).toEqual(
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
  const chart = await page.innerHTML('#charts');

  await page.getByRole('checkbox', { name: 'notion' }).check();
  await page.getByRole('checkbox', { name: 'slack' }).uncheck();
  for (const [id, value] of Object.entries({ turns: '11', toolsNeeded: '7', threshold: '3.5' }))
    await page.fill(`#${id}`, value);
  for (const [id, value] of Object.entries({ model: 'claude-sonnet-5', cache: '1h' }))
    await page.selectOption(`#${id}`, value);
  for (const search of ['bm25', 'regex']) {
    await page.selectOption('#search', search);
    await expectSameAsCommand(page, box);
  }
  expect(await page.textContent('#command')).toMatch(/notion.*--turns 11.*auto:3\.5/);
  expect(await page.innerHTML('#charts')).not.toBe(chart);
  expect(await downloaded(page, 'Download chart')).toMatch(/^<svg .*claude-sonnet-5/);
  expect(await downloaded(page, 'Download data')).toMatch(/^policy,.*usd_mean/);
});

test("a user's own server gives the numbers of its full text", async () => {
  const box = sandbox({ 'bookshop.json': readFileSync(BOOKSHOP) });
  await expectSameAsCommand(await open(box, ['bookshop.json', 'github']), box);
});

test('it works by keyboard, and keeps its state in the URL', async () => {
  const page = await open(sandbox());
  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  await page.waitForURL(/#.*turns=7/);
  const table = await page.textContent('#table');
  await page.reload();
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
