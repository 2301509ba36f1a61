// A policy, a search and a vendor's model, each added from outside through the library alone.
import { expect, test } from 'vitest';
import { buildPlan, compare, formatComparison, simulate } from '../src/index.js';
import { call, MODEL, SHOP, TOY, turn } from './support/toy.js';

const contexts = ({ requests }) => requests.map(({ contextTokens }) => contextTokens);
const script = (...turns) => ({ ...TOY, script: { turns } });

const SMALL_ONES = {
  name: 'small-ones',
  kind: 'small-ones',
  plan: (scenario) =>
    buildPlan(scenario, {
      key: 'small',
      keeps: ({ tokens }) => tokens <= 1000,
      metaToolTokens: 40,
      extraCallTokens: 7,
    }),
};

test('a policy decides what is up front, what its search tool costs and what a call adds', () => {
  const ledger = simulate(SHOP, { ...script(turn([call('shop/buy')])), policy: SMALL_ONES });
  // The system text, its search tool, the heading and two names, sell, and the prompt.
  const first = 2000 + 40 + 10 + 2 * 5 + 1000 + 75;
  expect(contexts(ledger)).toEqual([first, first + 20 + 3000, first + 20 + 3000 + 50 + 7 + 200]);
});

test('a policy takes its place in a comparison, as one that no client ships', () => {
  const comparison = compare(SHOP, { ...script(turn([call('shop/sell')])), policies: ['eager', 'lazy', SMALL_ONES] });
  expect(comparison.verdict).toMatchObject({ best: 'small-ones', setting: null });
  expect(formatComparison(comparison)).toMatch(/cannot be set to small-ones/);
});

const EVERYTHING = { name: 'everything', index: (tools) => (_, limit) => [...tools.keys()].slice(0, limit) };

test('a search decides what is loaded', () => {
  const ledger = simulate(SHOP, { ...script(turn([call('shop/buy')])), search: EVERYTHING, limit: 2 });
  expect([ledger.search, ledger.totals.loadedTokens]).toEqual(['everything', 6000 + 3000]);
});

test('a policy can have a repeated match sent again', () => {
  const plan = (scenario) => buildPlan(scenario, { keeps: () => false, resendsMatches: true });
  const options = { ...script(turn([call('shop/buy')])), search: EVERYTHING, limit: 1, attempts: 2 };
  // Both attempts return send, whose server comes first by name, and then buy is loaded anyway.
  expect(simulate(SHOP, { ...options, policy: { name: 'again', kind: 'again', plan } }).totals.loadedTokens).toBe(
    15_000,
  );
});

test("another vendor's model has its own name, cache lifetimes and prices", () => {
  const cacheLifetimes = { '30m': { ttlSeconds: 1800, writeMultiplier: 1.5 } };
  const model = { ...MODEL, id: 'acme-1', cacheLifetimes, batchMultiplier: 0.25 };
  const options = { ...script(turn(), turn([], { gapSeconds: 1700 })), policy: 'eager', model, batch: true };
  const { totals, assumptions } = simulate(SHOP, options);
  expect(totals.usd).toBeCloseTo((0.25 * ((12_075 + 105) * 15 + 12_075 * 1 + 60 * 50)) / 1e6, 9);
  expect(assumptions).toContain('cache 30m');
  expect(() => simulate(SHOP, { ...options, cache: '1h' })).toThrow('Choose from: 30m, off');
});
