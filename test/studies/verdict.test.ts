import { readFileSync } from 'node:fs';
import { range, sum } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { warmShareOf } from '../../src/engine/prompt-cache.js';
import { bundledExperiments, experimentPath } from '../../src/files/package.js';
import {
  advise,
  bundledServers,
  compare,
  count,
  formatComparison,
  lint,
  loadCatalog,
  mergeCatalogs,
  parseCatalog,
  simulate,
  whatIf,
} from '../../src/index.js';
import { buildScenario } from '../../src/policies/scenario.js';
import { sampleCatalog } from '../../src/studies/sweep/sample.js';
import { sandbox, unwrapped } from '../support/cli.js';
import { call, resolveSettings, SHOP, serverOf, TOY, tool, turn } from '../support/toy.js';
import { checkRealRuns } from '../validate/real-runs.js';

const API = { client: 'api', preset: 'coding', trials: 200 };
const lazyOf = (comparison) => comparison.policies.find(({ policy }) => policy === 'lazy');
const FIVE = ['github', 'slack', 'sentry', 'grafana', 'playwright'];

/** Twelve tools that no query tells apart, so that a search of 5 misses the last of them. */
const LOOKALIKES = serverOf(range(12).map((index) => tool('_'.repeat(index + 1), 'same '.repeat(400))));

describe('warm starts', () => {
  const script = { turns: [turn()] };
  // The first request is 12,000 tokens of prefix and a prompt of 75, and the reply is 30.
  const [cold, warm] = [12_075 * 12.5 + 30 * 50, 12_000 + 75 * 12.5 + 30 * 50].map((micro) => micro / 1e6);
  const eager = (options) =>
    compare(SHOP, { ...TOY, script, policies: ['eager'], ...options }).policies[0].usdPerSession;

  test('a script starts cold, unless a share is given', () => {
    expect(eager({})).toBeCloseTo(cold, 9);
    expect(eager({ warmPrefix: true })).toBeCloseTo(warm, 9);
    expect(eager({ warmShare: 0.4 })).toBeCloseTo(0.4 * warm + 0.6 * cold, 3);
  });

  test.each([
    ['5m', 0.29],
    ['1h', 0.83],
    ['off', 0],
  ])('generated sessions on a cache of %s start warm as often as measured', (cache, share) => {
    expect(warmShareOf(buildScenario(SHOP, resolveSettings({ ...TOY, cache })))).toBeCloseTo(share, 9);
  });

  test('the task preset is one warm prompt', () => {
    const { requests } = simulate(loadCatalog(['time']), { preset: 'task', policy: 'eager' });
    expect(new Set(requests.map((row) => row.turn))).toEqual(new Set([1]));
    expect(requests[0].cacheReadTokens).toBeGreaterThan(0);
  });

  test("a flag overrules a workload file's other spelling", async () => {
    const { json } = sandbox({ 'mine.yaml': 'warmShare: 0' });
    const { requests } = await json('simulate time --workload mine.yaml --warm-prefix --turns 1');
    expect(requests[0].cacheReadTokens).toBeGreaterThan(0);
  });

  test('each published run gets its real winner, within 25 points', () => {
    for (const { real, simulated } of checkRealRuns()) {
      expect(Math.sign(simulated)).toBe(Math.sign(real));
      expect(Math.abs(simulated - real)).toBeLessThan(25);
    }
  });
});

describe('a verdict', () => {
  test('says when a warm start would change it, as a second run confirms', () => {
    // Cold, eager writes 12,000 tokens. Warm, it reads them at a twelfth of the price, while lazy must write a definition.
    const options = { ...TOY, script: { turns: [turn([call('mail/send')])] }, policies: ['eager', 'lazy'] };
    const comparison = compare(SHOP, options);
    expect(comparison.verdict).toMatchObject({
      best: 'lazy',
      flips: [{ setting: 'warmShare', value: 1, best: 'eager' }],
    });
    expect(compare(SHOP, { ...options, warmShare: 1 }).verdict.best).toBe('eager');
    expect(unwrapped(formatComparison(comparison))).toContain('eager wins if every session starts warm');
  });

  test('does not advise a cheaper row that misses tools, and keeps misses out of the bill', () => {
    const comparison = compare(LOOKALIKES, { ...API, toolsNeeded: 1, limit: 1, attempts: 1 });
    const [eager, lazy] = [comparison.policies[0], lazyOf(comparison)];
    expect(lazy.failedShare).toBeGreaterThan(0.5);
    expect(lazy.usdPerSession).toBeLessThan(eager.usdPerSession);
    expect(lazy.usdPerMonth).toBeCloseTo(100 * lazy.usdPerSession, 9);
    expect(lazy.saving.percent.mean).toBeCloseTo(100 * (1 - lazy.usdPerSession / eager.usdPerSession), 9);
    expect(lazy.usdPerSuccess).toBeCloseTo(lazy.usdPerSession / (1 - lazy.failedShare), 9);
    expect(comparison.verdict.best).toBe('eager');
  });

  test('does not depend on the order of the files', () => {
    const [forward, backward] = [FIVE, FIVE.toReversed()].map((names) =>
      compare(loadCatalog(names), { client: 'api', search: 'bm25', otherSearches: ['regex'] }),
    );
    expect(backward.verdict).toEqual(forward.verdict);
    expect(backward.otherSearches[0].usdPerSession).toBe(forward.otherSearches[0].usdPerSession);
  });

  test("on Codex's code mode rests on one study", () => {
    expect(compare(loadCatalog(['slack']), { client: 'codex', trials: 5 }).verdict.restsOn).toContain('one study');
  });
});

