import { expect, test } from 'vitest';
import { matcherOf } from '../../src/catalog/setup.js';
import { sandbox } from '../support/cli.js';
import { errorPercent, RECORDED, readLines } from '../validate/data.js';

// Each row holds a client's files, and what its first request to a local stand-in for the API then held. A client's
// first row switches nothing off, and lists its built-ins.
const ROWS = readLines(`${RECORDED}/tool-switches.jsonl`);
const dumpOf = (...names) => ({ tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) });
const DUMPS = { 'shed.json': dumpOf('lend_spade', 'lend_rake', 'mend_fork'), 'barn.json': dumpOf('feed_goat') };

test.each(ROWS.map((row, index) => ({ ...row, line: index + 1 })))(
  '$client sends the tools that were recorded on line $line',
  async ({ client, files, sent, builtinsGone = [] }) => {
    const box = sandbox({ ...files, ...DUMPS });
    const { unknownServers } = await box.json(`count --from ${client}`);
    const sizes = unknownServers.map(({ name }) => ` --as ${name}=${name}.json`).join('');
    const { tools } = await box.json(`count --from ${client} --save-profile profile.json${sizes}`);
    expect(tools.map(({ name }) => name).sort()).toEqual(sent.toSorted());
    const { builtins } = ROWS.find((row) => row.client === client);
    expect(builtins.filter(matcherOf(JSON.parse(box.read('profile.json')).setup.denied))).toEqual(builtinsGone);
  },
);

test("a config's filter also applies to a dump that is given beside it", async () => {
  const shed = { command: 'node', args: ['shed.js'], excludeTools: ['lend_rake'] };
  const box = sandbox({ '.gemini/settings.json': { mcpServers: { shed } }, ...DUMPS });
  const { tools } = await box.json('count .gemini/settings.json shed.json');
  expect(tools.map(({ name }) => name).sort()).toEqual(['lend_spade', 'mend_fork']);
});

// The first requests that Qwen Code 0.35.1 sent, headless, with these five servers and a prompt of 7 tokens.
test.each([
  [10, 18_114],
  [1, 9204],
])("Qwen Code's threshold of %i gives the recorded first request", async (threshold, recorded) => {
  const packages = ['filesystem', 'memory', 'everything', 'sequential-thinking'].map((name) => [
    name,
    `@modelcontextprotocol/server-${name}`,
  ]);
  const servers = [...packages, ['playwright', '@playwright/mcp']].map(([name, own]) => [
    name,
    { command: 'npx', args: [own] },
  ]);
  const settings = { mcpServers: Object.fromEntries(servers), tools: { toolSearch: { threshold } } };
  const script = { turns: [{ promptTokens: 7, replyTokens: 5, calls: [] }] };
  const box = sandbox({ '.qwen/settings.json': settings, 'script.json': script });
  const { requests } = await box.json('simulate --script script.json --workload task');
  expect(errorPercent(requests[0].contextTokens, recorded)).toBeLessThan(1);
});

test("a question mark in Claude Code's rule for a URL stands for itself", async () => {
  const at = (path) => ({ type: 'http', url: `https://tools.example/${path}` });
  const box = sandbox({
    '.mcp.json': { mcpServers: { query: at('mcp?a'), folder: at('mcp/a') } },
    '.claude/settings.json': { deniedMcpServers: [{ serverUrl: 'https://tools.example/mcp?a' }] },
  });
  expect((await box.json('count')).unknownServers.map(({ name }) => name)).toEqual(['folder']);
});
