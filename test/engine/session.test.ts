import { describe, expect, test } from 'vitest';
import { compare, findModel, priceRequest, ratesOf, simulate } from '../../src/index.js';
import { CLIENT, call, MODEL, SHOP, size, sizedCatalog, TOY, turn } from '../support/toy.js';

const run = (policy, turns, options = {}, catalog = SHOP) =>
  simulate(catalog, { ...TOY, policy, script: { turns }, ...options });
/** Kind, uncached, written, read, output. */
const rows = ({ requests }) =>
  requests.map((row) => [row.kind, row.inputTokens, row.cacheWriteTokens, row.cacheReadTokens, row.outputTokens]);
const column = ({ requests }, name) => requests.map((row) => row[name]);
const microUsd = ({ totals }) => Math.round(totals.usd * 1e7) / 10;
const BUY = [turn([call('shop/buy')])];

describe('one task', () => {
  test('eager sends every definition', () => {
    const ledger = run('eager', BUY);
    expect(rows(ledger)).toEqual([
      ['call', 0, 12_075, 0, 50],
      ['reply', 0, 250, 12_075, 30],
    ]);
    expect(microUsd(ledger)).toBe((12_075 + 250) * 12.5 + 12_075 + 80 * 50);
  });

  test('lazy pays for a search, and then for one definition', () => {
    const ledger = run('lazy', BUY);
    expect(rows(ledger)).toEqual([
      ['search', 0, 2200, 0, 20],
      ['call', 0, 20 + 3000, 2200, 50],
      ['reply', 0, 250, 5220, 30],
    ]);
    expect(microUsd(ledger)).toBe(5470 * 12.5 + 7420 + 100 * 50);
    expect(ledger.requests[2].components).toEqual({
      system: 2000,
      builtins: 100,
      names: 25,
      upFront: 0,
      loaded: 3000,
      conversation: 75 + 20 + 250,
    });
  });

  test('a loaded tool is charged its size under the cap for loaded descriptions', () => {
    const sizes = { mcp: { name: size(4), whole: size(250), textChars: 900, cuts: { 100: size(50) } } };
    const client = { ...CLIENT, caps: { description: 100, loadedDescription: 900, instructions: 100 } };
    const catalog = sizedCatalog({ shop: { buy: 0 } }, { buy: { sizes } });
    const last = (policy) => run(policy, BUY, { client }, catalog).requests.at(-1).components;
    expect([last('eager').upFront, last('lazy').loaded]).toEqual([50, 250]);
  });

  test('a loaded tool is not searched for or charged again', () => {
    const ledger = run('lazy', [turn([call('shop/buy'), call('shop/buy')])]);
    expect(column(ledger, 'contextTokens')).toEqual([2200, 5220, 5470, 5720]);
  });

  test.each([
    ['shop', 2200 + 4000 - 10],
    ['Shop/Buy', 2200 + 3000 - 5],
  ])('pinning %s puts it up front, and takes it off the list', (pin, tokens) => {
    expect(rows(run('lazy', BUY, { alwaysLoad: [pin] }))[0]).toEqual(['call', 0, tokens, 0, 50]);
  });

  test('the overhead is in every request', () => {
    expect(column(run('eager', BUY, { overhead: 7000 }), 'contextTokens')).toEqual([19_075, 19_325]);
  });

  test('lazy loses when a small catalog is all used', () => {
    const catalog = sizedCatalog({ shop: { buy: 100, sell: 100 } });
    const script = { turns: [turn([call('shop/buy'), call('shop/sell')])] };
    const { policies, verdict } = compare(catalog, { ...TOY, cache: 'off', script, policies: ['eager', 'lazy'] });
    expect(policies.map((row) => row.sessionInputTokens)).toEqual([
      2275 + 2525 + 2775,
      2195 + 2315 + 2565 + 2685 + 2935,
    ]);
    expect(verdict).toMatchObject({ best: 'eager', setting: 'ENABLE_TOOL_SEARCH=false' });
  });
});

