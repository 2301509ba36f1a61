// The fixtures were written, or for the client record read, by toolsim 0.2.0. The figures are what it gave.
import { expect, test } from 'vitest';
import { BOOKSHOP, ROOT, sandbox } from '../support/cli.js';

const [PROFILE, CLIENT, WORKLOAD] = ['profile.json', 'client.json', 'workload.yaml'].map(
  (name) => `${ROOT}/test/fixtures/version-2/${name}`,
);

test.each([
  [[], 623],
  [['--client=codex'], 395],
  [['--client=codex', '--model=gpt-5.5'], 210],
])('a profile with %j counts what it counted', async (flags, tokens) => {
  expect((await sandbox().json(['count', PROFILE, ...flags])).totalTokens).toBe(tokens);
});

test('a client record and a workload give the first requests that they gave', async () => {
  const { policies } = await sandbox().json([
    'compare',
    PROFILE,
    '--client',
    CLIENT,
    '--workload',
    WORKLOAD,
    '--trials=2',
  ]);
  expect(policies.map(({ firstRequestTokens }) => firstRequestTokens)).toEqual([27_842, 27_987, 27_987, 19_513]);
});

test.each(['copilot', 'qwen', 'opencode', 'gemini'])('a profile is within 2%% of its dump under %s', async (client) => {
  const [stored, whole] = await Promise.all(
    [PROFILE, BOOKSHOP].map((file) => sandbox().json(['count', file, '--client', client])),
  );
  expect(Math.abs(stored.totalTokens / whole.totalTokens - 1)).toBeLessThan(0.02);
});
