import { quantile, range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { advise, changeCatalog, compare, count, formatComparison, loadCatalog, whatIf } from '../src/index.js';
import { BOOKSHOP, sandbox, unwrapped } from './support/cli.js';
import { call, SHOP, serverOf, sizedCatalog, TOY, tool, turn } from './support/toy.js';

const FOUR = ['github', 'slack', 'sentry', 'grafana'];
const rowOf = ({ policies }, name) => policies.find(({ policy }) => policy === name);

describe('compare', () => {
  test.each(['select', 'keyword', 'bm25', 'regex'])('with %s, auto:5 defers and auto:10 does not', async (search) => {
    const { code, stdout } = await sandbox().run(['compare', ...FOUR, '--search', search]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^auto:5 +yes .*\nauto:10 +no /m);
    expect(stdout).toContain('ENABLE_TOOL_SEARCH=true');
    expect(unwrapped(stdout)).toContain('auto:5 and lazy behave alike');
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  test('gives the N at which auto flips, and the month as so many sessions', () => {
    const result = compare(SHOP, { ...TOY, window: 200_000, trials: 5, sessionsPerMonth: 7 });
    expect(result.auto.flipPercent).toBe((100 * 9500) / 200_000);
    expect(rowOf(result, 'lazy').usdPerMonth).toBe(7 * rowOf(result, 'lazy').usdPerSession);
  });

  test("gives both outcomes where the estimate's error straddles a threshold", () => {
    const catalog = loadCatalog(FOUR);
    const near = `auto:${(1.02 * compare(catalog, { trials: 1 }).auto.flipPercent).toFixed(2)}`;
    const result = compare(catalog, { trials: 5, policies: [near, 'auto:10'] });
    expect(result.policies.map((row) => [row.deferred, row.otherOutcome?.deferred])).toEqual([
      [false, true],
      [false, undefined],
    ]);
    expect(unwrapped(formatComparison(result))).toContain('too close to call');
  });

  test('calls a difference under 2% a tie, and keeps the current policy', () => {
    const script = { turns: [turn([], { promptTokens: 600_000 })] };
    expect(compare(SHOP, { ...TOY, script, policies: ['eager', 'lazy'], current: 'false' }).verdict).toMatchObject({
      best: 'eager',
      tied: ['eager', 'lazy'],
    });
  });

  test('shows what does not fit as unknown, never as zero', () => {
    const result = compare(SHOP, { ...TOY, window: 44_000, script: { turns: [turn([call('shop/sell')])] } });
    expect(rowOf(result, 'eager')).toMatchObject({ usdPerSession: null, infeasible: expect.any(String) });
    expect(rowOf(result, 'lazy').saving).toBeNull();
    expect(formatComparison(result)).toContain('eager does not fit');
  });

  test('labels what no client ships', () => {
    const result = compare(loadCatalog(['slack']), { client: 'api', search: 'select', trials: 2 });
    expect(result.policies.map(({ hypothetical }) => hypothetical)).toEqual([false, true, true, true]);
    expect(unwrapped(formatComparison(result))).toContain('auto:5, auto:10 and lazy are hypothetical');
  });

  test('never recommends a policy that loses to an eager which was left out', () => {
    const script = { turns: [turn([call('shop/buy')])] };
    const result = compare(sizedCatalog({ shop: { buy: 100 } }), { ...TOY, cache: 'off', script, policies: ['lazy'] });
    expect(unwrapped(formatComparison(result))).toMatch(
      /Of these, lazy is the cheapest, but it costs .* more than eager/,
    );
  });

  test('a threshold sets the N of auto, or is refused where there is none', () => {
    const options = { ...TOY, trials: 1, threshold: 3 };
    expect(compare(SHOP, options).policies.map(({ policy }) => policy)).toEqual(['eager', 'auto:3', 'lazy']);
    expect(() => compare(SHOP, { ...options, policies: ['auto:5'] })).toThrow('changes none');
  });

  test("a cost's margin covers the mean of many more sessions, and even coverage keeps it well inside", () => {
    const catalog = loadCatalog(['slack']);
    const run = (seed, trials) => compare(catalog, { policies: ['eager'], turns: 2, seed, trials }).policies[0];
    const truth = run(0, 100_000).usdPerSession;
    const shares = range(1, 101)
      .map((seed) => run(seed, 500))
      .map((row) => Math.abs(row.usdPerSession - truth) / row.usdPerSessionMargin);
    expect(quantile(shares, 0.95)).toBeLessThan(1);
    // Independent trials would give a median of 0.674 / 1.96 = 0.34.
    expect(quantile(shares, 0.5)).toBeLessThan(0.25);
  });

  test('a fraction of a tool needed is a share of the sessions', () => {
    const { policies } = compare(SHOP, { ...TOY, toolsNeeded: 0.4, turns: 1, trials: 4000, policies: ['lazy'] });
    expect(policies[0].extraRoundTrips).toBeCloseTo(0.4, 1);
  });

  test('a generated result is saved to a file by its length, too', () => {
    const peak = (resultTokens) =>
      compare(SHOP, { ...TOY, resultTokens, trials: 5, policies: ['eager'] }).policies[0].peakContextTokens;
    // At 4 characters a token, 50,000 characters are 12,500 tokens.
    expect(peak(12_501)).toBe(peak(400));
    expect(peak(12_500)).toBeGreaterThan(peak(400));
  });

  test('says when labelled queries go unused, and refuses impossible usage', () => {
    const options = { ...TOY, trials: 1, queries: [{ query: 'q', expected: ['nothing'] }] };
    expect(compare(SHOP, options).warnings.join()).toContain('select takes exact names');
    expect(compare(SHOP, { ...options, search: 'bm25' }).warnings.join()).toContain('No labelled query');
    for (const usage of [{ shop: 3 }, { 'shop/buy': 1.5 }])
      expect(() => compare(SHOP, { ...TOY, usage })).toThrow('more tools than it has');
  });

  test.each([
    ['sonnet-4-6', 'to a 200k window'],
    ['haiku-4-5[1m]', 'is listed with 200k'],
    ['haiku-5-5', 'prices × 5 on a prompt over 100k'],
  ])('says what is unusual about %s', (model, words) => {
    expect(unwrapped(formatComparison(compare(loadCatalog(['slack']), { model, trials: 1 })))).toContain(words);
  });
});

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
    const before = serverOf([tool('send_mail', 'Sends mail.')]);
    const rivals = range(9).map((index) => tool(`mail_send_${index}`, 'Sends mail. Send mail.'));
    const after = changeCatalog(before, { add: serverOf(rivals, { server: 'a' }) });
    expect(whatIf(before, after, { trials: 2 }).findability.harderToFind).toMatchObject([{ tool: 's/send_mail' }]);
    expect(whatIf(before, after, { trials: 2, alwaysLoad: ['a'] }).findability.harderToFind).toEqual([]);
  });

  test('compares two versions in Markdown, and exits 1 over a budget', async () => {
    const { run } = sandbox({ 'old.json': [tool('a')], 'new.json': [tool('a', 'Word. '.repeat(100))] });
    const gate = (budget) => run(`whatif new.json --against old.json --trials 5 --markdown ${budget}`);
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

  test('removes a server or one tool', async () => {
    const result = await sandbox().json(['whatif', BOOKSHOP, 'slack', '--remove', 'slack,bookshop/get_book']);
    expect(result).toMatchObject({ servers: ['bookshop'], toolCount: 4 });
  });
});

describe('advise', () => {
  const usd = (catalog, options) => compare(catalog, options).policies[0].usdPerSession;

  test.each([4, 8])('finds the cheapest pins of %i servers, as trying every set does', (size) => {
    const names = range(size).map((index) => `s${index}`);
    const catalog = sizedCatalog(Object.fromEntries(names.map((name, i) => [name, { t: 150 * 3 ** (i % 5) }])));
    const usage = Object.fromEntries(names.map((name, index) => [name, [0.9, 0.1, 0.6][index % 3]]));
    const options = { ...TOY, usage, trials: 30, turns: 2 };
    const cost = (alwaysLoad) => usd(catalog, { ...options, alwaysLoad, policies: ['lazy'] });
    const all = range(2 ** size).map((bits) => cost(names.filter((_, index) => bits & (1 << index))));
    const advice = advise(catalog, options);
    expect(advice.policy).toBe('lazy');
    expect(cost(advice.alwaysLoad) / Math.min(...all)).toBeLessThan(1.001);
    expect(Math.max(...all) / Math.min(...all)).toBeGreaterThan(1.02);
  });

  test('pins more where a round trip has a price, within the cap on the opening context', () => {
    const options = { ...TOY, usage: { shop: 0.2 }, trials: 50 };
    expect(advise(SHOP, options)).toMatchObject({ alwaysLoad: [], unusedServers: ['mail'], saving: { isTie: true } });
    expect(advise(SHOP, { ...options, roundTripUsd: 100 }).alwaysLoad).toEqual(['shop']);
    expect(advise(SHOP, { ...options, roundTripUsd: 100, maxOpeningTokens: 5000 }).alwaysLoad).toEqual([]);
    expect(advise(SHOP, { ...options, maxOpeningTokens: 10 }).policy).toBeNull();
  });

  test('keeps the worth of round trips apart from the bill', () => {
    const advice = advise(SHOP, { ...TOY, usage: { 'shop/sell': 1 }, trials: 20, roundTripUsd: 100 });
    const { decision, saving, billSaving, current, advised } = advice;
    expect(decision).toBe('change');
    expect(billSaving.amount.mean).toBeCloseTo(current.result.usdPerSession - advised.usdPerSession);
    expect(saving.amount.mean - billSaving.amount.mean).toBeCloseTo(100);
  });

  test('takes usage from a file, and prints the setting to paste', async () => {
    const { run } = sandbox({ 'usage.yaml': 'postgres: 100%\ngithub: 0.1' });
    const { stdout } = await run('advise github slack postgres --usage usage.yaml --current eager');
    expect(stdout).toContain('ENABLE_TOOL_SEARCH=true');
    expect(stdout).toContain('"alwaysLoad": true in the config entry of postgres');
    expect(stdout).toContain('consider removing: slack');
  });
});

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
