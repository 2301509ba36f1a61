import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countTokens } from '../../src/tokens/size.js';
import { toolLine } from '../../src/tokens/tool-line.js';
import { RECORDED, readLines } from '../validate/data.js';

const GENERATIONS = ['new', 'old'];

test.each(GENERATIONS)('the %s vocabulary counts each example as ctok does', (generation) => {
  const examples = readLines(`${RECORDED}/claude-tokens.jsonl`);
  expect(examples.map(({ text }) => countTokens(text, generation))).toEqual(examples.map((line) => line[generation]));
});

test.each(GENERATIONS)('the %s vocabulary counts any string, within its bytes and marks', (generation) => {
  const codeUnit = fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code));
  const awkward = fc.constantFrom(..."\0\x01\x02\x03\x04 'İßǅ\ud800\udc00\u0344😀", '⟨bow⟩', 'A', 's');
  const texts = fc.oneof(...['binary', codeUnit, awkward].map((unit) => fc.string({ unit, size: 'medium' })));
  fc.assert(
    fc.property(texts, (text) => {
      const tokens = countTokens(`x${text}`, generation);
      return Number.isInteger(tokens) && tokens >= 1 && tokens <= 4 * Buffer.byteLength(`x${text}`.normalize('NFC'));
    }),
  );
});

// Quadratic work on a megabyte would never finish. The benchmark measures the growth itself.
test.each([
  ['a', 1],
  ['查', 3],
  ['😀', 4],
])('a megabyte of %s costs as much for each character as a short run does', (char, bytes) => {
  const length = Math.floor(2 ** 20 / bytes);
  for (const generation of GENERATIONS) {
    const perChar = countTokens(char.repeat(3000), generation) / 3000;
    expect(countTokens(char.repeat(length), generation) / length).toBeCloseTo(perChar, 2);
  }
});

test('a tool is written with sorted keys and spaces, and without an empty description', () => {
  const input_schema = { type: 'object', properties: { b: { enum: ['é', 1] }, 10: {}, 9: {} } };
  expect(toolLine({ name: 'a', description: '', input_schema })).toBe(
    '<function>{"name": "a", "parameters": {"properties": {"10": {}, "9": {}, "b": {"enum": ["é", 1]}}, "type": "object"}}</function>\n',
  );
});
