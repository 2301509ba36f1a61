// What people who build on the API ask: their workload, their search, and what a miss costs.
import { range } from 'd3-array';
import { expect, test } from 'vitest';
import {
  compare,
  loadCatalog,
  measureRecall,
  parseCatalog,
  parseExperiment,
  Sweep,
  searchBy,
  seededQueries,
  simulate,
} from '../../src/index.js';
import { BOOKSHOP, expectRefusal, sandbox } from '../support/cli.js';
import { call, SHOP, sizedCatalog, TOY, turn } from '../support/toy.js';

const books = loadCatalog([BOOKSHOP]);

test('a search that never finds its tool is never advised', () => {
  const { verdict, policies } = compare(books, { client: 'api', search: () => [], trials: 10 });
  expect([verdict.best, policies[1].failedShare, policies[1].usdPerSuccess]).toEqual(['eager', 1, null]);
});

test('the order of searches does not decide the verdict', () => {
  const searches = ['bm25', searchBy('blind', () => [])];
  const bestOf = ([search, other]) =>
    compare(loadCatalog(['github-all', 'grafana']), {
      client: 'api',
      search,
      otherSearches: [other],
      attempts: 6,
      trials: 50,
    }).verdict;
  for (const order of [searches, searches.toReversed()])
    expect(bestOf(order)).toMatchObject({ best: 'lazy', search: 'bm25' });
});

test('a shared prefix outlasts a pause, and a warm one does not', () => {
  const script = { turns: [turn(), turn([], { gapSeconds: 600 })] };
  const readsWith = (options) =>
    simulate(SHOP, { ...TOY, script, policy: 'eager', ...options }).requests.map((row) => row.cacheReadTokens);
  expect([readsWith({ warmPrefix: true }), readsWith({ sharedPrefix: true })]).toEqual([
    [12_000, 0],
    [12_000, 12_000],
  ]);
});

test('the API has the chat preset, in which every call is to a server, unless there is a script', () => {
  const { requests } = simulate(books, { client: 'api', policy: 'eager' });
  expect(requests.filter(({ kind, tool }) => kind === 'call' && !tool)).toEqual([]);
  const scripted = compare(books, { client: 'api', script: { turns: [turn([call('get_book')])] } });
  expect([compare(books, { client: 'api' }).sessionsPerMonth, scripted.sessionsPerMonth]).toEqual([100_000, 100]);
});

test("by popularity, a server's first of two tools is needed two times in three", () => {
  const catalog = sizedCatalog({ shop: { first: 3000, second: 0 } });
  const options = { ...TOY, search: searchBy('exact', (query) => [query]), toolsNeeded: 1, popularity: 1, turns: 1 };
  const queries = ['first', 'second'].map((name) => ({ query: name, expected: [name] }));
  const [lazy] = compare(catalog, { ...options, queries, policies: ['lazy'], trials: 3000 }).policies;
  expect(lazy.loadedTokens / 3000).toBeCloseTo(2 / 3, 1);
});

test('exported queries come back as rankings, and are priced beside BM25', async () => {
  const { run, json, read, write } = sandbox();
  await run('search memory --export-queries q.jsonl');
  const records = read('q.jsonl').trim().split('\n').map(JSON.parse);
  const rankingOf = ({ query }) => records.flatMap((record) => (record.query === query ? record.expected : []));
  const lines = records.map((record) => JSON.stringify({ ...record, ranking: rankingOf(record) }));
  write('r.jsonl', lines.join('\n'));
  write('short.jsonl', lines[0]);
  expect([records.length, (await json('search memory --rankings r.jsonl')).recall]).toEqual([9 * 16, 1]);
  const { otherSearches } = await json('compare memory --client api --rankings r.jsonl');
  expect(otherSearches).toMatchObject([{ search: 'rankings', failedShare: 0 }]);
  expectRefusal(await run('compare memory --client api --rankings short.jsonl'), 'has no ranking for');
});

test('a query in prose becomes a pattern, unless it has one', () => {
  const recallOf = (labelled) => measureRecall(books, [labelled], { client: 'api', search: 'regex' }).recall;
  const labelled = { query: 'Please place an order for me?', expected: ['place_order'] };
  expect([recallOf(labelled), recallOf({ ...labelled, pattern: 'zebra' })]).toEqual([1, 0]);
});

test('the verdict is the other one past the point where sensitivity says that it flips', () => {
  const options = { client: 'api', trials: 100 };
  const catalog = loadCatalog(['github']);
  const { savingPercent, swings } = compare(catalog, { ...options, sensitivity: true }).sensitivity;
  const { flipsAt } = swings.find(({ setting }) => setting === 'toolsNeeded');
  const [eager, lazy] = compare(catalog, { ...options, toolsNeeded: flipsAt }).policies;
  expect(Math.sign(eager.usdPerSuccess - lazy.usdPerSuccess)).toBe(-Math.sign(savingPercent));
});

