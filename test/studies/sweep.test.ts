import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cellsOf } from '../../src/files/sweep-workers.js';
import { findBreakEvens, loadCatalog, parseExperiment, Sweep } from '../../src/index.js';
import { experimentSchema } from '../../src/settings/experiment-schema.js';
import { expectRefusal, ROOT, sandbox, unwrapped } from '../support/cli.js';
import { call, estimatedProfile, sizedCatalog, TOY, turn } from '../support/toy.js';

const SMALL = 'sweep github slack --turns 1,5 --tools-needed 0..2:2 --policies eager,lazy --trials 20 --out out';
const snapshotOf = ({ path }, folder) =>
  Object.fromEntries(readdirSync(path(folder)).map((name) => [name, readFileSync(path(`${folder}/${name}`), 'hex')]));

test("a cell's rows are compare's figures, in tidy and in wide form", async () => {
  const { run, json, csv } = sandbox();
  await run(SMALL);
  const { policies } = await json('compare github slack --turns 5 --tools-needed 2 --policies eager,lazy --trials 20');
  const results = csv('out/results.csv');
  expect(results.map((row) => `${row.turns} ${row.tools_needed} ${row.policy}`)).toEqual(
    ['1 0', '1 2', '5 0', '5 2'].flatMap((cell) => [`${cell} eager`, `${cell} lazy`]),
  );
  const last = results.at(-1);
  expect(Number(last.usd_mean)).toBeCloseTo(policies[1].usdPerSession, 5);
  expect(Number(last.requests_mean)).toBeCloseTo(policies[1].requests, 5);
  expect(Number(last.saving_percent_low)).toBeCloseTo(policies[1].saving.percent.low, 5);
  expect(Number(last.usd_p10)).toBeLessThan(Number(last.usd_p90));
  expect(csv('out/wide.csv').at(-1)).toEqual({
    turns: '5',
    tools_needed: '2',
    eager: results.at(-2).usd_mean,
    lazy: last.usd_mean,
  });

  const growth = csv('out/growth.csv');
  expect(growth).toHaveLength(4 * (1 + 5));
  for (const { system, builtins, names, up_front, loaded, conversation, context_tokens } of growth)
    expect(+system + +builtins + +names + +up_front + +loaded + +conversation).toBeCloseTo(+context_tokens, 3);
});

test('any setting is an axis, from a file whose paths are its own', async () => {
  const { run, csv } = sandbox({
    'study/mine.json': [{ name: 'a' }],
    'study/e.yaml': `servers: [[mine.json], [mine.json, slack]]\nmodel: [claude-opus-5, claude-haiku-4-5]\nCache: [5m, off]
window: 200k..400k:x2\nsearch: [bm25, regex]\nlimit: [3, 5]\nthreshold: [1, 20]\npolicies: auto\ntools_needed: 1\ntrials: 2`,
  });
  expect((await run('sweep study/e.yaml --out out')).code).toBe(0);
  expect(new Set(csv('out/results.csv').map((row) => JSON.stringify(row))).size).toBe(2 ** 7);
});

test('a manifest makes the same bytes again', async () => {
  const box = sandbox();
  await box.run(`${SMALL} --seed 9`);
  await box.run('sweep out/manifest.json --out again');
  expect(JSON.parse(box.read('out/manifest.json'))).toMatchObject({ version: 2, seed: 9 });
  expect(snapshotOf(box, 'again')).toEqual(snapshotOf(box, 'out'));
});

test('a manifest can be repeated in its own folder, but not changed there', async () => {
  const box = sandbox();
  await box.run(SMALL);
  const before = snapshotOf(box, 'out');
  expect((await box.run('sweep out/manifest.json --out out')).code).toBe(0);
  expectRefusal(await box.run('sweep out/manifest.json --turns 7 --out out'), 'is an input');
  expect(snapshotOf(box, 'out')).toEqual(before);
});

test('two values of an axis cannot share a name', () => {
  const repriced = { ...TOY.model, id: 'claude-opus-5' };
  expect(() => parseExperiment({ document: { model: ['claude-opus-5', repriced] } })).toThrow('two different values');
});

