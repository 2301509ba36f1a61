import { pathToFileURL } from 'node:url';
import { median } from 'd3-array';
import { launchBrowser } from '../support/browser.js';

/** The median milliseconds from a move of the slowest slider to the new table, and to the new charts as well. */
export async function timeRedraw(file) {
  const browser = await launchBrowser();
  const page = await browser.newPage();
  const sliders = [];
  for (const id of ['turns', 'toolsNeeded', 'threshold']) {
    await page.goto('about:blank');
    await page.goto(pathToFileURL(file).href);
    await page.waitForSelector('tbody tr');
    const times = [];
    for (const value of [1, 2, 4, 7, 8, 9, 11, 12, 13]) times.push(await page.$eval(`#${id}`, move, value));
    sliders.push(times);
  }
  await browser.close();
  const slowest = (key) => Math.max(...sliders.map((moves) => median(moves, (move) => move[key])));
  return { table: slowest('table'), charts: slowest('charts') };
}

/** The same for the hardest state: every server on the API with regex, as the second slider reaches its top. The median of three pages. */
export async function timeHardest(file) {
  const browser = await launchBrowser();
  const moves = [];
  while (moves.length < 3) {
    const page = await browser.newPage();
    await page.goto(`${pathToFileURL(file).href}#client=api&search=regex&turns=40`);
    await page.waitForSelector('tbody tr');
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached', timeout: 120_000 });
    moves.push(await page.$eval('#toolsNeeded', move, 30));
    await page.close();
  }
  await browser.close();
  return { table: median(moves, ({ table }) => table), charts: median(moves, ({ charts }) => charts) };
}

/** Runs in the page: moves a slider, and times the table and the charts. */
async function move(slider, value) {
  const start = performance.now();
  slider.value = value;
  slider.dispatchEvent(new Event('input', { bubbles: true }));
  document.body.getBoundingClientRect();
  const table = performance.now() - start;
  while (document.querySelector('[aria-busy=true]')) await new Promise((resolve) => setTimeout(resolve));
  return { table, charts: performance.now() - start };
}