describe('the cache', () => {
  const after = (gapSeconds, options) => rows(run('eager', [turn(), turn([], { gapSeconds })], options))[1];

  test('lasts for its lifetime and no longer', () => {
    expect(after(300)).toEqual(['reply', 0, 105, 12_075, 30]);
    expect(after(301)).toEqual(['reply', 0, 12_180, 0, 30]);
    expect(after(3600, { cache: '1h' })).toEqual(['reply', 0, 105, 12_075, 30]);
    expect(after(3601, { cache: '1h' })).toEqual(['reply', 0, 12_180, 0, 30]);
    expect(after(0, { cache: 'off' })).toEqual(['reply', 12_180, 0, 0, 30]);
  });

  test('an expired cache is paid for again', () => {
    expect(microUsd(run('eager', [turn(), turn([], { gapSeconds: 301 })]))).toBe((12_075 + 12_180) * 12.5 + 60 * 50);
  });

  test('a hit renews the lifetime', () => {
    const ledger = run('eager', [turn(), turn([], { gapSeconds: 290 }), turn([], { gapSeconds: 290 })]);
    expect(column(ledger, 'cacheReadTokens')).toEqual([0, 12_075, 12_180]);
  });

  test('a prefix under the minimum is not cached', () => {
    const ledger = run('lazy', BUY, { model: { ...MODEL, cacheMinimumTokens: 4096 } });
    expect(rows(ledger)).toEqual([
      ['search', 2200, 0, 0, 20],
      ['call', 0, 5220, 0, 50],
      ['reply', 0, 250, 5220, 30],
    ]);
    expect(microUsd(ledger)).toBe(2200 * 10 + 5470 * 12.5 + 5220 + 100 * 50);
  });

  test('a warm prefix under the minimum is not read', () => {
    const options = { warmPrefix: true, model: { ...MODEL, cacheMinimumTokens: 2150 } };
    expect(rows(run('lazy', [turn()], options))).toEqual([['reply', 0, 2200, 0, 30]]);
  });

  test('a warm prefix holds the tools and the system text, and not the list of names', () => {
    expect(rows(run('lazy', [turn()], { warmPrefix: true }))).toEqual([['reply', 0, 25 + 75, 2100, 30]]);
  });

  test('an unstable tool block is never read', () => {
    expect(column(run('eager', BUY, { unstableTools: true }), 'cacheReadTokens')).toEqual([0, 0]);
  });

  test.each([
    ['append', [2100, 2200, 5220, 5470, 6490]],
    ['rewrite', [2100, 0, 5220, 0, 6490]],
    ['rewrite-first', [2100, 2100, 5220, 5470, 6490]],
  ])('a load that does %s', (load, reads) => {
    const ledger = run('lazy', [turn([call('shop/buy'), call('shop/sell')])], { load, warmPrefix: true });
    expect(column(ledger, 'cacheReadTokens')).toEqual(reads);
  });

  test('a reconnecting server breaks it if up front, and appends its names if deferred', () => {
    const turns = [turn(), turn([], { reconnect: 'shop' })];
    expect(rows(run('eager', turns))[1]).toEqual(['reply', 0, 12_180, 0, 30]);
    expect(rows(run('lazy', turns))[1]).toEqual(['reply', 0, 105 + 10, 2200, 30]);
  });
});

describe('thresholds', () => {
  const opening = (policy, options) => {
    const { deferred, requests } = run(policy, [turn()], { window: 100_000, ...options });
    return [deferred, requests[0].contextTokens];
  };

  test('auto defers when the count less 500 reaches the line, and under it pays for the names too', () => {
    expect(opening('auto:9.5')).toEqual([true, 2200]);
    expect(opening('auto:9.501')).toEqual([false, 12_075 + 25]);
  });

  test('pinned tools do not count', () => {
    expect(opening('auto:8.5', { alwaysLoad: ['shop/sell'] })[0]).toBe(true);
    expect(opening('auto:8.6', { alwaysLoad: ['shop/sell'] })[0]).toBe(false);
  });

  test('without the counter, it takes 40,000 characters for 16,000 tokens', () => {
    expect(opening('auto:16', { counterFails: true })[0]).toBe(true);
    expect(opening('auto:16.1', { counterFails: true })[0]).toBe(false);
  });

  test('overflow keeps the servers that fit', () => {
    expect(opening('overflow:5')).toEqual([true, 2200 + 4000 - 10]);
  });

  test('a model without tool search is eager under every policy', () => {
    expect(opening('lazy', { model: { ...MODEL, supportsToolSearch: false } })).toEqual([false, 12_075]);
  });
});

