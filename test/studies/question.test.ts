import { readFileSync } from 'node:fs';
import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import {
  advise,
  buildPlan,
  compare,
  count,
  findClient,
  findModel,
  loadCatalog,
  loadHistory,
  parseClient,
  priceRequest,
  ratesOf,
  replay,
  simulate,
} from '../../src/index.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { CLIENT, MODEL, SHOP, TOY, turn } from '../support/toy.js';
import { transcript } from '../support/transcript.js';
import { catalogOfSetup } from '../validate/setups.js';

const usdOf = ({ policies }, name) => policies.find(({ policy }) => policy === name).usdPerSession;
const TIME = { mcpServers: { time: { command: 'uvx', args: ['mcp-server-time'] } } };
const setupWith = (settings, rest = {}) =>
  catalogOfSetup({
    files: { 'project/.mcp.json': TIME, '.claude/settings.json': settings, ...rest.files },
    env: rest.env,
  });

describe('one question has one answer', () => {
  test("compare and sweep treat a workload file's overhead alike", async () => {
    const { json } = sandbox({ '.mcp.json': TIME, 'w.yaml': 'overhead: 30000\ntrials: 20' });
    const { cells } = await json('sweep .mcp.json --workload w.yaml --policies lazy --out out');
    expect(cells[0].rows[0].result.usdPerSession).toBe(
      usdOf(await json('compare .mcp.json --workload w.yaml'), 'lazy'),
    );
  });

  test('a subscriber gets the 1-hour cache, and the warm starts that go with it', () => {
    const catalog = setupWith({}, { files: { '.claude.json': { oauthAccount: {} } }, env: { ANTHROPIC_API_KEY: '' } });
    const [own, stated] = [{}, { cache: '1h', warmShare: 0.83 }].map((options) =>
      compare(catalog, { turns: 1, trials: 50, ...options }),
    );
    expect([own.cache, usdOf(own, 'lazy')]).toEqual(['1h', usdOf(stated, 'lazy')]);
  });

  test('a manifest repeats its rankings, workload and relative catalogs from another folder', async () => {
    const box = sandbox({ 'shop.json': readFileSync(BOOKSHOP, 'utf8'), 'w.yaml': 'trials: 7' });
    await box.run('search shop.json --export-queries q.jsonl');
    const lines = box
      .read('q.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    box.write('r.jsonl', lines.map(({ query, expected }) => JSON.stringify({ query, ranking: expected })).join('\n'));
    await box.run('sweep shop.json --client api --rankings r.jsonl --workload w.yaml --turns 1,2 --out out');
    const elsewhere = sandbox();
    expect((await elsewhere.run(['sweep', box.path('out/manifest.json'), '--out', 'again'])).code).toBe(0);
    expect(elsewhere.read('again/results.csv')).toBe(box.read('out/results.csv'));
    expect(elsewhere.csv('again/results.csv')[0]).toMatchObject({ search: 'rankings', trials: '7' });
  });

  test("each policy has its own cliff, and a threshold's is within a quarter of it", () => {
    const isNear = (current) =>
      compare(SHOP, { ...TOY, window: 200_000, trials: 2, policies: ['eager', current], current }).verdict
        .isCurrentNearCliff;
    // auto counts 9,500 tokens, which is 4.75% of the window. The servers are 4,000 and 6,000 tokens.
    expect(['auto:3.7', 'auto:4', 'auto:6', 'auto:6.5'].map(isNear)).toEqual([false, true, true, false]);
    expect(['overflow:5', 'overflow:10'].map(isNear)).toEqual([true, false]);
    const { verdict } = compare(loadCatalog(['time']), {
      policies: ['eager', 'overflow:1.3'],
      current: 'overflow:1.3',
      trials: 2,
    });
    expect(verdict.isCurrentNearCliff).toBe(false);
  });

  test("a model's record selects the client that its name does", () => {
    const clientWith = (model) => compare(loadCatalog(['time']), { model, trials: 1 }).client;
    expect(clientWith(findModel('gpt-5.5'))).toBe(clientWith('gpt-5.5'));
    expect(clientWith('gpt-5.5')).toMatch(/^codex/);
  });

  test('two policies from one function each get their own cost', () => {
    const under = (most) => ({
      name: `under-${most}`,
      kind: 'under',
      plan: (scenario) => buildPlan(scenario, { keeps: ({ tokens }) => tokens < most }),
    });
    const { policies } = compare(SHOP, {
      ...TOY,
      cache: 'off',
      script: { turns: [turn()] },
      policies: [under(2000), under(4000)],
    });
    // The second also sends buy: 3,000 tokens in place of a line of 5, at $10 a million.
    expect(policies[1].usdPerSession - policies[0].usdPerSession).toBeCloseTo(2995e-5, 9);
  });

  test('a swing gives what compare gives at that setting', () => {
    const catalog = loadCatalog(['slack']);
    const { high } = compare(catalog, { sensitivity: true, trials: 120 }).sensitivity.swings.find(
      ({ setting }) => setting === 'turns',
    );
    expect(high.savingPercent).toBe(
      compare(catalog, { turns: high.value, trials: 120 }).policies.at(-1).saving.percent.mean,
    );
  });

  test('a setting that does not exist is never advised', () => {
    const catalog = loadCatalog(['github']);
    const noSearch = { client: { ...CLIENT, searches: [] }, model: MODEL, trials: 5 };
    expect(compare(catalog, noSearch).policies.map(({ policy }) => policy)).toEqual(['eager', 'gateway']);
    expect(compare(catalog, { ...noSearch, policies: ['eager', 'lazy'] }).verdict.best).toBe('eager');
    expect(advise(catalog, noSearch).policy).toBe('eager');
    expect(compare(catalog, { client: 'api', search: 'select', preset: 'coding', trials: 5 }).verdict.best).toBe(
      'eager',
    );
  });

  test("a version 2 client record's layouts become renderings", () => {
    const { modes, billedAs, ...codex } = findClient('codex');
    const older = Object.entries(modes).map(([name, { naming, billedAs: billed, ...mode }]) => [
      name,
      { ...mode, layouts: { sent: naming, billed } },
    ]);
    const client = parseClient({ ...codex, version: 2, naming: 'codex', modes: Object.fromEntries(older) }, 'old.json');
    const catalog = loadCatalog(['slack']);
    expect(count(catalog, { client }).totalTokens).toBe(count(catalog, { client: 'codex' }).totalTokens);
  });
});

describe('prices', () => {
  const billOf = async (usage, extra) =>
    replay(await loadHistory([sandbox({ 't.jsonl': transcript('a', [{ usage, extra }]) }).path('t.jsonl')])).billed.usd;

  test('a 1-hour write costs twice the input price, and a batch half of all', async () => {
    // Opus 5 takes $5 for a million tokens of input, and $25 for a million of output.
    expect(await billOf([0, 100_000, 0, 1], { cache_creation: { ephemeral_1h_input_tokens: 100_000 } })).toBeCloseTo(
      1 + 25e-6,
      9,
    );
    expect(await billOf([0, 100_000, 0, 1], { service_tier: 'batch' })).toBeCloseTo((0.625 + 25e-6) / 2, 9);
  });

  test("GPT's cache writes cost 1.25 times the input price, except on 5.5", () => {
    const written = { inputTokens: 0, cacheWriteTokens: 100_000, cacheReadTokens: 0, outputTokens: 0 };
    expect(priceRequest(ratesOf(findModel('gpt-6.3-astra'), '30m'), written)).toBeCloseTo(0.8 * 1.25, 9);
    expect(priceRequest(ratesOf(findModel('gpt-5.5'), '24h'), written)).toBeCloseTo(0.5, 9);
  });
});

describe('a setup', () => {
  test("sets its subagents' cache", () => {
    const script = { turns: [turn([{ subagent: { turns: [turn([], { replyTokens: 0 })] } }])] };
    const [short, long] = [{}, { subagentPromptCacheTtl: '1h' }].map(
      (settings) => simulate(setupWith(settings), { script }).requests.find(({ depth }) => depth === 1).usd,
    );
    expect(long / short).toBeCloseTo(2 / 1.25, 9);
  });

  test('brings compaction forward by a percentage', () => {
    const catalog = setupWith({ env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '20' } });
    expect(simulate(catalog, { turns: 1 }).compactAtTokens).toBe(0.2 * 1_000_000);
  });
});