test("a chart shows a flip as a step, and says what is near a threshold and each model's assumptions", async () => {
  const { run, json, read, csv } = sandbox({ 'old.json': estimatedProfile(20_000) });
  const { auto } = await json('compare old.json --trials 1');
  const near = Math.round(auto.tokens * 10.2);
  await run(
    `sweep old.json --window 200k,${near},1M --model opus-5-6,opus-4-6 --policies auto:10 --trials 5 --out out`,
  );
  expect(
    csv('out/results.csv')
      .map((row) => row.near_threshold)
      .slice(0, 3),
  ).toEqual(['false', 'true', 'false']);
  const text = unwrapped(read('out/savings.svg').replace(/<[^>]*>/g, ' '));
  for (const words of ['too close to its threshold', 'auto:10 flips at']) expect(text).toContain(words);
  for (const words of ['±5%', '±7%', 'near_threshold']) expect(read('out/manifest.json')).toContain(words);
});

test('Ctrl-C leaves the earlier results as they were', async () => {
  const box = sandbox();
  await box.run(SMALL);
  const before = snapshotOf(box, 'out');
  const { child, output, done } = box.start('sweep github --turns 1..200 --trials 1000 --out out');
  await expect.poll(() => output.stderr).toMatch(/of 200 cells/);
  child.kill('SIGINT');
  expect((await done).signal).toBe('SIGINT');
  expect(snapshotOf(box, 'out')).toEqual(before);
});

test('the output folder is checked before any work', async () => {
  expectRefusal(await sandbox({ out: '' }).run('sweep github --turns 1..200 --trials 1500 --out out'), 'is a file');
});

test('a break-even point is where the arithmetic puts it', () => {
  // With no cache: eager is 2 × (8,075 + overhead) + 250, and lazy 3 × (2,195 + overhead) + 2 × 1,020 + 250.
  const overhead = 2 * 8075 - 3 * 2195 - 2 * 1020;
  const script = { turns: [turn([call('s/a')])] };
  const document = { ...TOY, servers: ['s'], cache: 'off', overhead: [0, 20_000], policies: ['lazy'], script };
  const experiment = parseExperiment({ document });
  const cells = [...new Sweep(experiment, new Map([['s', sizedCatalog({ s: { a: 1000, b: 5000 } })]]))];
  expect(findBreakEvens(experiment, cells)).toMatchObject([
    // The search's 20 tokens of output cost as much as 100 of input.
    { measure: 'usd', at: expect.closeTo(overhead - 100), savesAbove: false },
    { measure: 'tokens', at: expect.closeTo(overhead) },
  ]);
});

describe('the bundled experiments', () => {
  const names = readdirSync(`${ROOT}/experiments`).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);

  test.each(names)('%s runs by name, and draws its charts', async (name) => {
    const { json, read, path } = sandbox();
    const { code, files } = await json(`sweep ${name} --trials 20 --out out`);
    const charts = files.filter((file) => file.endsWith('.svg'));
    expect([code, charts.length > 0]).toEqual([0, true]);
    for (const chart of charts) {
      expect(read(`out/${chart}`)).toContain('Simulated with toolsim');
      expect(read(`out/${chart.replace('.svg', '-chart.csv')}`).split('\n').length).toBeGreaterThan(2);
      expect(read(`out/${chart}`)).not.toMatch(/NaN|undefined|Infinity/);
      expect(readFileSync(path(`out/${chart.replace('.svg', '.png')}`), 'latin1').slice(1, 4)).toBe('PNG');
    }
  });

  test('have a current schema, which `npm test -- --update` rewrites', async () => {
    await expect(`${JSON.stringify(experimentSchema(), null, 2)}\n`).toMatchFileSnapshot(
      '../../experiments/schema.json',
    );
  });
});

test.each(['compare', 'simulate'])('%s writes a chart and a CSV', async (command) => {
  const { run, read, csv } = sandbox();
  await run(`${command} slack --turns 1 --chart c.svg --csv c.csv`);
  expect(read('c.svg')).toMatch(/^<svg .*slack \(8 tools\)/);
  expect(csv('c.csv')[0]).toHaveProperty(command === 'compare' ? 'usd_per_session' : 'context_tokens');
});

test('a sweep that is shared among threads gives the cells of one that is not', async () => {
  const document = { servers: ['slack'], turns: [30, 40, 50], trials: 2000, policies: ['eager', 'auto:5', 'lazy'] };
  const sweep = new Sweep(parseExperiment({ document }), new Map([['slack', loadCatalog(['slack'])]]));
  const shared = [];
  for await (const cell of cellsOf(sweep)) shared.push(cell);
  expect(shared).toEqual([...sweep]);
});
