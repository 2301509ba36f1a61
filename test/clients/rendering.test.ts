import { readFileSync } from 'node:fs';
import { Tiktoken } from 'js-tiktoken/lite';
import ranks from 'js-tiktoken/ranks/o200k_base';
import { describe, expect, test } from 'vitest';
import { count, simulate } from '../../src/index.js';
import { BOOKSHOP } from '../support/cli.js';
import { serverOf, tool, turn } from '../support/toy.js';

const tiktoken = new Tiktoken(ranks);
const plain = (item) => tiktoken.encode(JSON.stringify(item), [], []).length;

describe('what a client sends', () => {
  const tokensOf = (tools, options) => count(serverOf(tools), { tokenizer: 'o200k', ...options }).totalTokens;
  const sent = (name, description) => ({ name, description, input_schema: { type: 'object', properties: {} } });
  const LONG = 'Sorts the post into its pigeonholes. '.repeat(500);
  const cut = (cap) => plain(sent('mcp__s__t', `${LONG.slice(0, cap)}… [truncated]`));

  test('is the name, description and schema, and nothing else', () => {
    const extras = { title: 'Hello', annotations: { readOnlyHint: true }, outputSchema: { type: 'object' } };
    expect(tokensOf([tool('a.b c', 'Says hello.', {}, extras)])).toBe(plain(sent('mcp__s__a_b_c', 'Says hello.')));
    expect(tokensOf([tool('hello', null)], { client: 'api' })).toBe(plain(sent('hello', '')));
  });

  test('is cut at the cap of each version, or at the one given', () => {
    expect(tokensOf([tool('t', LONG)], { client: 'claude-code-2.1.285' })).toBe(cut(2048));
    expect(tokensOf([tool('t', LONG)], { client: 'claude-code-2.1.358' })).toBe(cut(4096));
    expect(tokensOf([tool('t', LONG)], { descriptionCap: 100 })).toBe(cut(100));
    expect(tokensOf([tool('t', LONG)], { client: 'api' })).toBe(plain(sent('t', LONG)));
  });

  test('has a higher cap once loaded', () => {
    const script = { turns: [turn([{ tool: 's/t' }])] };
    expect(simulate(serverOf([tool('t', LONG)]), { tokenizer: 'o200k', script }).totals.loadedTokens).toBe(cut(16_384));
  });

  test('is never cut inside the schema', () => {
    const { name, description, inputSchema } = tool('t', '', { text: LONG });
    expect(tokensOf([{ name, description, inputSchema }])).toBe(
      plain({ name: 'mcp__s__t', description, input_schema: inputSchema }),
    );
  });

  test('leaves out a union at the root in 2.1.285, and flattens it in 2.1.358', () => {
    const catalog = serverOf([
      { name: 't', inputSchema: { type: 'object', anyOf: [{ properties: { a: {} } }, { properties: {} }] } },
    ]);
    expect(count(catalog, { client: 'claude-code-2.1.285' }).tools[0].dropped).toContain('anyOf');
    expect(count(catalog, { client: 'claude-code-2.1.358' }).tools[0].tokens).toBeGreaterThan(0);
  });

  test("adds the preamble once, in Claude's tokens only, and prices a month of it", () => {
    const catalog = serverOf(JSON.parse(readFileSync(BOOKSHOP, 'utf8')).tools);
    const { totalTokens, overheadTokens, monthly } = count(catalog, { model: 'claude-opus-4-7', requests: 1e6 });
    expect(overheadTokens).toBe(675);
    expect(monthly.uncachedUsd).toBeCloseTo(5 * (totalTokens + 675));
    expect(monthly.cachedUsd).toBeCloseTo(0.5 * (totalTokens + 675));
    expect(count(catalog, { tokenizer: 'o200k' }).overheadTokens).toBe(0);
  });
});
