// The fixtures were written, or for the hand-written formats read, by toolsim 0.1.0. The figures are what it gave.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/cli.js';

const FOLDER = `${ROOT}/test/fixtures/version-1`;
const stored = () =>
  sandbox(Object.fromEntries(readdirSync(FOLDER).map((name) => [name, readFileSync(`${FOLDER}/${name}`)])));
const SCRIPTED = 'simulate profile.json --script script.yaml';

test.each([
  ['count profile.json', { totalTokens: 642 }],
  ['count profile.json --client api --model sonnet-4-6', { totalTokens: 468 }],
  ['count catalog.json --tokenizer o200k', { totalTokens: 336, incomplete: true }],
  // Each name is now rounded by itself, which moves a request by a few tokens.
  [`${SCRIPTED} --client client.json`, { totals: { contextTokens: expect.closeTo(3174, -1.5) } }],
  [`${SCRIPTED} --client client.json --tokenizer o200k`, { totals: { contextTokens: 1493 } }],
  [
    `${SCRIPTED} --client api --model model.yaml --tokenizer o200k`,
    { totals: { contextTokens: 1051, usd: expect.closeTo(0.004758, 9) } },
  ],
])('%s gives what it gave', async (line, figures) => {
  expect(await stored().json(line)).toMatchObject(figures);
});

test('a workload keeps its four turns of one request', async () => {
  const { requests } = await stored().json('simulate profile.json --workload workload.yaml');
  expect(requests.map(({ turn, outputTokens }) => [turn, outputTokens])).toEqual([1, 2, 3, 4].map((n) => [n, 100]));
});

test('a manifest repeats the experiment that it was written for', async () => {
  const { run, read, csv } = stored();
  const runs = await Promise.all(
    ['experiment.yaml --out a', 'manifest.json --out b'].map((end) => run(`sweep ${end}`)),
  );
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect(csv('a/results.csv')).toHaveLength(2 * 2 * 2);
  expect(read('b/results.csv')).toBe(read('a/results.csv'));
  expect(runs[1].stderr).not.toContain('has changed');
});
