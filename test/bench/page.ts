import { pathToFileURL } from 'node:url';
import { median } from 'd3-array';
import { launchBrowser } from '../support/browser.js';

/** The median milliseconds from a move of the slowest slider to the page's new layout. */
export async function timeRedraw(file) {
  const browser = await launchBrowser();
  const page = await browser.newPage();
  const medians = [];
  for (const id of ['turns', 'toolsNeeded', 'threshold']) {
    await page.goto('about:blank');
    await page.goto(pathToFileURL(file).href);
    const times = await page.$eval(`#${id}`, (slider) =>
      [1, 2, 4, 7, 8, 9, 11, 12, 13].map((value) => {
        const start = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        document.body.getBoundingClientRect();
        return performance.now() - start;
      }),
    );
    medians.push(median(times));
  }
  await browser.close();
  return Math.max(...medians);
}