describe('long sessions', () => {
  const kept = (sent, catalog) =>
    run('eager', [turn([sent])], {}, catalog).requests[1].components.conversation - 75 - 50;

  test('an oversized result is saved to a file', () => {
    expect(kept(call('shop/buy', 25_000, { resultChars: 50_000 }))).toBe(25_000);
    expect(kept(call('shop/buy', 25_001))).toBe(400);
    expect(kept(call('shop/buy', 12_000, { resultChars: 50_001 }))).toBe(400);
  });

  test('an annotation lifts that limit, up to 500,000 characters', () => {
    const catalog = sizedCatalog({ shop: { buy: 3000 } }, { buy: { maxResultChars: 900_000 } });
    expect(kept(call('shop/buy', 100_000, { resultChars: 500_000 }), catalog)).toBe(100_000);
    expect(kept(call('shop/buy', 100_000, { resultChars: 500_001 }), catalog)).toBe(400);
  });

  test('compaction is one more request, after which a tool is searched for again', () => {
    const turns = [turn([call('shop/buy', 15_000), call('shop/buy')])];
    expect(rows(run('lazy', turns, { window: 53_000, summaryTokens: 1000 }))).toEqual([
      ['search', 0, 2200, 0, 20],
      ['call', 0, 3020, 2200, 50],
      ['compaction', 0, 15_050, 5220, 1000],
      ['search', 0, 25 + 1000, 2100, 20],
      ['call', 0, 3020, 3125, 50],
      ['reply', 0, 250, 6145, 30],
    ]);
  });

  test('a subagent starts cold, loads its own tools and has a 5-minute cache', () => {
    const subagent = { turns: [turn([call('shop/buy', 200, { seconds: 400 })])] };
    const ledger = run('lazy', [turn([call('shop/buy'), { subagent, resultTokens: 40 }])], { cache: '1h' });
    expect(ledger.requests.map((row) => [row.depth, row.kind, row.contextTokens, row.cacheReadTokens])).toEqual([
      [0, 'search', 2200, 0],
      [0, 'call', 5220, 2200],
      [0, 'call', 5470, 5220],
      [1, 'search', 2200, 0],
      [1, 'call', 5220, 2200],
      [1, 'reply', 5470, 0],
      [0, 'reply', 5510, 5470],
    ]);
  });

  test('an opening context at the compaction line is infeasible, with its reason', () => {
    expect(run('eager', BUY, { window: 45_000 })).toMatchObject({
      requests: [],
      totals: null,
      infeasible: expect.stringContaining('12,000'),
    });
    expect(run('eager', BUY, { window: 45_001 }).infeasible).toBeNull();
  });

  test('a prompt that the window cannot hold stops the session', () => {
    const ledger = run('eager', [turn(), turn([], { promptTokens: 70_000 })], { window: 60_000 });
    expect(ledger.infeasible).toMatch(/turn 2 .* window holds 60,000/);
  });

  test('a need that no search finds is still charged', () => {
    const ledger = run('lazy', BUY, { search: () => [], attempts: 3 });
    expect(column(ledger, 'contextTokens')).toEqual([2200, 2220, 2240, 5260, 5510]);
    expect(ledger.totals).toMatchObject({ searches: 3, misses: 3, unfound: 1 });
  });

  test('every match stays in context, wanted or not', () => {
    const ledger = run('lazy', BUY, { search: 'regex', queries: [{ query: 'shop', expected: ['buy'] }] });
    expect(ledger.requests.map(({ components }) => components.loaded)).toEqual([0, 4000, 4000]);
  });

  test('a client with no list of names sends none, unless it searches by select', () => {
    const client = { ...CLIENT, listsNames: false };
    expect(run('lazy', [turn()], { client, search: 'bm25' }).requests[0].components.names).toBe(0);
    expect(run('lazy', [turn()], { client, search: 'select' }).requests[0].components.names).toBe(25);
  });
});

describe('prices', () => {
  const NONE = { inputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: 0 };
  const price = (model, usage, ...rates) => priceRequest(ratesOf(findModel(model), ...rates), { ...NONE, ...usage });

  test('a 1-hour write costs twice the input price', () => {
    expect(price('claude-opus-5', { cacheWriteTokens: 344_139 }, '1h')).toBeCloseTo(3.44139, 9);
  });

  test('batch is half price', () => {
    expect(price('claude-opus-5', { inputTokens: 1e6, outputTokens: 1e6 }, 'off', true)).toBe(15);
  });

  test('a long prompt multiplies every rate', () => {
    const usage = { cacheReadTokens: 100_000, outputTokens: 1000 };
    expect(price('claude-haiku-5-5', usage, '5m')).toBeCloseTo(0.0015, 12);
    expect(price('claude-haiku-5-5', { ...usage, inputTokens: 1 }, '5m')).toBeCloseTo(5 * 0.0015001, 12);
  });

  test.each(['claude-sonnet-4-5-20250929', 'claude-sonnet-4-5[1m]', 'Sonnet-4.5'])('%s is a known model', (id) => {
    expect(findModel(id).usdPerMillionTokens).toEqual({ input: 3, read: 0.3, output: 15 });
  });
});

test('on the hour cache, a long conversation is compacted while it lies idle', () => {
  const client = { ...CLIENT, idleCompaction: { cache: '1h', afterSeconds: 3000, fromTokens: 20_000 } };
  const kindsWith = (promptTokens, options) => {
    const script = { turns: [turn([], { promptTokens }), turn([], { gapSeconds: 4000 })] };
    return simulate(SHOP, { ...TOY, client, script, cache: '1h', ...options }).requests.map(({ kind }) => kind);
  };
  expect(kindsWith(30_000)).toEqual(['reply', 'compaction', 'reply']);
  for (const kinds of [kindsWith(10_000), kindsWith(30_000, { cache: '5m' })])
    expect(kinds).toEqual(['reply', 'reply']);
});
