import { utimesSync } from 'node:fs';
import { groups, range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { advise, compare } from '../../src/index.js';
import { sandbox } from '../support/cli.js';
import { SHOP, sizedCatalog, TOY } from '../support/toy.js';
import { transcript } from '../support/transcript.js';

describe('advise', () => {
  const usd = (catalog, options) => compare(catalog, options).policies[0].usdPerSession;

  test.each([4, 8])('finds the cheapest pins of %i servers, as trying every set does', (size) => {
    const names = range(size).map((index) => `s${index}`);
    const catalog = sizedCatalog(Object.fromEntries(names.map((name, i) => [name, { t: 150 * 3 ** (i % 5) }])));
    const usage = Object.fromEntries(names.map((name, index) => [name, [0.9, 0.1, 0.6][index % 3]]));
    const options = { ...TOY, usage, trials: 200, turns: 2 };
    const cost = (alwaysLoad) => usd(catalog, { ...options, alwaysLoad, policies: ['lazy'] });
    const all = range(2 ** size).map((bits) => cost(names.filter((_, index) => bits & (1 << index))));
    const advice = advise(catalog, options);
    expect(advice.policy).toBe('lazy');
    // A pin that gains under 0.2% is left out.
    expect(cost(advice.alwaysLoad) / Math.min(...all)).toBeLessThan(1 + 0.002 * size);
    expect(Math.max(...all) / Math.min(...all)).toBeGreaterThan(1.02);
  });

  test('gives a setup the cost that compare gives it', () => {
    const options = { ...TOY, trials: 5, turns: 2 };
    const advice = advise(SHOP, options);
    const compared = usd(SHOP, { ...options, alwaysLoad: advice.alwaysLoad, policies: [advice.policy] });
    expect(advice.advised.usdPerSession).toBeCloseTo(compared, 9);
  });

  test('pins more where a round trip has a price, within the cap on the opening context', () => {
    const options = { ...TOY, usage: { shop: 0.2 }, trials: 50 };
    expect(advise(SHOP, options)).toMatchObject({ alwaysLoad: [], unusedServers: ['mail'], saving: { isTie: true } });
    expect(advise(SHOP, { ...options, roundTripUsd: 100 }).advised.extraRoundTrips).toBe(0);
    expect(advise(SHOP, { ...options, roundTripUsd: 100, maxOpeningTokens: 5000 }).alwaysLoad).toEqual([]);
    expect(advise(SHOP, { ...options, maxOpeningTokens: 10 }).policy).toBeNull();
  });

  test('keeps the worth of round trips apart from the bill', () => {
    const advice = advise(SHOP, { ...TOY, usage: { 'shop/sell': 1 }, trials: 20, roundTripUsd: 100 });
    const { decision, saving, billSaving, current, advised } = advice;
    expect(decision).toBe('change');
    expect(billSaving.amount.mean).toBeCloseTo(current.result.usdPerSession - advised.usdPerSession);
    expect(saving.amount.mean - billSaving.amount.mean).toBeCloseTo(100);
  });

  test('takes usage from a file, and prints the setting to paste', async () => {
    const { run } = sandbox({ 'usage.yaml': 'postgres: 100%\ngithub: 0.1' });
    const { stdout } = await run('advise github slack postgres --usage usage.yaml --current eager');
    expect(stdout).toContain('"ENABLE_TOOL_SEARCH": "true"');
    expect(stdout).toContain('"postgres": { "alwaysLoad": true }');
    expect(stdout).toContain('"serverName": "slack"');
  });
});

test("on a found setup it uses the project's history, and its lines give the first request that it promised", async () => {
  const entry = (name) => ({ command: 'npx', args: [name] });
  const { json, write, folder, path } = sandbox({
    '.mcp.json': { mcpServers: { notion: entry('@notionhq/notion-mcp-server'), browser: entry('@playwright/mcp') } },
    '.claude/settings.json': { env: { ENABLE_TOOL_SEARCH: 'false' } },
  });
  const listed = ['mcp__notion__API-get-self', 'mcp__browser__browser_close'];
  const requests = Array.from({ length: 20 }, (_, index) => ({
    usage: [0, 900, 70_000 + 900 * index, 90],
    calls: ['Read'],
  }));
  for (let index = 0; index < 12; index++)
    write(
      `home/.claude/projects/${folder.replace(/[^a-z0-9]/gi, '-')}/${index}.jsonl`,
      transcript(`s${index}`, requests, { listed }),
    );
  // Settings that are newer than the sessions decide the first request, as the edited ones will.
  utimesSync(path('.claude/settings.json'), Date.now() / 1000 + 60, Date.now() / 1000 + 60);
  const { changes, advised, historySessions } = await json('advise');
  expect([historySessions, changes.length > 1]).toEqual([12, true]);
  const files = groups(changes, ({ file }) => file);
  const merged = (parts) => ({
    ...Object.assign({}, ...parts),
    permissions: { deny: parts.flatMap(({ permissions }) => permissions?.deny ?? []) },
  });
  for (const [file, edits] of files)
    write(file.replace('~', 'home'), merged(edits.map(({ lines }) => JSON.parse(lines.join('')))));
  const { policies } = await json('compare --trials 1 --model opus-5');
  expect(policies.find(({ isCurrent }) => isCurrent).firstRequestTokens).toBe(advised.firstRequestTokens);
});

test.each([
  ['a server that has no profile', { command: 'ours' }, 'mcp__github__anything'],
  [
    "a plugin's name for a server",
    { type: 'http', url: 'https://api.githubcopilot.com/mcp' },
    'mcp__plugin_kit_github__get_me',
  ],
])('calls to %s count as use, on the model that the sessions had', async (_, github, name) => {
  const sessions = Array.from({ length: 6 }, (_, index) => [
    `p/${index}.jsonl`,
    transcript(`s${index}`, [{ usage: [0, 30_000, 0, 50], calls: [name] }], {
      listed: [name],
      model: 'claude-sonnet-5',
    }),
  ]);
  const { json } = sandbox({ '.mcp.json': { mcpServers: { github } }, ...Object.fromEntries(sessions) });
  expect(await json('advise --transcripts p --trials 5')).toMatchObject({
    unusedServers: [],
    model: 'claude-sonnet-5',
  });
  expect((await json('advise github --transcripts p --trials 5 --client codex')).model).toBe('gpt-6.3-astra');
});
