import { existsSync } from 'node:fs';
import { sum } from 'd3-array';
import { expect, test } from 'vitest';
import { catalogFrom } from '../../src/capture/client-record.js';
import { observe } from '../../src/capture/observation.js';
import { countTokens } from '../../src/tokens/size.js';
import { sandbox } from '../support/cli.js';

const countO200k = (texts) => texts.map((text) => countTokens(text, 'o200k'));
const definition = (name) => ({ name, description: `Does ${name}.`, input_schema: { type: 'object', properties: {} } });
const [CORE, RARE, SEARCH, BUY, SELL] = ['Shell', 'Rare', 'ToolSearch', 'mcp__shop__buy', 'mcp__shop__sell'].map(
  definition,
);
const SYSTEM = 'A PRIVATE system text. '.repeat(40);
const NAMES = '<system-reminder>These deferred tools can be loaded:\nRare\nmcp__shop__buy\nmcp__shop__sell\n';
const RUNS = {
  eager: { tools: [CORE, RARE, BUY, SELL], texts: ['PRIVATE'] },
  lazy: { tools: [CORE, SEARCH], texts: [NAMES, 'PRIVATE'] },
};
const tokensOf = ({ tools, texts }) => sum(countO200k([SYSTEM, ...texts, ...tools.map((t) => JSON.stringify(t))]));

async function listening(box, flags) {
  const running = box.start(`listen --port 0 ${flags}`);
  await expect.poll(() => running.output.stderr).toContain('Listening on');
  return { ...running, url: /http:\S+\d/.exec(running.output.stderr)[0] };
}

test('two runs give a catalog and a client record that reproduce them, and hold no prompt or header', async () => {
  const box = sandbox({ 's.json': { turns: [{ promptTokens: countO200k(['PRIVATE'])[0], replyTokens: 1 }] } });
  const { url, child, output, done } = await listening(
    box,
    '--json --tokenizer o200k --out c.json --save-client me.json',
  );
  const headers = { 'user-agent': 'claude-cli/2.1.358', 'x-api-key': 'PRIVATE', 'content-type': 'application/json' };
  const post = (body) => fetch(`${url}/v1/messages`, { method: 'POST', headers, body: JSON.stringify(body) });
  const [eager, lazy] = Object.values(RUNS).map(({ tools, texts }) => ({
    model: 'claude-opus-5-6',
    max_tokens: 9,
    system: SYSTEM,
    tools,
    messages: [{ role: 'user', content: texts.map((text) => ({ type: 'text', text })) }],
  }));
  expect((await (await post(eager)).json()).stop_reason).toBe('end_turn');
  expect(await (await post({ ...lazy, stream: true })).text()).toMatch(/message_start.*"end_turn".*message_stop/s);
  await expect.poll(() => output.stderr).toContain('both runs');
  child.kill('SIGINT');

  const { code, stdout, stderr } = await done;
  expect([code, ...stdout.trim().split('\n').map(JSON.parse)]).toMatchObject([
    0,
    { deferred: false, contextTokens: tokensOf(RUNS.eager), deferredTools: [] },
    { deferred: true, contextTokens: tokensOf(RUNS.lazy), deferredTools: ['Rare', BUY.name, SELL.name] },
  ]);
  expect(stdout + stderr + box.read('c.json') + box.read('me.json')).not.toContain('PRIVATE');
  for (const [policy, run] of Object.entries(RUNS)) {
    const simulated = await box.json(
      `simulate c.json --client me.json --tokenizer o200k --script s.json --policy ${policy}`,
    );
    expect(simulated.requests[0].contextTokens).toBe(tokensOf(run));
  }
});

test('a broken request, or one from a web page, is refused and listening goes on', async () => {
  const { url } = await listening(sandbox(), '--json');
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'hi' }] });
  const post = async (init) => (await fetch(`${url}/v1/messages`, { method: 'POST', body, ...init })).status;
  expect([await post({ body: '{' }), await post({ headers: { origin: 'null' } }), await post()]).toEqual([
    400, 403, 200,
  ]);
});

test('two runs with different servers are not saved as a pair', async () => {
  const box = sandbox();
  const { url, child, output, done } = await listening(box, '--save-client me.json');
  for (const { tools, texts } of [{ ...RUNS.eager, tools: [CORE, RARE] }, RUNS.lazy]) {
    const messages = [{ role: 'user', content: texts.map((text) => ({ type: 'text', text })) }];
    await fetch(`${url}/v1/messages`, { method: 'POST', body: JSON.stringify({ model: 'm', tools, messages }) });
  }
  await expect.poll(() => output.stderr).toContain('differ in mcp__shop__buy');
  child.kill('SIGINT');
  expect([(await done).code, existsSync(box.path('me.json'))]).toEqual([1, false]);
});

test("an app's own tools are not built-ins, even beside an MCP server's", () => {
  const tools = [RARE, BUY];
  expect(catalogFrom(observe({ model: 'm', tools, messages: [] })).servers.map(({ server }) => server)).toEqual([
    'app',
    'shop',
  ]);
});
