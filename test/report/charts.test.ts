import { expect, test } from 'vitest';
import { sandbox } from '../support/cli.js';

const textOf = (svg) => svg.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');

test('auto flips exactly at its threshold, and is never drawn above lazy', async () => {
  const { run, csv, json } = sandbox();
  await run('sweep memory slack github notion --server-count 1..4 --policies eager,auto:5,lazy --trials 40 --out out');
  const rows = csv('out/savings-chart.csv');
  const [under, over] = rows.filter(({ flip }) => flip === 'true');
  const [counted, { totalTokens }] = [
    await json('compare memory slack github --trials 1'),
    await json('count memory slack github'),
  ];
  // 5% of a million tokens, less what auto counts besides the servers' definitions.
  expect(Number(over.definition_tokens)).toBeCloseTo(50_000 - (counted.auto.tokens - totalTokens), 0);
  const lazy = rows.filter(({ series }) => series === 'lazy').slice(-2);
  const share =
    (over.definition_tokens - lazy[0].definition_tokens) / (lazy[1].definition_tokens - lazy[0].definition_tokens);
  expect(Number(over.value)).toBeCloseTo(Number(lazy[0].value) + share * (lazy[1].value - lazy[0].value), 4);
  expect(Number(under.value)).toBeLessThan(0);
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
  expect(textOf(read('out/savings.svg'))).toContain(`rises from $${first} to $${last}`);
  for (const words of ['Mine', 'Below', 'Aside', 'Deferred', 'log scale'])
    expect(textOf(read('out/savings-2.svg'))).toContain(words);
  expect(read('out/savings-2.svg')).toMatch(/^<svg [^>]*width="500"/);
});
