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

test('a map tells a policy that cannot run from one that alone can', async () => {
  const chart = { type: 'map', x: 'compactAt', y: 'turns' };
  const experiment = { servers: ['github'], compactAt: [10_000, 30_000], turns: [1, 2], charts: [chart] };
  const { run, csv } = sandbox({ 'e.yaml': experiment });
  await run('sweep e.yaml --trials 5 --out out');
  // Lazy opens at about 18,000 tokens, and eager at about 46,000.
  const [small, large] = csv('out/break-even-chart.csv');
  expect([small.outcome, large.outcome]).toEqual(['cannot run', 'fits where eager does not']);
});

test('where sessions fail, the dollars beside a saving are those that it is a share of', async () => {
  const { run, csv } = sandbox();
  await run('sweep github --client api --search regex,bm25 --policies eager,lazy --noise 0.8 --trials 40 --out out');
  const [eager, , lazy, saved] = csv('out/savings-chart.csv').map(({ value }) => Number(value));
  expect(csv('out/results.csv')[1].failed_mean).not.toBe('0');
  expect(saved).toBeCloseTo(100 * (1 - lazy / eager), 1);
});

test('a title over bars names the policy that does best', async () => {
  const { run, read } = sandbox();
  await run('sweep github --policies eager,auto:1,auto:50 --cache 5m,1h --trials 5 --out out');
  expect(textOf(read('out/savings.svg'))).toContain('Under auto:1, the saving');
});
