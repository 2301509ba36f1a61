import { expect, test } from 'vitest';
import { parametersOf } from '../../src/clients/codex/schema.js';
import { compare, findModel, loadCatalog, priceRequest, ratesOf } from '../../src/index.js';
import { typeOf } from '../../src/providers/openai/typescript.js';
import { expectRefusal, sandbox } from '../support/cli.js';
import { checkCodexSearches, checkCodexSessions } from '../validate/codex.js';
import { RECORDED, readJson, readLines } from '../validate/data.js';

const bundled = (name) => name;

test('43 recorded sessions have the same requests, each within 0.5%', () => {
  const { sameShape, worstError } = checkCodexSessions(readLines(`${RECORDED}/codex-sessions.jsonl`), bundled);
  expect([sameShape, worstError < 0.5]).toEqual([43, true]);
});

test('its BM25 returns the recorded first tool', () => {
  expect(checkCodexSearches(readJson(`${RECORDED}/codex-searches.json`), bundled)).toBeGreaterThanOrEqual(97);
});

test('a schema keeps only the known keywords, and loses its descriptions when it is too large', () => {
  const schemaWith = (description) => ({ properties: { b: { const: 1, description }, a: { minimum: 0 } } });
  const kept = (description) => JSON.stringify(parametersOf(schemaWith(description)).properties);
  expect(kept('B')).toBe('{"a":{"type":"number"},"b":{"type":"string","description":"B","enum":[1]}}');
  expect(kept('B'.repeat(5000))).not.toContain('description');
});

// Each of these was recorded from 0.177.4.
test.each([
  ['#/$defs/a~1b', 'a/b'],
  ['#/$defs/a~0b', 'a~b'],
  ['#/$defs/a%20b', 'a b'],
  ['#/$defs/Page%5BUser%5D', 'Page[User]'],
  ['#/%24defs/A', 'A'],
])('the reference %s keeps the definition %s, and has its type', ($ref, name) => {
  const schema = parametersOf({ properties: { x: { $ref } }, $defs: { [name]: { type: 'string' }, unused: {} } });
  expect([Object.keys(schema.$defs), typeOf(schema)]).toEqual([[name], '{ x?: string; }']);
});

test('a reference to an anchor is not taken for one to the whole schema', () => {
  expect(typeOf({ properties: { x: { $ref: '#node' } } })).toBe('{ x?: unknown; }');
});

test('a type is on one line unless it has comments, and a reference to itself ends', () => {
  const properties = { tags: { type: 'array', items: { type: 'string' } }, id: { type: 'integer' } };
  expect(typeOf({ properties, required: ['id'] })).toBe('{ id: number; tags?: Array<string>; }');
  expect(typeOf({ properties: { 'a-b': { description: 'Why.' } } })).toBe('{\n  // Why.\n  "a-b"?: unknown;\n}');
  expect(typeOf({ type: 'array', items: { $ref: '#' } })).toBe('Array<Array<Array<unknown>>>');
});

test('a long prompt doubles the input, and adds half to the output', () => {
  const usage = { inputTokens: 300_000, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: 10_000 };
  expect(priceRequest(ratesOf(findModel('gpt-5.5'), '24h'), usage)).toBeCloseTo(0.3 * 5 * 2 + 0.01 * 30 * 1.5, 9);
});

test('the model chooses the client and its mode, and bm25 is its own', () => {
  const contextOf = (options) => compare(loadCatalog(['slack']), { trials: 1, ...options });
  expect(contextOf({ model: 'gpt-5.5', search: 'bm25' })).toMatchObject({
    client: 'codex-0.177.4',
    search: 'codex-bm25',
  });
  expect(contextOf({ client: 'codex' })).toMatchObject({ model: 'gpt-6.3-astra', search: 'filter', cache: '30m' });
});

test('a found config selects Codex, and the advice is in its TOML', async () => {
  const entry = '[mcp_servers.notes]\ncommand = "uvx"\nargs = ["mcp-atlassian"]\n';
  const { json, run } = sandbox({
    'home/.codex/config.toml': `model = "gpt-6.2-sol"\n${entry}omit_tools_from = ["deferred"]`,
  });
  const { policies, current, verdict, model } = await json('compare --tools-needed 0');
  expect([model, current.policy, policies.map(({ policy }) => policy)]).toEqual([
    'gpt-6.2-sol',
    'eager',
    ['eager', 'lazy'],
  ]);
  expect(verdict.edit).toEqual({
    file: 'home/.codex/config.toml',
    lines: ['[mcp_servers.notes]', 'omit_tools_from = []'],
  });
  expectRefusal(await run('compare slack --client claude-code --model gpt-5.5'), '--client codex');
});