describe('advice', () => {
  const historyOf = (sessions, listed) => {
    const requests = [{ usage: [0, 30_000, 0, 50], calls: ['Read'] }, { usage: [0, 500, 30_000, 50] }];
    const box = sandbox(
      Object.fromEntries(
        range(sessions).map((index) => [`${index}.jsonl`, transcript(`s${index}`, requests, { listed })]),
      ),
    );
    return loadHistory([box.folder]);
  };
  const removals = async (...args) =>
    advise(setupWith({}), { history: await historyOf(...args), trials: 20 }).changes.filter(
      ({ kind }) => kind === 'remove-servers',
    ).length;

  test('removes a server only if five sessions had it and never used it', async () => {
    const listed = ['mcp__time__convert_time', 'mcp__time__get_current_time'];
    expect([await removals(5, listed), await removals(4, listed), await removals(5, ['WebFetch'])]).toEqual([1, 0, 0]);
  });

  test('is chosen on other sessions than it is priced on', () => {
    // Of one session each, some use the tool and some do not. Advice that was tuned on them would follow.
    const options = { ...TOY, usage: { 'shop/sell': 0.5 }, trials: 1, turns: 1 };
    const advised = range(8).map((seed) => advise(SHOP, { ...options, seed }));
    expect(
      new Set(advised.map((advice) => advice.advised.loadedTokens + advice.current.result.loadedTokens)).size,
    ).toBe(2);
    expect(new Set(advised.map(({ alwaysLoad }) => alwaysLoad.join())).size).toBe(1);
  });

  test('on the cache names the key that Claude Code reads', () => {
    // Every pause outlasts five minutes and not an hour.
    const { changes } = advise(setupWith({}), { pauseSeconds: 900, trials: 20 });
    expect(JSON.parse(changes.find(({ kind }) => kind === 'cache').lines.join(''))).toEqual({ promptCacheTtl: '1h' });
  });
});