describe('searches', () => {
  const needsAll = { turns: 1, toolsNeeded: 3, repeatCalls: 0, policy: 'lazy' };

  test("one select loads a turn's tools together", () => {
    expect(simulate(SHOP, { ...TOY, ...needsAll }).totals).toMatchObject({ searches: 1, loadedTokens: 10_000 });
  });

  test('code mode prints a small server whole, and cuts a large one to the cap on a result', () => {
    const loaded = (name) =>
      simulate(loadCatalog([name]), { ...needsAll, client: 'codex', toolsNeeded: 1, builtinSearches: 0 }).totals;
    const whole = (name) => count(loadCatalog([name]), { client: 'codex' }).totalTokens;
    expect(loaded('memory').loadedTokens).toBeGreaterThanOrEqual(whole('memory'));
    expect(loaded('github-all').loadedTokens).toBeLessThan(Math.min(whole('github-all'), 14_000));
  });

  test('with labels, sessions need the labelled tools alone, and a retry is another query', () => {
    const queries = [{ query: 'zzz', expected: ['slack_post_message'] }];
    const comparison = compare(loadCatalog(['slack', 'github']), { ...API, queries, attempts: 50 });
    expect(lazyOf(comparison).failedShare).toBe(0);
    expect(lazyOf(comparison).extraRoundTrips).toBeGreaterThanOrEqual(2);
    expect(comparison.notes.join()).toMatch(/Sessions need only the 1 of \d+ tools/);
  });

  test('a search of your own moves no other row', () => {
    const catalog = loadCatalog(['slack', 'github']);
    expect(compare(catalog, { ...API, otherSearches: [() => []] }).policies.map((row) => row.usdPerSession)).toEqual(
      compare(catalog, API).policies.map((row) => row.usdPerSession),
    );
  });

  test('nonsense descriptions do not raise recall', () => {
    const before = loadCatalog(FIVE);
    const nonsense = (own, index) => ({ ...own, description: { [`qx${index}a`]: 1, [`qx${index}b`]: 1 } });
    const after = {
      ...before,
      servers: before.servers.map((server) => ({ ...server, tools: server.tools.map(nonsense) })),
    };
    const { recallBefore, recallAfter } = whatIf(before, after, { ...API, trials: 5, noise: 0.5 }).findability;
    expect(recallAfter).toBeLessThan(recallBefore);
  });

  test('a large sample repeats no server while the library has others', () => {
    const { servers } = sampleCatalog(loadCatalog(['slack']), 1000, 1);
    const bundled = bundledServers().map(({ name }) => name);
    expect(sum(servers, ({ tools }) => tools.length)).toBe(1000);
    expect(servers.filter(({ name }) => !bundled.includes(name))).toEqual([]);
  });

  test('no bundled experiment changes the attempts', () => {
    for (const name of bundledExperiments()) expect(readFileSync(experimentPath(name), 'utf8')).not.toMatch(/attempts/);
  });
});

describe('advice', () => {
  test('for an API builder is one change, with JSON that names the real search tool', () => {
    const { changes, alwaysLoad, deferral } = advise(loadCatalog(FIVE), { client: 'api', overhead: 3000, trials: 200 });
    expect(alwaysLoad).toEqual([]);
    expect(changes.filter(({ kind }) => kind === 'policy')).toHaveLength(1);
    for (const { usdPerMonth } of changes) expect(usdPerMonth).toBeGreaterThan(0);
    expect(JSON.parse(changes[0].lines.join('')).tools[0]).toEqual({
      type: `tool_search_tool_${deferral.search}_20251119`,
      name: `tool_search_tool_${deferral.search}`,
    });
  });

  test('does not move with the seed', () => {
    const catalog = loadCatalog(['time', 'fetch', 'memory', 'github']);
    const options = { client: 'codex', usage: { time: 0.5, fetch: 0.3, memory: 0.4, github: 1 }, trials: 100 };
    const [first, ...others] = [1, 2, 3].map((seed) => advise(catalog, { ...options, seed }));
    for (const { settings, decision } of others) expect([settings, decision]).toEqual([first.settings, first.decision]);
  });
});

describe('lint', () => {
  const rulesOf = (catalog, options) => lint(catalog, options).findings.map(({ rule, server }) => `${server} ${rule}`);

  test('finds a tool that only other servers crowd out', () => {
    const crowd = range(8).map((index) => parseCatalog({ server: `a${index}`, tools: [tool('search', 'search')] }));
    const own = parseCatalog({ server: 'z', tools: [tool('search', 'search')] });
    expect(rulesOf(own, { client: 'api', search: 'regex' })).toEqual([]);
    expect(rulesOf(mergeCatalogs([...crowd, own]), { client: 'api', search: 'regex' })).toContain('z hard-to-find');
  });

  test('takes labelled queries', async () => {
    const { json } = sandbox({
      'q.csv': 'query,expected\nwhat hour is it,convert_time\nconvert time,convert_time\nzzz,get_current_time',
    });
    const { findings } = await json('lint time --queries q.csv');
    expect(findings.filter(({ rule }) => rule === 'hard-to-find').map((finding) => finding.tool)).toEqual([
      'get_current_time',
    ]);
  });

  test('flags a deferred server with no instructions', () => {
    const tools = [tool('get_weather', 'Gives the weather')];
    expect(rulesOf(serverOf(tools))).toEqual(['s no-instructions']);
    expect(rulesOf(serverOf(tools, { instructions: 'Use it for weather.' }))).toEqual([]);
    expect(rulesOf(serverOf(tools, { alwaysLoad: true }))).toEqual([]);
  });
});
