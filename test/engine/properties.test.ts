import { sum } from 'd3-array';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairedSaving } from '../../src/engine/statistics.js';
import { compare, loadCatalog, parseExperiment, Sweep, simulate } from '../../src/index.js';
import { resultsCsv } from '../../src/report/csv.js';
import { quantilesOf } from '../../src/workload/distribution.js';

const catalog = loadCatalog(['memory', 'slack', 'filesystem', 'postgres']);
const settings = fc.record({
  client: fc.constantFrom('claude-code', 'claude-code-2.1.285', 'api'),
  model: fc.constantFrom('claude-opus-5-6', 'claude-haiku-4-5', 'claude-haiku-5-5'),
  search: fc.constantFrom('select', 'keyword', 'bm25', 'regex'),
  cache: fc.constantFrom('5m', '1h', 'off'),
  load: fc.constantFrom('append', 'rewrite', 'rewrite-first'),
  window: fc.constantFrom(undefined, 90_000, 200_000),
  alwaysLoad: fc.subarray(['memory', 'postgres/query']),
  warmPrefix: fc.boolean(),
  turns: fc.integer({ min: 1, max: 8 }),
  toolsNeeded: fc.nat(10),
  subagents: fc.nat(2),
  reconnects: fc.nat(2),
  seed: fc.nat(),
});
const policy = fc.constantFrom('eager', 'lazy', 'auto:1', 'auto:10', 'overflow:1');
const holds = (...parts) => fc.assert(fc.property(...parts), { numRuns: 60 });

test('the components, and the billed kinds, each add up to the context', () => {
  holds(settings, policy, (options, policy) => {
    const { requests, totals, windowTokens } = simulate(catalog, { ...options, policy });
    expect(requests.length).toBeGreaterThan(0);
    for (const { contextTokens, components, inputTokens, cacheWriteTokens, cacheReadTokens } of requests) {
      const parts = [...Object.values(components), inputTokens, cacheWriteTokens, cacheReadTokens];
      expect(parts.every((part) => Number.isInteger(part) && part >= 0)).toBe(true);
      expect(sum(Object.values(components))).toBe(contextTokens);
      expect(inputTokens + cacheWriteTokens + cacheReadTokens).toBe(contextTokens);
      expect(contextTokens).toBeLessThanOrEqual(windowTokens);
    }
    if (totals) expect(totals.usd).toBeCloseTo(sum(requests.map(({ usd }) => usd)), 9);
  });
});

test('auto:0 is lazy, and auto:100 is eager', () => {
  holds(settings, (options) => {
    const under = (policy) => simulate(catalog, { ...options, policy }).requests;
    expect(under('auto:0')).toEqual(under('lazy'));
    expect(under('auto:100')).toEqual(under('eager'));
  });
});

test('every policy does the same work', () => {
  holds(settings, policy, (options, policy) => {
    const work = (name) =>
      simulate(catalog, { ...options, window: 1e8, model: 'claude-opus-5', policy: name })
        .requests.filter(({ kind }) => kind === 'call' || kind === 'reply')
        .map(({ turn, tool, outputTokens }) => [turn, tool, outputTokens]);
    expect(work(policy)).toEqual(work('eager'));
  });
});

test('the same seed gives the same bytes, and another seed does not', () => {
  holds(settings, (options) => {
    const bytes = (source, seed) => JSON.stringify(compare(source, { ...options, seed, trials: 4 }));
    expect(bytes(structuredClone(catalog), options.seed)).toBe(bytes(catalog, options.seed));
    expect(bytes(catalog, options.seed + 1)).not.toBe(bytes(catalog, options.seed));
  });
});

test('adding cells or policies changes no other result', () => {
  const lines = (document) => {
    const experiment = parseExperiment({ document: { servers: ['all'], trials: 5, ...document } });
    return [...new Sweep(experiment, new Map([['all', structuredClone(catalog)]]))]
      .map(resultsCsv)
      .join('')
      .split('\n');
  };
  fc.assert(
    fc.property(settings, (options) => {
      const fixed = { ...options, limit: 3, policies: ['lazy'] };
      const more = { turns: [9, options.turns], limit: [5, 3], policies: ['auto:1', 'lazy', 'eager'] };
      expect(lines({ ...fixed, ...more })).toEqual(expect.arrayContaining(lines(fixed)));
    }),
    { numRuns: 20 },
  );
});

test('a session uses as many distinct server tools as it needs', () => {
  holds(settings, (options) => {
    const { requests } = simulate(catalog, { ...options, window: 1e8, policy: 'eager' });
    const used = new Set(requests.flatMap(({ tool }) => (tool && !tool.startsWith('builtin/') ? tool : [])));
    expect(used.size).toBe(options.toolsNeeded);
  });
});

test.each([
  { median: 6, mean: 13.4, p90: 35 },
  { median: 730, mean: 1374, p90: 3151 },
  { median: 282, mean: 676, p90: 1560 },
  { median: 156, mean: 2167, p90: 2652 },
])('draws have the measured spread %o', (spread) => {
  const values = quantilesOf(spread);
  const drawn = { median: values[512], mean: sum(values) / 1024, p90: values[921] };
  for (const key of Object.keys(spread)) expect(Math.abs(drawn[key] / spread[key] - 1)).toBeLessThan(0.02);
});

test("a saving's interval is Student's, and a small or uncertain saving is a tie", () => {
  const saving = (...candidate) => pairedSaving(new Float64Array(3).fill(100), Float64Array.from(candidate));
  const margin = 4.303 / Math.sqrt(3);
  expect(saving(89, 90, 91)).toMatchObject({
    amount: { mean: 10, low: expect.closeTo(10 - margin), high: expect.closeTo(10 + margin) },
    isTie: false,
  });
  expect(saving(99, 99, 99).isTie).toBe(true);
  expect(saving(60, 90, 120).isTie).toBe(true);
});
