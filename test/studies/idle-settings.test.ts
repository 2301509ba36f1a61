import { expect, test } from 'vitest';
import { sandbox } from '../support/cli.js';

test.each([
  ['compare memory --client api --description-cap 10', '--description-cap has no effect: api cuts no description.'],
  ['compare memory --limit 3', '--limit has no effect: select loads tools by their exact names.'],
  ['compare memory --cache off --warm-prefix', '--warm-prefix has no effect: the cache is off.'],
  ['count memory', '--trials has no effect on count.'],
  ['compare memory --limit 3 --search select,bm25', undefined],
  ['sweep memory --limit 3 --search select,bm25 --out o', undefined],
])('%s says which setting has no effect', async (line, warning) => {
  const { stdout, stderr } = await sandbox().run(`${line} --trials 2`);
  expect(stderr.match(/(?<=warning: ).*/g)).toEqual(warning ? [warning] : null);
  expect(stdout).not.toMatch(/description\scap|warm\sprefix;/);
});
