import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChunkCache } from '../../src/base/chunk-cache.js';

const chunksOf = (text, cache = new ChunkCache(String)) => cache.reduce(text, (all, chunk) => [...all, chunk], []);

test('a chunk ends after an ASCII word, and never inside a number, a contraction or an accented word', () => {
  expect(chunksOf('{"max_items": 5}')).toEqual(['{"max', '_items', '": 5}']);
  expect(chunksOf("sha3 isn't café au lait")).toEqual(["sha3 isn't", ' café au', ' lait']);
});

test('the chunks of any text make up that text', () => {
  const cache = new ChunkCache(String);
  // "Aa" and "BB" have the same hash.
  const unit = fc.constantFrom('Aa', 'BB', ' ', '_', 'é', '\ud800', 'x'.repeat(300));
  fc.assert(fc.property(fc.string({ unit }), (text) => chunksOf(text, cache).join('') === text));
});

test('it makes a result once, and stays right after its store has filled', () => {
  let made = 0;
  const cache = new ChunkCache((chunk) => `${chunk}${++made}`);
  expect(chunksOf(' a b a', cache)).toEqual([' a1', ' b2', ' a1']);
  for (let index = 0; index < 10_000; index++) chunksOf(`${index}`.padEnd(250), cache);
  expect(chunksOf(' a a', cache)).toEqual([' a10003', ' a10003']);
});
