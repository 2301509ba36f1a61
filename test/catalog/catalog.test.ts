import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { renameServer } from '../../src/catalog/catalog.js';
import { CLIENT_IDS } from '../../src/clients/clients.js';
import {
  bundledServers,
  count,
  findClient,
  findModel,
  formatProfile,
  loadCatalog,
  parseCatalog,
  parseClient,
  parseModel,
  profileCatalog,
  simulate,
} from '../../src/index.js';
import { MODEL_IDS } from '../../src/providers/providers.js';
import { BOOKSHOP, expectRefusal, ROOT, sandbox } from '../support/cli.js';
import { serverOf, tool } from '../support/toy.js';
import { readJson } from '../validate/data.js';

const TOOLS = [tool('get_book', 'Gives one book.', { isbn: 'Thirteen digits' }), tool('ping')];
const anthropic = TOOLS.map(({ inputSchema, ...rest }) => ({ ...rest, input_schema: inputSchema }));
const openAi = TOOLS.map(({ inputSchema, ...rest }) => ({ ...rest, parameters: inputSchema }));
const keysOf = ({ servers }) => servers.flatMap(({ name, tools }) => tools.map((own) => `${name}/${own.name}`));

test.each([
  ['a tools/list result', { tools: TOOLS }],
  ['its JSON-RPC envelope', { jsonrpc: '2.0', id: 1, result: { tools: TOOLS } }],
  ['an array', TOOLS],
  ["Anthropic's array", anthropic],
  ["OpenAI's chat array", openAi.map((item) => ({ type: 'function', function: item }))],
  ["OpenAI's responses array", openAi.map((item) => ({ type: 'function', ...item }))],
  ['a request body', { model: 'm', messages: [], tools: [...anthropic, { type: 'web_search_1', name: 'web' }] }],
  ['a dump', { server: 's', instructions: null, tools: TOOLS }],
  ['a list of dumps', { servers: [{ server: 's', tools: TOOLS }] }],
  ['sent names', anthropic.map((item) => ({ ...item, name: `mcp__s__${item.name}` }))],
])('%s is a catalog', (_, document) => {
  expect(parseCatalog(document, 's').servers).toMatchObject([{ name: 's', tools: TOOLS }]);
});

test('nulls, repeats, odd names and Chinese all load', () => {
  const catalog = serverOf([
    { name: 'a', description: null, inputSchema: null },
    { name: 'a', description: 'Again.' },
    { name: '__proto__' },
    { name: '查询 天气', description: '查询城市的天气' },
  ]);
  expect(keysOf(catalog)).toEqual(['s/a', 's/__proto__', 's/查询 天气']);
  expect(catalog.servers[0].tools[0].description).toBe('');
  expect(catalog.warnings).toEqual([expect.stringContaining('repeats a')]);
  expect(count(catalog).tools.every(({ tokens }) => tokens > 0)).toBe(true);
});

test('a folder is all of its catalogs, each named after its file', () => {
  const { folder } = sandbox({ 'a.json': TOOLS, 'b.JSON': [TOOLS[1]], 'package.json': { name: 'x' }, 'notes.txt': '' });
  expect(keysOf(loadCatalog([folder]))).toEqual(['a/get_book', 'a/ping', 'b/ping']);
});

test('a byte-order mark, CRLF, comments and trailing commas change nothing', () => {
  const messy = `\ufeff// Mine\r\n${JSON.stringify({ Tools: TOOLS }, null, 2).replace(/\n}$/, ',\n}').replaceAll('\n', '\r\n')}`;
  const { path } = sandbox({ 'clean/s.json': { tools: TOOLS }, 'messy/s.json': messy });
  expect(loadCatalog([path('messy/s.json')])).toEqual(loadCatalog([path('clean/s.json')]));
});