test.each([1, 2, 3])("under seed %i, samples of a catalog have the pool's mean size", (seed) => {
  const sizes = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`t${index}`, 10 * index + 5]));
  const document = { servers: ['pool'], catalogSize: 10, policies: ['eager'], seed, trials: 40 };
  const sweep = new Sweep(parseExperiment({ document }), new Map([['pool', sizedCatalog({ shop: sizes })]]), TOY);
  expect(sweep.run(0).definitionTokens).toBeCloseTo(10 * 1000, -2);
});

test('a result that goes to a file is remarked on', () => {
  const notesWith = (resultTokens) => compare(SHOP, { ...TOY, resultTokens, trials: 1 }).notes.join();
  expect([30_000, 300].map((tokens) => notesWith(tokens).includes('saves it to a file'))).toEqual([true, false]);
});

test('a sweep and compare give one saving where sessions miss tools, and such a row is not advised', () => {
  const [catalog, options] = [
    loadCatalog(['github-all']),
    { client: 'api', noise: 0.95, attempts: 1, sharedPrefix: false, trials: 100 },
  ];
  const { policies, verdict } = compare(catalog, options);
  const [eager, lazy] = policies;
  const document = { servers: ['all'], ...options };
  const { result } = new Sweep(parseExperiment({ document }), new Map([['all', catalog]])).run(0).rows[1];
  expect(result.saving.amount.mean).toBeCloseTo(eager.usdPerSession - lazy.usdPerSession, 9);
  expect([lazy.failedShare > 0.5, verdict.best]).toEqual([true, 'eager']);
});

test('the preset shares its prefix as often as sessions come within a lifetime of the cache', () => {
  const workload = { preset: 'chat', turns: 1, requestsPerTurn: 1, toolsNeeded: 0, policies: ['eager'], trials: 4000 };
  const costWith = (options) => compare(SHOP, { ...TOY, ...workload, ...options }).policies[0].usdPerSession;
  const [cold, shared] = [false, true].map((warmPrefix) => costWith({ warmPrefix }));
  const shareAt = (sessionsPerMonth) => (cold - costWith({ sessionsPerMonth })) / (cold - shared);
  // Thirty days are 8,640 times five minutes, so at that volume a Poisson process leaves 1 in e cold.
  expect(shareAt(8640)).toBeCloseTo(1 - 1 / Math.E, 1);
  expect([shareAt(1), shareAt(200_000)]).toEqual([expect.closeTo(0, 2), expect.closeTo(1, 9)]);
});

test("on the API, a request's own model, system prompt, search and policy are what the user has", () => {
  const tools = [
    { type: 'tool_search_tool_regex_20251119', name: 'tool_search_tool_regex' },
    { name: 'buy', input_schema: { type: 'object' }, defer_loading: true },
  ];
  const body = { model: 'claude-haiku-4-5', tools };
  const studied = (document, options) =>
    compare(parseCatalog(document), { client: 'api', tokenizer: 'chars', trials: 1, ...options });
  const [bare, prompted] = [body, { ...body, system: [{ type: 'text', text: 'x'.repeat(3700) }] }].map((one) =>
    studied(one),
  );
  expect(prompted).toMatchObject({ model: 'claude-haiku-4-5', search: 'regex', current: { policy: 'lazy' } });
  expect(prompted.policies[0].firstRequestTokens - bare.policies[0].firstRequestTokens).toBe(1000);
  expect(studied(body, { model: 'opus-5', search: 'bm25' })).toMatchObject({ model: 'claude-opus-5', search: 'bm25' });
  expect(studied(tools.slice(1)).current.policy).toBe('lazy');
  expect(studied(body, { client: 'claude-code' }).notes[0]).toContain('--client api');
});

test("an interval covers other seeds' savings where searches fail", () => {
  const catalog = loadCatalog(['context7', 'github']);
  const savingOn = (seed, trials) =>
    compare(catalog, { client: 'api', noise: 0.7, seed, trials }).policies[1].saving.percent;
  const truth = savingOn(0, 6000).mean;
  const covering = range(1, 21)
    .map((seed) => savingOn(seed, 200))
    .filter(({ low, high }) => low < truth && truth < high);
  // Of 20 intervals at 95%, fewer than 17 cover it once in 60 times.
  expect(covering.length).toBeGreaterThanOrEqual(17);
});

test("a user's own search is asked only the seeded queries, so that their answers can be looked up", () => {
  const asked = new Set();
  const search = searchBy('looked-up', (query) => {
    asked.add(query);
    return [];
  });
  compare(books, { client: 'api', search, trials: 100 });
  expect(seededQueries(books).map(({ query }) => query)).toEqual(expect.arrayContaining([...asked]));
  expect(asked.size).toBeGreaterThan(16);
});
