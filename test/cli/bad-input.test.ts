import { chmodSync, existsSync, linkSync, readdirSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expandVariables } from '../../src/catalog/variables.js';
import { count, InputError, parseCatalog, parseExperiment, parseScript } from '../../src/index.js';
import { parsePolicy } from '../../src/policies/policies.js';
import { expandList } from '../../src/settings/ranges.js';
import { CLI, expectRefusal, sandbox } from '../support/cli.js';
import { tool } from '../support/toy.js';

const SMALL_HEAP = { command: [process.execPath, '--max-old-space-size=256', CLI] };
const inShell = (script) => ({ command: ['sh', '-c', script, 'sh', process.execPath, CLI] });
const aliases = [...'bcdefghi'].map((name, index) => `${name}: &${name} [${`*${'abcdefgh'[index]},`.repeat(9)}]`);
const FILES = {
  'broken.json': '{\n  "tools": [\n    {"name" "a"}',
  'latin1.json': Buffer.from('[{"name":"café"}]', 'latin1'),
  'cut.log': '{"jsonrpc":"2.0","result":{"tools":[],"nextCursor":"2"}}\n{"jsonrpc":"2.0","result":{"tools":[{"na',
  'elsewhere.json': { actions: [{ name: 'a', description: 'Gets a.' }] },
  'empty.json': '',
  'other.json': { hello: 1 },
  'nameless.json': [{ description: 'x' }],
  'deep.json': `[{"name":"a","inputSchema":${'{"items":'.repeat(100_000)}1${'}'.repeat(100_000)}}]`,
  'many.json': Array.from({ length: 50_001 }, (_, index) => ({ name: `t${index}` })),
  'misspelt.yaml': 'servers: [github]\ntruns: [1, 2]',
  'bomb.yaml': `a: &a [x, x]\n${aliases.join('\n')}`,
  'deep.yaml': `turns: ${'['.repeat(20_000)}${']'.repeat(20_000)}`,
  'script.yaml': 'turns: [{promptTokens: 1, replyTokens: 1, calls: [{tool: memory/read_grape}]}]',
  'typo.yaml': 'turns: [{promptToken: 1, replyTokens: 1}]',
  'queries.csv': 'question,answer\na,b',
  'queries.jsonl': '{"query":"a","expected":"b"}\n\n{"query" 1}',
};

test.each([
  ['compare githb', 'Did you mean github?'],
  ['compare nowhere/x.json', 'nowhere/x.json', 'no such file'],
  ['compare github --model gpt', '--model', 'claude-opus-5-6'],
  ['compare github --client cursor', '--client', 'api'],
  ['compare github --policies auto:150', '--policies', 'auto:0 to auto:100'],
  ['compare slack --tools-needed 9', '--tools-needed', 'Give 8 or fewer'],
  ['compare slack --turns 1.5', '--turns', 'whole number'],
  ['compare slack --always-load slak', '--always-load', 'Did you mean slack?'],
  ['compare slack --trails 5', '--trials'],
  ['compare slack --chart c.pdf', '--chart', '.svg or .png'],
  ['compare slack --trials 1M --turns 10000', 'over the limit'],
  ['count broken.json', 'broken.json:3:13', 'colon expected'],
  ['count latin1.json', 'latin1.json', 'UTF-8'],
  ['count cut.log', 'cut.log', 'cut short'],
  ['count elsewhere.json', 'no list of tools', '"actions"'],
  ['compare github --turns 10000 --requests-per-turn 1000 --trials 1', 'requests in a session', 'limit of 1,000,000'],
  ['simulate github --turns 10000 --requests-per-turn 50', 'requests in a session', 'limit of 200,000'],
  ['count empty.json', 'empty.json', 'is empty'],
  ['count other.json', 'other.json', 'no list of tools'],
  ['count nameless.json', 'tool 1', 'no name'],
  ['count deep.json', 'deep.json', '200 levels'],
  ['count many.json', 'limit of 50,000'],
  ['search slack --search regex --query (', 'invalid_tool_input'],
  ['search slack --queries queries.csv', 'queries.csv', 'query,expected'],
  ['simulate memory --script script.yaml', 'turn 1, call 1', 'memory/read_graph'],
  ['simulate memory --script typo.yaml', 'turns[0]', 'Did you mean promptTokens?'],
  ['sweep misspelt.yaml --out out', 'misspelt.yaml', 'Did you mean turns?'],
  ['sweep bomb.yaml --out out', 'bomb.yaml', 'aliases'],
  ['sweep deep.yaml --out out', 'deep.yaml'],
  ['sweep slack --turns 9..1 --out out', '--turns', 'does not rise'],
  ['sweep slack --seed 0..4000000000 --out out', 'limit of 10,000'],
  ['sweep slack --turns 1..1000 --seed 1..1000 --out out', 'cells', 'limit of 100,000'],
  ['sweep slack --seed 1..100 --trials 1M --out out', 'sessions', 'over the limit'],
  ['whatif slack', '--add, --remove, --against or --base'],
  ['search memory --queries queries.jsonl', 'queries.jsonl:3:10: '],
  ['comprae', 'compare'],
])('%s is refused', async (line, ...parts) => {
  const files = Object.entries(FILES).filter(([name]) => line.split(' ').includes(name));
  expectRefusal(await sandbox(Object.fromEntries(files)).run(line, SMALL_HEAP), ...parts);
});