describe('a profile', () => {
  const long = 'Sorts the post into pigeonholes, and then has tea. '.repeat(400);
  const source = serverOf([...readJson(BOOKSHOP).tools, tool('long', long, { 'a.b': 'ﬁne' })], { instructions: long });
  const text = formatProfile(profileCatalog(source));
  const profile = parseCatalog(JSON.parse(text));

  test.each(['claude-code-2.1.358', 'claude-code-2.1.285', 'api'])('counts as its source does under %s', (client) => {
    for (const tokenizer of ['claude', 'o200k', 'chars'])
      expect(count(profile, { client, tokenizer })).toEqual(count(source, { client, tokenizer }));
  });

  test('is marked as an estimate under another cap', () => {
    const [estimate, truth] = [profile, source].map((catalog) => count(catalog, { descriptionCap: 3000 }));
    expect(estimate.warnings.join()).toContain('estimates');
    expect(Math.abs(estimate.totalTokens / truth.totalTokens - 1)).toBeLessThan(0.01);
  });

  test.each(['my-shop_2', 'x'])('counts as its source does when renamed to %s', (name) => {
    const renamed = ({ servers, ...rest }) => ({ ...rest, servers: [renameServer(servers[0], name)] });
    for (const options of [{}, { model: 'claude-haiku-4-5' }, { tokenizer: 'o200k' }])
      expect(count(renamed(profile), options)).toEqual(count(renamed(source), options));
  });

  test('estimates a rendering that it lacks from its parts, and says so', () => {
    const lacking = JSON.parse(text, (key, value) => (key === 'bare' ? undefined : value));
    const [estimate, truth] = [parseCatalog(lacking), source].map((catalog) => count(catalog, { client: 'api' }));
    expect(estimate.warnings.join()).toContain('estimates');
    expect(Math.abs(estimate.totalTokens / truth.totalTokens - 1)).toBeLessThan(0.02);
  });

  test('holds no sentence', () => {
    expect(text).toContain('pigeonholes');
    expect(text).not.toMatch(/\w \w/);
  });

  test('is saved by count, which says what it reveals', async () => {
    const { run, json } = sandbox();
    expect((await run(['count', BOOKSHOP, '--save-profile', 'p.json'])).stderr).toContain('vocabulary');
    expect(await json('count p.json')).toEqual(await json(['count', BOOKSHOP]));
  });

  test('of a later version is refused', async () => {
    const { run } = sandbox({ 'p.json': { ...JSON.parse(text), version: 3 } });
    expectRefusal(await run('count p.json'), 'p.json', 'version 3', 'Upgrade');
  });
});

test('the bundled profiles pass their schema, and name their source and credit', () => {
  expect(readdirSync(`${ROOT}/catalogs`).filter((name) => name.endsWith('.json'))).toHaveLength(130);
  expect(loadCatalog([`${ROOT}/catalogs`]).servers).toEqual(expect.arrayContaining(bundledServers()));
  for (const { source } of bundledServers())
    expect(source).toMatchObject({
      package: expect.any(String),
      credit: expect.any(String),
    });
});

test('the bundled clients and models pass their schemas, and leave nothing to a default', () => {
  for (const id of CLIENT_IDS) expect(parseClient(findClient(id), id)).toEqual(findClient(id));
  for (const id of MODEL_IDS) expect(parseModel(findModel(id), id)).toEqual(findModel(id));
});

test("a request's built-ins are left to the baseline, but a server may have tools of those names", () => {
  const tools = ['Read', 'Write', 'Edit', 'Bash', 'WebFetch', 'deploy'].map((name) => tool(name));
  const sent = (catalog) => [catalog, profileCatalog(catalog)].map((form) => count(form).toolCount);
  expect(sent(serverOf(tools))).toEqual([6, 6]);
  expect(sent(parseCatalog({ model: 'claude-opus-5', tools }))).toEqual([1, 1]);
});

test('leaving out a server that could not be sized completes the result', async () => {
  const { json } = sandbox({ 'c.json': { mcpServers: { mine: { command: 'mine' } } } });
  expect(await json('count c.json slack')).toMatchObject({ code: 0, incomplete: true });
  expect(await json('count c.json slack --without mine')).toMatchObject({ code: 0, incomplete: false });
});

describe('pins', () => {
  const upFront = (alwaysLoad, client) => {
    const catalog = serverOf([tool('a', '', {}, { _meta: { 'anthropic/alwaysLoad': true } }), tool('b')], {
      alwaysLoad,
    });
    const { upFront } = simulate(catalog, { client, turns: 1 }).requests[0].components;
    return upFront / count(catalog, { client }).tools[0].tokens;
  };

  test("come from a tool's _meta, or its server's config", () => {
    expect(upFront(undefined)).toBe(1);
    expect(upFront(true)).toBe(2);
  });

  test('are overruled by alwaysLoad: false, after 2.1.285', () => {
    expect(upFront(false, 'claude-code-2.1.358')).toBe(0);
    expect(upFront(false, 'claude-code-2.1.285')).toBe(1);
  });
});
