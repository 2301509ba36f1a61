import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { simulate } from '../../src/index.js';
import { call, serverOf, TOY, tool, turn } from '../support/toy.js';

test('a retry uses another query', () => {
  const catalog = serverOf([tool('water', 'Waters a bed.')]);
  const queries = ['water', 'prune'].map((query) => ({ query, expected: ['water'] }));
  const options = { ...TOY, search: 'keyword', queries, script: { turns: [turn([call('s/water')])] } };
  const totals = range(12).map((seed) => simulate(catalog, { ...options, seed }).totals);
  // One query of the two finds it, so a first miss is always followed by a hit.
  expect(new Set(totals.map(({ searches, unfound }) => `${searches} ${unfound}`))).toEqual(new Set(['1 0', '2 0']));
});
