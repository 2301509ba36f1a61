import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findModel } from '../../src/index.js';
import { sandbox } from '../support/cli.js';

const textOf = (svg) => svg.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');

test('auto flips exactly at its threshold, and is never drawn above lazy', async () => {
  const { run, csv, read } = sandbox();
  await run('sweep memory slack github notion --server-count 1..4 --policies eager,auto:5,lazy --trials 40 --out out');
  expect(read('out/savings-chart.csv')).toMatch(
    /^"Tokens of tool definitions, with built-ins",auto:5: Share.*\(%\),lazy: .*\(%\)\n/,
  );
  const rows = csv('out/savings-chart.csv').map((row) => Object.values(row).map(Number));
  const over = rows.findIndex(([tokens], index) => tokens === rows[index - 1]?.[0]);
  // 5% of a million tokens, plus auto's allowance of 500, less the preamble.
  expect(rows[over][0]).toBeCloseTo(50_500 - findModel('opus-5-6').preambleTokens, 0);
  expect(rows[over][1]).toBeCloseTo(rows[over][2], 4);
  expect(rows[over - 1][1]).toBeLessThan(0);
  expect(textOf(read('out/savings.svg'))).toMatch(/until tools reach 50k tokens.*Built-in tools: 12k/);
});

test("a title gives the chart's own figures, and an experiment can set its words and size", async () => {
  const own = {
    title: 'Mine',
    subtitle: 'Below',
    notes: 'Aside',
    names: { lazy: 'Deferred' },
    width: 500,
    scale: 'log',
  };
  const charts = [
    { type: 'curves', metrics: ['dollarsSaved'] },
    { type: 'curves', ...own },
  ];
  const { run, read, csv } = sandbox({ 'e.yaml': { servers: ['github'], turns: [1, 9], policies: ['lazy'], charts } });
  await run('sweep e.yaml --trials 20 --out out');
  const [first, last] = csv('out/results.csv').map((row) => Number(row.saving_usd).toFixed(2));
  expect(textOf(read('out/savings.svg'))).toContain(
    `as much as $${last} in 9-turn sessions, and as little as $${first}`,
  );
  for (const words of ['Mine', 'Below', 'Aside', 'Deferred', 'log scale'])
    expect(textOf(read('out/savings-2.svg'))).toContain(words);
  expect(read('out/savings-2.svg')).toMatch(/^<svg [^>]*width="500"/);
});

test('a map tells a policy that cannot run from one that alone can', async () => {
  const chart = { type: 'map', x: 'compactAt', y: 'turns' };
  const experiment = { servers: ['github'], compactAt: [10_000, 30_000], turns: [1, 2], charts: [chart] };
  const { run, read } = sandbox({ 'e.yaml': experiment });
  await run('sweep e.yaml --trials 5 --out out');
  // Lazy opens at about 18,000 tokens, and eager at about 46,000.
  expect(textOf(read('out/break-even.svg'))).toContain('fits where eager does not cannot run');
});

test('where sessions fail, the dollars beside a saving are those that it is a share of', async () => {
  const { run, csv } = sandbox();
  await run('sweep github --client api --search regex,bm25 --policies eager,lazy --noise 0.8 --trials 40 --out out');
  const [[, eager], [, lazy, saved]] = csv('out/savings-chart.csv').map((row) => Object.values(row).map(Number));
  expect(csv('out/results.csv')[1].failed_mean).not.toBe('0');
  expect(saved).toBeCloseTo(100 * (1 - lazy / eager), 1);
});

test('a title over bars names the policy that does best', async () => {
  const { run, read } = sandbox();
  await run('sweep github --policies eager,auto:1,auto:50 --cache 5m,1h --trials 5 --out out');
  expect(textOf(read('out/savings.svg'))).toContain('auto:1 saves as much as');
});

test('a title holds a peak in the middle of a curve', async () => {
  const { run, read, csv } = sandbox();
  await run('sweep github --policies eager,lazy --turns 1,3,30 --warm-share 1 --cache 1h --trials 200 --out out');
  const [short, middle, long] = csv('out/wide-saving.csv').map(({ lazy }) => Number(lazy));
  const title = /<title>(.*?)</.exec(read('out/savings.svg'))[1];
  for (const percent of [Math.max(short, middle, long), Math.min(short, middle, long)])
    expect(title).toContain(`${percent.toFixed(0)}%`);
});

test('a chart carries its assumptions, names its lines, and has true minus signs', async () => {
  const { run, read, path } = sandbox();
  await run('sweep github slack --policies auto:1,auto:50,lazy --turns 1,9 --overhead 900 --trials 20 --out out');
  expect(textOf(read('out/savings.svg'))).toMatch(
    /lazy = auto:1.*chance alone.*select search, overhead 900.*Servers: github, slack\. Prices as of 20/,
  );
  expect(existsSync(path('out/break-even.csv'))).toBe(false);
  await run('compare time --client api --chart loss.svg --trials 20');
  expect(textOf(read('loss.svg'))).toMatch(/ −\d/);
});