test('a quoted version, and names in another letter case, make no difference', () => {
  const [clean, typed] = [
    { version: 1, turns: [1, 2], charts: [{ type: 'curves', metrics: ['usdSaved'] }] },
    { Version: '1', Turns: [1, 2], charts: [{ Type: 'Curves', metrics: ['usd_saved'] }] },
  ].map((document) => parseExperiment({ document }));
  expect(typed).toEqual(clean);
});

test('a file over the size limit is refused unread', async () => {
  const { run, path } = sandbox({ 'big.json': '' });
  truncateSync(path('big.json'), 2 ** 30);
  expectRefusal(await run('count big.json', SMALL_HEAP), 'big.json', 'over the limit');
});

test.each(['a', '的', ' ', '(', '7'])('a megabyte of "%s" goes through every search', async (char) => {
  const { json } = sandbox({ 's.json': [tool('t', char.repeat(2 ** 20), { a: char.repeat(2 ** 20) })] });
  const result = await json('compare s.json --search select,keyword,bm25,regex --window 100M --trials 20', SMALL_HEAP);
  expect(result.policies[0].firstRequestTokens).toBeGreaterThan(2 ** 20 / 128);
});

test('an empty catalog is studied, with a warning', async () => {
  const { run } = sandbox({ 's.json': { tools: [] } });
  for (const command of ['count', 'compare', 'simulate', 'advise']) {
    const { code, stdout, stderr } = await run(`${command} s.json`);
    expect([code, stderr]).toEqual([0, 'warning: There are no server tools in this study.\n']);
    expect(stdout).not.toMatch(/NaN|undefined/);
  }
});

test('__proto__ is a name like any other', async () => {
  const text =
    '{"server":"X","tools":[{"name":"X","description":"X","inputSchema":{"type":"object","properties":{"X":{}}}}]}';
  const { json, run } = sandbox({ 's.json': text.replaceAll('X', '__proto__') });
  await run('count s.json --save-profile p.json');
  for (const file of ['s.json', 'p.json']) {
    expect((await json(`search ${file} --search bm25 --query proto`)).matches).toHaveLength(1);
    expect((await json(`advise ${file} --usage __proto__=1 --trials 5`)).unusedServers).toEqual([]);
  }
});

