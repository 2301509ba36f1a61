// Figures recorded from the real client and the real API. docs/validation.md says how.
import { expect, test } from 'vitest';
import { compare, loadCatalog, simulate } from '../../src/index.js';
import { checkKeywordSearches, checkPublished, checkSessions } from '../validate/claude-code.js';
import { RECORDED, readJson, readLines } from '../validate/data.js';
import { generatedRecall } from '../validate/retrieval.js';
import { checkSetup } from '../validate/setups.js';

const bundled = (name) => name;

test.each(['setups', 'more-setups'].flatMap((name) => readLines(`${RECORDED}/${name}.jsonl`)))(
  'the setup $name gives the recorded first request',
  (setup) => {
    const { predicted, recorded, error } = checkSetup(setup);
    expect(predicted).toEqual(recorded);
    expect(error).toBeLessThan(1);
  },
);

test('60 recorded sessions have the same requests, each within 0.5%', () => {
  const { sameShape, worstError, worstCountError } = checkSessions(readLines(`${RECORDED}/sessions.jsonl`), bundled);
  expect(sameShape).toBe(60);
  expect(worstError).toBeLessThan(0.5);
  expect(worstCountError).toBeLessThan(0.5);
});

test('keyword search returns the recorded first tool', () => {
  const { firstPercent } = checkKeywordSearches(readJson(`${RECORDED}/keyword-searches.json`), bundled);
  expect(firstPercent).toBeGreaterThanOrEqual(97);
});

test('the published measurement follows from its no-server row', () => {
  const { worstError, loadError, requests } = checkPublished();
  expect(worstError).toBeLessThan(2);
  expect(loadError).toBeLessThanOrEqual(10);
  expect(requests).toEqual([2, 3]);
});

test.each([
  ['bm25', 0.94, 1.001],
  ['regex', 0.75, 0.97],
])('generated %s queries have about the recall of a current model on several hundred tools', (search, low, high) => {
  const servers = 'atlassian-community chrome-devtools firecrawl github-all grafana mongodb notion playwright supabase';
  const recall = generatedRecall(loadCatalog(servers.split(' ')), search);
  expect(recall).toBeGreaterThan(low);
  expect(recall).toBeLessThan(high);
});

test('the api client pays for its search tool and sends no names', () => {
  const first = (search) =>
    simulate(loadCatalog(['memory']), { client: 'api', model: 'claude-sonnet-4-6', search }).requests[0].components;
  expect(first('bm25')).toMatchObject({ system: 497, builtins: 188, names: 0, upFront: 0 });
  expect(first('regex').builtins).toBe(213);
});

test.each([
  ['claude-code-2.1.285', 'claude-opus-5-5', undefined, 967_000],
  ['claude-code-2.1.358', 'claude-opus-5-6', undefined, 367_000],
  ['claude-code-2.1.358', 'claude-sonnet-4-6', undefined, 167_000],
  ['claude-code-2.1.358', 'claude-opus-5-6', 200_000, 167_000],
])('%s on %s, with the window %s, compacts at %i', (client, model, window, line) => {
  expect(simulate(loadCatalog([]), { client, model, window, turns: 1 }).compactAtTokens).toBe(line);
});

test('a model with no recorded baseline takes the nearest, and says so', () => {
  expect(
    compare(loadCatalog([]), { client: 'claude-code-2.1.285', model: 'claude-opus-4-8', trials: 1 }).notes.join(),
  ).toContain('the nearest');
});
