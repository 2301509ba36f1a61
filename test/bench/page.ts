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
    const times = await page.$eval(`#${id}`, async (slider) => {
      const moves = [];
      for (const value of [1, 2, 4, 7, 8, 9, 11, 12, 13]) {
        const start = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        document.body.getBoundingClientRect();
        const table = performance.now() - start;
        while (document.querySelector('[aria-busy=true]')) await new Promise((resolve) => setTimeout(resolve));
        moves.push({ table, charts: performance.now() - start });
      }
      return moves;
    });
    sliders.push(times);
  }
  await browser.close();
  const slowest = (key) => Math.max(...sliders.map((moves) => median(moves, (move) => move[key])));
  return { table: slowest('table'), charts: slowest('charts') };
}
