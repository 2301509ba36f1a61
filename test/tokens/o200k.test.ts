import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Tiktoken } from 'js-tiktoken/lite';
import ranks from 'js-tiktoken/ranks/o200k_base';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../src/tokens/size.js';

const countO200k = (texts) => texts.map((text) => countTokens(text, 'o200k'));
const tiktoken = new Tiktoken(ranks);
const plain = (item) => tiktoken.encode(typeof item === 'string' ? item : JSON.stringify(item), [], []).length;

describe('o200k', () => {
  const fragments = [...' \n\t\r_-/.,:\'"{}', "'s", "'LL", '  ', 'get', 'HTTP', 'camelCase', '1234', 'é', '😀'];
  const others = ['查询天气预报', 'こんにちは', 'привет', '\ufeff', '\ud800', '\0', '<|endoftext|>', '<>'];

  test.each([
    ['fragments', fc.string({ unit: fc.constantFrom(...fragments, ...others), maxLength: 18, size: 'max' })],
    ['any characters', fc.string({ unit: 'binary', maxLength: 40, size: 'max' })],
    ['long words', fc.stringMatching(/^[a-z]{20,60}$/)],
    ['unspaced Chinese', fc.stringMatching(/^[\u4e00-\u4fff]{8,40}$/)],
  ])('counts %s as the plain library does', (_, texts) => {
    fc.assert(fc.property(fc.array(texts), (batch) => void expect(countO200k(batch)).toEqual(batch.map(plain))));
  });

  test('counts a long file as the plain library does', () => {
    const text = readFileSync(new URL('../../package-lock.json', import.meta.url), 'utf8');
    expect(countO200k([text])).toEqual([plain(text)]);
  });

  test('counts a megabyte of one letter', () => {
    expect(countO200k(['a'.repeat(2 ** 20)])).toEqual([(2 ** 20 / 256) * plain('a'.repeat(256))]);
  });
});
