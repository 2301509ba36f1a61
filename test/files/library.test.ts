import { expect, test } from 'vitest';
import { libraryIndex } from '../../src/files/library.js';
import { count, loadCatalog } from '../../src/index.js';
import { expectRefusal, sandbox } from '../support/cli.js';

test("the index has each profile's own tools and tokens", () => {
  const { servers } = count(loadCatalog(libraryIndex().map(({ name }) => name)));
  expect(servers).toMatchObject(libraryIndex().map(({ name, tools, tokens }) => ({ name, tools, tokens })));
});

test('no two profiles answer to one package or URL', () => {
  const aliases = libraryIndex().flatMap(({ answersTo }) => answersTo);
  expect(new Set(aliases).size).toBe(aliases.length);
});

test('list keeps to a word, with the largest server first', async () => {
  const { catalogs, models } = await sandbox().json('list github');
  expect([catalogs.map(({ name }) => name), models]).toEqual([['github-all', 'github', 'github-legacy'], []]);
});

test('an unknown name gets the near ones', async () => {
  expectRefusal(await sandbox().run('whatif slack --add jira'), 'Did you mean atlassian-community?');
});

test('a result says where a profile may be partial, and has a band only where something is estimated', async () => {
  const { notes, assumptions, auto } = await sandbox().json('compare gmail --trials 2');
  expect(notes.join()).toMatch(/gmail: .*27 tools/);
  expect([auto.low, auto.high, assumptions.join()]).toEqual([
    auto.tokens,
    auto.tokens,
    expect.not.stringContaining('estimated'),
  ]);
});
