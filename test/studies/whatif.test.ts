import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { changeCatalog, count, loadCatalog, whatIf } from '../../src/index.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { SHOP, serverOf, sizedCatalog, TOY, tool } from '../support/toy.js';

const rowOf = ({ policies }, name) => policies.find(({ policy }) => policy === name);

describe('whatif', () => {
  const growth = (result, name) => {
    const { before, after } = rowOf(result, name);
    return after.firstRequestTokens - before.firstRequestTokens;
  };
  const added = changeCatalog(SHOP, { add: sizedCatalog({ big: { one: 50_000, two: 10_000 } }) });

  test('adds names under lazy and definitions under eager, and says which threshold flips', () => {
    const result = whatIf(SHOP, added, { ...TOY, trials: 20 });
    expect([growth(result, 'lazy'), growth(result, 'eager')]).toEqual([10, 60_000]);
    expect(result.policies.map(({ flips }) => flips)).toEqual([false, true, false, false]);
  });

  test('has both sides do the same work, unless told to use what is added', () => {
    const loads = (useAdded) => {
      const { before, after } = rowOf(whatIf(SHOP, added, { ...TOY, trials: 20, useAdded }), 'lazy');
      return after.loadedTokens - before.loadedTokens;
    };
    expect(loads(false)).toBe(0);
    expect(loads(true)).toBeGreaterThan(10_000);
  });

  test('adding github under lazy adds a small part of its definitions', async () => {
    const result = await sandbox().json('whatif slack --add github');
    const { totalTokens, instructionTokens, tools } = count(loadCatalog(['github']));
    const perName = (growth(result, 'lazy') - instructionTokens) / tools.length;
    expect(perName).toBeGreaterThan(5);
    expect(perName).toBeLessThan(20);
    expect(growth(result, 'eager')).toBeGreaterThanOrEqual(totalTokens);
  });

  test('finds the tools that newcomers crowd out', () => {
    const before = serverOf([tool('send_mail', 'Sends mail.')], { server: 'mail' });
    const rivals = range(9).map((index) => tool(`mail_send_${index}`, 'Sends mail. Send mail.'));
    const after = changeCatalog(before, { add: serverOf(rivals, { server: 'a' }) });
    expect(whatIf(before, after, { trials: 2 }).findability.harderToFind).toMatchObject([{ tool: 'mail/send_mail' }]);
    expect(whatIf(before, after, { trials: 2, alwaysLoad: ['a'] }).findability.harderToFind).toEqual([]);
  });

  test('compares two versions in Markdown, and exits 1 over a budget', async () => {
    const { run } = sandbox({ 'old.json': [tool('a')], 'new.json': [tool('a', 'Word. '.repeat(100))] });
    const gate = (budget) => run(`whatif new.json --against old.json --trials 5 --policies eager --markdown ${budget}`);
    for (const budget of ['--budget-tokens 100', '--budget-percent 0.1', '--budget-usd 0.01'])
      expect(await gate(budget)).toMatchObject({ code: 1, stdout: expect.stringContaining('Over budget') });
    expect(await gate('--budget-tokens 1000')).toMatchObject({ code: 0, stdout: expect.stringContaining('| --- |') });
  });

  test('gives both sides the same captured settings', () => {
    const plain = serverOf([tool('a', 'Word. '.repeat(2000))]);
    const capped = { ...plain, setup: { policy: 'lazy', reason: '', descriptionCap: 100 } };
    const result = whatIf(plain, capped, { trials: 1 });
    expect([growth(result, 'eager'), result.notes.join()]).toEqual([0, expect.stringContaining('cut at 100')]);
  });

  test('says when the usage of an added server is left out', () => {
    expect(whatIf(SHOP, added, { ...TOY, trials: 1, usage: { big: 1 } }).notes.join()).toContain('--use-added');
  });

  test('exits 1 where no policy fits', async () => {
    expect((await sandbox().run('whatif slack --add github --window 40k --trials 2')).code).toBe(1);
  });

  test('prices, and holds to a budget, the bill, whatever sessions miss', () => {
    const before = serverOf([tool('send_mail', 'Sends a letter.')]);
    const after = changeCatalog(before, { add: serverOf([tool('letter', 'A letter.')], { server: 'a' }) });
    // The added tool takes the one match of the second query, so about half of the sessions then fail.
    const queries = ['mail', 'letter'].map((query) => ({ query, expected: ['send_mail'] }));
    const options = { client: 'api', policies: ['lazy'], queries, attempts: 1, limit: 1, trials: 100 };
    const [change] = whatIf(before, after, options).policies;
    const usd = change.after.usdPerMonth - change.before.usdPerMonth;
    expect(change.after.failedShare).toBeCloseTo(0.5, 0.5);
    expect(change.addedUsdPerMonth.mean / usd).toBeCloseTo(1, 9);
    expect(whatIf(before, after, { ...options, budget: { usd: 0.9 * usd } }).overBudget).toHaveLength(1);
  });

  test('gives a range where a server is unknown on both sides, and says when auto may flip', () => {
    const withUnknown = (catalog) => ({ ...catalog, missing: [{ name: 'ours', reason: 'it has no profile' }] });
    const small = changeCatalog(SHOP, { add: sizedCatalog({ more: { one: 1000 } }) });
    const result = whatIf(withUnknown(SHOP), withUnknown(small), {
      ...TOY,
      trials: 20,
      policies: ['auto:2', 'auto:50'],
    });
    // 10,000 tokens are known, and a large bundled server takes them past 2% of a million.
    expect(result.policies.map(({ mayFlip }) => mayFlip)).toEqual([true, false]);
    const { low, high } = rowOf(result, 'auto:2').addedUsdRange;
    expect(high).toBeGreaterThan(10 * low);
  });

  test('removes a server or one tool', async () => {
    const result = await sandbox().json(['whatif', BOOKSHOP, 'slack', '--remove', 'slack,bookshop/get_book']);
    expect(result).toMatchObject({ servers: ['bookshop'], toolCount: 4 });
  });
});
