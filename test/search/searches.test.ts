import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import createEngine from 'wink-bm25-text-search';
import { loadCatalog, measureRecall, profileCatalog, SearchError, search } from '../../src/index.js';
import { createBm25 } from '../../src/search/bm25.js';
import { createRegex } from '../../src/search/regex/regex.js';
import { BOOKSHOP } from '../support/cli.js';
import { serverOf, tool } from '../support/toy.js';
import { RECORDED, readJson } from '../validate/data.js';

const bookshop = loadCatalog([BOOKSHOP]);
const found = (catalog, kind, query, options) => {
  const { matches, error } = search(catalog, query, { client: 'api', search: kind, ...options });
  return error ?? matches.map(({ tool_name }) => tool_name);
};
const searchables = (descriptions) =>
  descriptions.map((description) => ({ name: '', sentName: '', role: 'mcp', source: tool('', description) }));

describe('regex', () => {
  const { texts, answers } = readJson(`${RECORDED}/python-regex.json`);
  const answerOf = (rank, pattern) => {
    try {
      const matches = rank(pattern, texts.length);
      return texts.map((_, index) => Number(matches.includes(index))).join('');
    } catch (error) {
      if (!(error instanceof SearchError)) throw error;
      return error.code === 'invalid_tool_input' ? 'error' : 'unsupported';
    }
  };

  test("answers as Python's re does, or says that it cannot", () => {
    const rank = createRegex(searchables(texts));
    const unsupported = ['(?a)école', '(?-i:A)', '(a)?(?(1)b|z)', '(a)?\\1b', '\\N{DIGIT TWO}'];
    const expected = { ...answers, ...Object.fromEntries(unsupported.map((pattern) => [pattern, 'unsupported'])) };
    // The one known difference: JavaScript folds the Kelvin sign to K even where Python's flag `a` would not.
    expected['(?a)^\\w+$'] = [...answers['(?a)^\\w+$']].with(texts.indexOf('\u212a'), '1').join('');
    const given = Object.keys(answers).map((pattern) => [pattern, answerOf(rank, pattern)]);
    expect(Object.fromEntries(given)).toEqual(expected);
  });

  test('gives any pattern an answer or an error code', () => {
    const rank = createRegex(searchables(texts));
    const unit = fc.constantFrom(...'ab1,-^$.*+?|()[]{}\\<>=!:#Psxé😀', '(?', '(?P<n>', '\\b', '\\1');
    fc.assert(
      fc.property(fc.string({ unit }), (pattern) => /^([01]+|error|unsupported)$/.test(answerOf(rank, pattern))),
      { numRuns: 3000 },
    );
  });

  test('searches each field by itself, at any depth, in catalog order', () => {
    expect(found(bookshop, 'regex', 'ISBN')).toEqual(['search_books', 'get_book', 'place_order']);
    expect(found(bookshop, 'regex', '^how many')).toEqual(['place_order']);
    expect(found(bookshop, 'regex', 'courier.*orderId')).toEqual([]);
  });

  test("sees a profile's words, but not their order", () => {
    expect(found(bookshop, 'regex', 'courier.*delivery')).toEqual([]);
    expect(found(profileCatalog(bookshop), 'regex', 'courier.*delivery')).toEqual(['track_parcel']);
  });

  test('reports a pattern that never ends as an error, not a miss', () => {
    expect(found(serverOf([tool('t', `${'a'.repeat(60)}!`)]), 'regex', '(a+)+$')).toBe('execution_time_exceeded');
  });
});

