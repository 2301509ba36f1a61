import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { lint, loadCatalog, parseCatalog } from '../../src/index.js';
import { BOOKSHOP, sandbox } from '../support/cli.js';
import { tool } from '../support/toy.js';

const serverOf = (tools, rest = {}) => parseCatalog({ server: 's', instructions: 'For books.', tools, ...rest });
const rulesOf = (...args) => lint(...args).findings.map(({ rule }) => rule);
const words = (count, stem = 'word') => range(count).map((index) => `${stem}${index}`);
const BLOCK = { type: 'object', description: words(60).join(' ') };
const withDefs = (name, properties) => ({ name, inputSchema: { type: 'object', properties, $defs: { block: BLOCK } } });
const sharing = (sentence) =>
  ['alpha', 'beta', 'gamma', 'delta'].map((name) => tool(name, `${words(20, name).join(' ')}. ${sentence}`));
const NOTICE = 'the whole of this service is brought to you by the finest bookshop in all of the northern counties.';
const twin = (name) => tool(name, 'Gives the sales of the shop for the period, by title and author.', { from: 'Date' });

test('a tidy server has no findings', () => {
  expect(rulesOf(loadCatalog([BOOKSHOP]))).toEqual([]);
});

test.each([
  ['description-cut', [tool('a', words(900).join(' '))]],
  ['unused-defs', [withDefs('a', {})]],
  ['repeated-defs', ['a', 'b'].map((name) => withDefs(name, { [name]: { $ref: '#/$defs/block' } }))],
  ['boilerplate', sharing(`Note that ${NOTICE}`)],
  ['near-duplicate', [twin('get_daily_sales'), twin('get_weekly_sales')]],
  ['name-rewritten', [tool('books.search')]],
  ['tool-dropped', [tool('a', '', { 'no spaces': '' })]],
  ['schema-rewritten', [{ name: 'a', inputSchema: { type: 'object', oneOf: [{ type: 'object' }] } }]],
  ['invalid-annotation', [tool('a', '', {}, { _meta: { 'anthropic/maxResultSizeChars': '9000' } })]],
  ['hard-to-find', range(12).map((index) => tool(`get${'_'.repeat(index + 1)}item`, 'Gets an item.'))],
])('%s has its tokens and its fix', (rule, tools) => {
  const finding = lint(serverOf(tools)).findings.find((candidate) => candidate.rule === rule);
  expect(finding).toMatchObject({ server: 's', fix: expect.stringMatching(/\w/) });
  expect(finding.tokens).toBeGreaterThan(0);
});

test('cut instructions show the words that are lost', () => {
  const { findings } = lint(serverOf([tool('ping')], { instructions: `${'x'.repeat(4096)} never shown here` }));
  expect(findings).toMatchObject([{ rule: 'instructions-cut', message: expect.stringContaining('3 words') }]);
});

test('repeated guidance is never called boilerplate', () => {
  expect(rulesOf(serverOf(sharing(`Do not use for gifts, since ${NOTICE}`)))).toEqual([]);
});

test('tools that read and tools that delete are never merged', () => {
  expect(rulesOf(serverOf([twin('get_daily_sales'), twin('delete_daily_sales')]))).toEqual([]);
});

test.each([
  ['cache-tool-order', [tool('b', 'As of 10:15.'), tool('ping', '', { x: '', y: '' })]],
  ['cache-key-order', [tool('ping', '', { y: '', x: '' }), tool('b', 'As of 10:15.')]],
  ['cache-timestamp', [tool('ping', '', { x: '', y: '' }), tool('b', 'As of 11:42.')]],
  ['cache-tool-set', [tool('b', 'As of 10:15.')]],
])('%s is found between two dumps, and priced', async (rule, tools) => {
  const { json } = sandbox({
    '1.json': [tool('ping', '', { x: '', y: '' }), tool('b', 'As of 10:15.')],
    '2.json': tools,
  });
  const { findings: all, code } = await json('lint 2.json --against 1.json --strict');
  const findings = all.filter((finding) => finding.rule.startsWith('cache'));
  expect([code, findings.map((finding) => finding.rule)]).toEqual([1, [rule]]);
  // The prefix is written at $5 a million, where it would have been read at $0.20.
  expect(findings[0].usd).toBeCloseTo(findings[0].tokens * 4.8e-6, 9);
});

test('a schema without "type": "object" is found under every client', () => {
  const catalog = serverOf([{ name: 'list_beds', inputSchema: {} }, tool('get_bed')]);
  const found = (client) =>
    lint(catalog, { client })
      .findings.map(({ rule, tool }) => `${rule} ${tool}`)
      .sort();
  expect(found('claude-code-2.1.358')).toEqual(['tool-dropped list_beds']);
  expect(found('claude-code-2.1.285')).toEqual(['tool-dropped get_bed', 'tool-dropped list_beds']);
  expect(found('api')).toEqual(['typeless-schema list_beds']);
  expect(rulesOf(serverOf([{ name: 'ping' }]))).toEqual(['typeless-schema']);
});

// "mcp__s__" is 8 characters.
test.each([
  [56, []],
  [57, ['name-too-long']],
  [120, ['name-too-long']],
  [121, ['tool-dropped']],
])('a name of %i characters gives %j', (length, rules) => {
  expect(rulesOf(serverOf([tool('x'.repeat(length), 'Waters beds.')]))).toEqual(rules);
});

test("under Codex, hard-to-find uses Codex's own search, in which a name is one word", () => {
  const rivals = range(9).map((index) => tool(`other${index}`, 'Gives the zebra count.'));
  const catalog = serverOf([tool('zebra_count', ''), ...rivals]);
  expect(['api', 'codex'].map((client) => rulesOf(catalog, { client }).includes('hard-to-find'))).toEqual([
    false,
    true,
  ]);
});

test('a definition behind an escaped reference is used', () => {
  const inputSchema = {
    type: 'object',
    properties: { a: { $ref: '#/$defs/Page%5BUser%5D' } },
    $defs: { 'Page[User]': BLOCK },
  };
  expect(rulesOf(serverOf([{ name: 'a', inputSchema }]))).not.toContain('unused-defs');
});
