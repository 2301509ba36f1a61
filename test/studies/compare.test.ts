import { quantile, range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { compare, formatComparison, loadCatalog, parseCatalog } from '../../src/index.js';
import { sandbox, unwrapped } from '../support/cli.js';
import { CLIENT, call, estimatedProfile, SHOP, size, sizedCatalog, TOY, turn } from '../support/toy.js';

const FOUR = ['github', 'slack', 'sentry', 'grafana'];
const rowOf = ({ policies }, name) => policies.find(({ policy }) => policy === name);

describe('compare', () => {
  test.each(['select', 'keyword', 'bm25', 'regex'])('with %s, auto:5 defers and auto:10 does not', async (search) => {
    const { code, stdout } = await sandbox().run(['compare', ...FOUR, '--search', search, '--verbose']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^auto:5 +yes .*\nauto:10 +no /m);
    expect(stdout).toContain('Keep what you have: lazy');
    expect(unwrapped(stdout)).toContain('auto:5 and lazy behave alike');
    const usual = await sandbox().run(['compare', ...FOUR, '--search', search]);
    expect(usual.stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  test('gives the N at which auto flips, and the month as so many sessions', () => {
    const result = compare(SHOP, { ...TOY, window: 200_000, trials: 5, sessionsPerMonth: 7 });
    expect(result.auto.flipPercent).toBe((100 * 9500) / 200_000);
    expect(rowOf(result, 'lazy').usdPerMonth).toBe(7 * rowOf(result, 'lazy').usdPerSession);
  });

  test("gives both outcomes where the estimate's error straddles a threshold", () => {
    const catalog = parseCatalog(estimatedProfile(10_000));
    const near = `auto:${(1.01 * compare(catalog, { trials: 1 }).auto.flipPercent).toFixed(3)}`;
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

  test('tells the saving on servers from the saving on built-ins', () => {
    const [baseline] = CLIENT.baselines;
    const rare = { name: 'Rare', role: 'deferrable', tokens: size(700), nameTokens: size(1) };
    const client = { ...CLIENT, baselines: [{ ...baseline, builtinTools: [...baseline.builtinTools, rare] }] };
    const { savingBySource } = compare(SHOP, { ...TOY, client, cache: 'off', script: { turns: [turn()] } });
    // One request at $10 a million. Deferring at all adds the search tool and a heading; each server tool adds a line.
    expect(savingBySource.builtinsUsd).toBeCloseTo((700 - 100 - 10) * 1e-5, 9);
    expect(savingBySource.serversUsd).toBeCloseTo((10_000 - 3 * 5) * 1e-5, 9);
  });

  test("gives the subscribers' verdict with their 1-hour cache", () => {
    // At 5 minutes each pause would make eager write its tools again. Warm, it reads them, while lazy writes what it loads.
    const turns = [turn([call('mail/send')]), ...range(6).map(() => turn([], { gapSeconds: 600 }))];
    const { verdict } = compare(SHOP, { ...TOY, policies: ['eager', 'lazy'], script: { turns }, warmShare: 1 });
    expect([verdict.best, verdict.onSubscription.best]).toEqual(['lazy', 'eager']);
  });

  test('shows what does not fit as unknown, never as zero', () => {
    const result = compare(SHOP, { ...TOY, window: 44_000, script: { turns: [turn([call('shop/sell')])] } });
    expect(rowOf(result, 'eager')).toMatchObject({ usdPerSession: null, infeasible: expect.any(String) });
    expect(rowOf(result, 'lazy').saving).toBeNull();
    expect(formatComparison(result)).toContain('eager does not fit');
  });

  test('labels what no client ships', () => {
    const result = compare(loadCatalog(['slack']), {
      client: 'api',
      search: 'select',
      trials: 2,
      policies: ['eager', 'auto:5', 'auto:10', 'lazy'],
    });
    expect(result.policies.map(({ hypothetical }) => hypothetical)).toEqual([false, true, true, true]);
    expect(unwrapped(formatComparison(result))).toMatch(/cannot be set to auto:5.* or lazy with .* hypothetical/);
  });

  test('never recommends a policy that loses to an eager which was left out', () => {
    const script = { turns: [turn([call('shop/buy')])] };
    const result = compare(sizedCatalog({ shop: { buy: 100 } }), { ...TOY, cache: 'off', script, policies: ['lazy'] });
    expect(unwrapped(formatComparison(result))).toMatch(
      /no other policy here is cheaper, but it costs .* more than eager/,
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
    expect(
      unwrapped(formatComparison(compare(loadCatalog(['slack']), { model, trials: 1 }), { verbose: true })),
    ).toContain(words);
  });
});
