import { existsSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launch } from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../support/browser.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';

test('in Firefox, the state is kept in the URL, a file is counted, and downloads work', async () => {
  const box = sandbox();
  await box.run('explore --out page.html');
  const browser = await launch({
    browser: 'firefox',
    executablePath: findProgram('FIREFOX', 'firefox-esr', 'firefox'),
    env: { HOME: box.folder },
    extraPrefsFirefox: { 'browser.download.folderList': 2, 'browser.download.dir': box.folder },
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const textOf = async (selector) => (await page.waitForSelector(selector)).evaluate((element) => element.textContent);
  await page.goto(pathToFileURL(box.path('page.html')).href);
  await textOf('tbody tr');
  await page.select('#model', 'gpt-5.5');
  await page.waitForFunction("location.hash.includes('model=gpt-5.5')");
  const table = await textOf('tbody');
  await page.reload();
  expect(await textOf('tbody')).toBe(table);

  await (await page.$('#file')).uploadFile(BOOKSHOP);
  await expect.poll(() => textOf('#scenario')).toContain('bookshop');
  await page.$eval('#download-table', (button) => button.click());
  await expect
    .poll(() => existsSync(box.path('comparison.csv')) && statSync(box.path('comparison.csv')).size > 0)
    .toBe(true);
  await box.run(['compare', BOOKSHOP, '--model', 'gpt-5.5', '--csv', 'cli.csv']);
  expect(box.read('comparison.csv')).toBe(box.read('cli.csv'));
});