describe('BM25', () => {
  test("ranks as wink's own search does", () => {
    const words = fc.array(fc.constantFrom('red', 'green', 'pink', 'gold', 'teal', 'tan'), { minLength: 1 });
    fc.assert(
      fc.property(fc.array(words, { minLength: 3 }), words, (documents, query) => {
        const engine = createEngine();
        engine.defineConfig({ fldWeights: { description: 2 } });
        engine.definePrepTasks([(text) => text.split(',')]);
        for (const [id, document] of documents.entries()) engine.addDoc({ description: document.join() }, id);
        engine.consolidate(9);
        const rank = createBm25(searchables(documents.map((document) => document.join(' '))));
        expect(rank(query.join(' '), 4)).toEqual(engine.search(query.join(), 4).map(([id]) => Number(id)));
      }),
    );
  });

  test('weighs a name over a description, and a description over an argument', () => {
    const tools = [
      tool('one', 'red', { tan: 'gold' }),
      tool('two', 'gold', { tan: 'red' }),
      tool('gold', 'red', { tan: 'pink' }),
    ];
    expect(found(serverOf(tools), 'bm25', 'gold')).toEqual(['gold', 'two', 'one']);
  });

  test('stems words, splits names, and leaves out zero scores', () => {
    expect(found(bookshop, 'bm25', 'tracking parcels')).toEqual(['track_parcel']);
    expect(found(serverOf([tool('getHTTPStatus'), tool('constructor')]), 'bm25', 'http')).toEqual(['getHTTPStatus']);
    expect(found(bookshop, 'bm25', 'constructor __proto__')).toEqual([]);
  });

  test('ranks a profile as it ranks its source', () => {
    const profile = profileCatalog(bookshop);
    for (const query of ['order books by isbn', 'stock price', 'month sales address', 'ship'])
      expect(found(profile, 'bm25', query)).toEqual(found(bookshop, 'bm25', query));
  });
});

describe("Claude Code's search", () => {
  const catalog = serverOf([
    tool('zip_file', 'Packs things.'),
    tool('unzipper', 'Opens things.'),
    tool('archive', 'Makes a zip.', { parrot: 'A parrot' }),
    tool('hinted', '', {}, { _meta: { 'anthropic/searchHint': 'walrus' } }),
  ]);
  const names = (query) => found(catalog, 'keyword', query, { client: 'claude-code' }).map((name) => name.slice(8));

  test.each([
    ['ZIP', ['zip_file', 'unzipper', 'archive']],
    ['+packs zip', ['zip_file']],
    ['walrus', ['hinted']],
    ['parrot', []],
    ['select:archive,nothing,mcp__s__hinted', ['archive', 'hinted']],
    ['mcp__s__un', ['unzipper']],
  ])('%s', (query, expected) => expect(names(query)).toEqual(expected));
});

test.each([
  ['regex', 200],
  ['bm25', 500],
])('a %s query can have %i characters', (kind, most) => {
  expect(found(bookshop, kind, 'q'.repeat(most))).toEqual([]);
  expect(found(bookshop, kind, 'q'.repeat(most + 1))).toBe('invalid_tool_input');
});

test.each([1, 2, 10_000])('every search works on %i tools', (size) => {
  const catalog = serverOf(Array.from({ length: size }, (_, index) => tool(`t${index}x`, 'A widget.')));
  const last = `t${size - 1}x`;
  for (const kind of ['bm25', 'regex', 'select', 'keyword']) expect(found(catalog, kind, last)).toEqual([last]);
  expect(found(catalog, 'bm25', 'widget')).toHaveLength(Math.min(size, 5));
  expect(found(catalog, 'regex', 'widget', { limit: 10_000 })).toHaveLength(size);
});

test('recall, rank and misses follow from labelled queries', () => {
  const queries = [
    { query: 'isbn', expected: ['get_book'] },
    { query: 'isbn', expected: ['bookshop/search_books', 'place_order'] },
    { query: '(', expected: ['track_parcel'] },
  ];
  expect(measureRecall(bookshop, queries, { search: 'regex', limit: 2 })).toMatchObject({
    recall: (1 + 0.5 + 0) / 3,
    meanReciprocalRank: (0.5 + 1 + 0) / 3,
    invalidQueries: 1,
    missed: [{ tool: 'bookshop/place_order' }, { tool: 'bookshop/track_parcel' }],
  });
});

test('the limit does not cut a select that is typed as a keyword search', () => {
  const names = [...'abcdefg'];
  expect(search(serverOf(names.map((name) => tool(name))), `select:${names}`).matches).toHaveLength(7);
});