describe('outputs', () => {
  test('never replace an input, even under another name', async () => {
    const { run, read, path } = sandbox({ 's.json': '[{"name":"a"}]' });
    linkSync(path('s.json'), path('link.csv'));
    expectRefusal(await run('count s.json --save-profile ./s.json'), 'is an input');
    expectRefusal(await run('compare s.json --csv link.csv'), 'is an input');
    expect(read('s.json')).toBe('[{"name":"a"}]');
  });

  test.each([
    ['sweep memory --turns 1,2 --out u', 'u/results.csv', 'not from an earlier sweep'],
    ['sweep memory --turns 1,2 --out u', 'u/savings.png', 'not from an earlier sweep'],
    ['capture --out .mcp.json --url http://127.0.0.1:9', '.mcp.json', 'is an input'],
    ['listen --save-client .claude/settings.json', '.claude/settings.json', 'that toolsim wrote'],
    ['count memory --save-profile tools.json', 'tools.json', 'that toolsim wrote'],
    ['compare memory --csv config.toml', 'config.toml', 'that toolsim wrote'],
  ])("of %s never replace the user's %s", async (line, file, cause) => {
    const { run, read } = sandbox({ [file]: '{"mine": 1}' });
    expectRefusal(await run(line), file, cause);
    expect(read(file)).toBe('{"mine": 1}');
  });

  test('never replace a read-only file, even for root', async () => {
    const { run, read, path } = sandbox({ 'a.csv': 'mine' });
    chmodSync(path('a.csv'), 0o444);
    expectRefusal(await run('compare memory --csv a.csv'), 'read-only');
    expect(read('a.csv')).toBe('mine');
  });

  test('do replace an earlier one, and an empty file', async () => {
    const { run } = sandbox({ 'p.json': '' });
    for (const name of ['memory', 'slack']) expect((await run(`count ${name} --save-profile p.json`)).code).toBe(0);
  });

  test('are whole or absent when a write fails', async () => {
    const { run, read, folder } = sandbox({ 'p.json': { format: 'toolsim-profile' } });
    expectRefusal(
      await run('count github --save-profile p.json', inShell('trap "" XFSZ; ulimit -f 8; "$@"')),
      'p.json',
      'EFBIG',
    );
    expect([readdirSync(folder), read('p.json')]).toEqual([['p.json'], '{"format":"toolsim-profile"}']);
  });

  test.runIf(existsSync('/dev/full'))('to a full disk give one error', async () => {
    expectRefusal(await sandbox().run('count github', inShell('"$@" > /dev/full')), 'standard output', 'ENOSPC');
  });

  test('to a closed pipe give none', async () => {
    const { child, done } = sandbox().start('simulate github --turns 200 --json');
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('fuzzed parsers give a value or an InputError', () => {
  const survives = (inputs, check) =>
    fc.assert(
      fc.property(inputs, (input) => {
        try {
          check(input);
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
        }
      }),
      { numRuns: 1000 },
    );
  const madeOf = (...parts) => fc.string({ unit: fc.constantFrom(...parts), maxLength: 7 });
  const documentOf = (keys) => fc.object({ key: fc.constantFrom(...keys.split(' ')), maxDepth: 3 });

  test('policies', () => {
    survives(madeOf('auto', 'auto:', 'overflow:', 'lazy', ...'015.-% e'), (text) => {
      const policy = parsePolicy(text);
      expect(JSON.stringify(parsePolicy(policy.name))).toBe(JSON.stringify(policy));
      const { thresholdPercent = 0 } = policy;
      expect(thresholdPercent >= 0 && thresholdPercent <= 100).toBe(true);
    });
  });

  test('ranges', () => {
    survives(madeOf('..', '..', ':x', ...'0129,:.k_- '), (text) => {
      expect(expandList(text, 'x').join()).not.toMatch(/NaN|Infinity/);
    });
    fc.assert(
      fc.property(fc.nat(99), fc.nat(99), fc.integer({ min: 1, max: 9 }), (start, steps, step) => {
        const values = expandList(`${start}..${start + steps * step}:${step}`, 'x').map(Number);
        expect(values).toEqual(Array.from({ length: steps + 1 }, (_, index) => start + index * step));
      }),
    );
  });

  test('variables', () => {
    survives(madeOf('$', '${', '}', ':-', 'env:', 'A', 'constructor', 'x'), (template) => {
      const { text, used } = expandVariables(template, { A: '$A' }, true);
      if (used.length === 0) expect(text).toBe(template);
      expect(text).not.toContain('native code');
    });
  });

  test('catalogs', () => {
    const schemas = documentOf('type properties items anyOf allOf required description $defs');
    const tools = fc.record({ name: fc.string(), inputSchema: schemas });
    const documents = documentOf('tools servers result name description function _meta source');
    survives(fc.oneof(documents, fc.array(tools)), (document) => {
      expect(count(parseCatalog(document)).totalTokens).toBeGreaterThanOrEqual(0);
    });
  });

  test('scripts and experiments', () => {
    survives(documentOf('turns calls tool promptTokens replyTokens'), parseScript);
    survives(documentOf('turns servers policies cases charts usage model script pauseSeconds'), (document) =>
      parseExperiment({ document }),
    );
  });
});
