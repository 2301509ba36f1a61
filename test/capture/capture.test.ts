import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Secrets } from '../../src/capture/secrets.js';
import { ROOT, sandbox, unwrapped } from '../support/cli.js';
import { sendJson, serve } from '../support/http.js';
import { answer } from '../support/mock-mcp.js';
import { tool } from '../support/toy.js';

const MOCK = `${ROOT}/test/support/mock-mcp.js`;
const CAPTURE = 'capture config.json --out out.json --yes';
const mock = (mode, { args = [], ...rest } = {}) => ({
  command: process.execPath,
  args: [MOCK, mode, ...args],
  ...rest,
});
const configured = (mcpServers, files) => sandbox({ 'config.json': { mcpServers }, ...files });

const streamable = (mode) => (request, body, response) => {
  const reply = request.method === 'POST' && answer(mode, body);
  if (reply) sendJson(response, 200, reply);
  else response.writeHead(request.method === 'POST' ? 202 : 405).end();
};

function sse() {
  let stream = null;
  return (request, body, response) => {
    if (request.method === 'GET') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return stream.write('event: endpoint\ndata: /messages\n\n');
    }
    if (request.url !== '/messages') return response.writeHead(405).end();
    const reply = answer('plain', body);
    if (reply) stream.write(`event: message\ndata: ${JSON.stringify(reply)}\n\n`);
    response.writeHead(202).end();
  };
}

test.each([
  ['plain', 2],
  ['modern', 2],
  ['banner', 2],
  ['slow', 2],
  ['nulls', 1],
  ['pages', 100],
  ['empty-cursor', 2],
  ['stuck-cursor', 2],
])('a %s server is captured whole, and no tool is called', async (mode, tools) => {
  const { json, read } = configured({ one: mock(mode, { alwaysLoad: true }) });
  const { code, servers, warnings } = await json(CAPTURE);
  expect({ code, servers }).toMatchObject({ code: 0, servers: [{ name: 'one', status: 'ok', tools }] });
  expect(warnings).toHaveLength(mode === 'stuck-cursor' ? 1 : 0);
  expect(JSON.parse(read('out.json'))).toMatchObject({
    version: 1,
    servers: [{ server: 'one', alwaysLoad: true, instructions: 'Be kind.', capabilities: { resources: {} } }],
  });
  expect(read('methods')).not.toContain('tools/call');
});

test('remote servers are reached over either transport and revision, with or without a type', async () => {
  const { json } = configured({
    old: { type: 'http', url: await serve(streamable('plain')) },
    new: { type: 'streamable-http', url: await serve(streamable('modern')) },
    events: { type: 'sse', url: await serve(sse()) },
    untyped: { url: await serve(streamable('plain')) },
    untypedEvents: { url: await serve(sse()) },
  });
  expect((await json(CAPTURE)).servers.map(({ tools, error }) => error ?? tools)).toEqual([2, 2, 2, 2, 2]);
});

test('failures show their causes, the rest is saved, and later results are incomplete', async () => {
  const { json, run } = configured({
    good: mock('plain'),
    crash: mock('crash'),
    list: mock('list-fails'),
    absent: { command: 'no-such-program' },
    locked: { url: await serve((_, __, response) => sendJson(response, 401, {})) },
    unset: mock('plain', { env: { KEY: `\${NOT_THERE}` } }),
  });
  const { code, servers } = await json(CAPTURE);
  expect([code, ...servers.map(({ error }) => error)]).toEqual([
    1,
    undefined,
    ...[/code 3.*boiler burst/, /tools\/list.*shelves/, /not found/, /401/, /NOT_THERE/].map((cause) =>
      expect.stringMatching(cause),
    ),
  ]);
  expect(await json('compare out.json --trials 2')).toMatchObject({ code: 0, incomplete: true, servers: ['good'] });
  expect((await run('count out.json')).stdout).toContain('Size unknown: crash');
});

describe('no child or grandchild outlives', () => {
  const survivors = ({ read }) =>
    execFileSync('sh', ['-c', `ps -o stat= -p ${read('pids').trim().replace('\n', ',')} || true`], { encoding: 'utf8' })
      .split('\n')
      .filter((state) => state && !state.startsWith('Z'));

  test('a timeout', async () => {
    const box = configured({ silent: mock('silent') });
    expect((await box.json(`${CAPTURE} --timeout 3`)).servers[0].error).toContain('no answer within 3 s');
    await expect.poll(() => survivors(box)).toEqual([]);
  });

  test('Ctrl-C', async () => {
    const box = configured({ silent: mock('silent') });
    const { child, done } = box.start(CAPTURE);
    await expect.poll(() => survivors(box)).toHaveLength(2);
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    await expect.poll(() => survivors(box)).toEqual([]);
    expect(existsSync(box.path('out.json'))).toBe(false);
  });
});

test.each(['', ' --json', ' --profile'])('no secret reaches an output or a file%s', async (flag) => {
  const echoing = await serve((request, _, response) =>
    sendJson(response, 500, { error: [request.url, request.headers] }),
  );
  const { run, read } = configured({
    echo: mock('echo', { env: { API_TOKEN: 'swordfish' } }),
    line: { command: 'API_KEY=swordfish9 node server.js' },
    crash: mock('crash', { env: { API_TOKEN: `\${MINE}` }, args: ['--key=swordfish2', 'db://me:swordfish3@host/x'] }),
    remote: {
      url: `${echoing.replace('//', '//me:swordfish4@')}/swordfish5/mcp?k=swordfish6`,
      headers: { 'X-Thing': 'swordfish7' },
    },
  });
  const { stdout, stderr } = await run(CAPTURE + flag, { env: { MINE: 'swordfish8' } });
  const offline = await run('compare config.json --trials 2');
  expect(unwrapped(stdout)).toContain('boiler burst');
  expect(stdout + stderr + read('out.json') + offline.stdout + offline.stderr).not.toContain('swordfish');
});

test('an ordinary value is not cut from a definition, and a secret that is cut is reported', async () => {
  const { json, read } = configured({
    echo: mock('echo', { env: { API_TOKEN: 'swordfish' } }),
    setting: mock('plain', { env: { AUTH_TYPE: 'nicely' } }),
    nicely: mock('plain', { env: { DATABASE_URL: 'db://nicely:nicely@host/x' } }),
  });
  const { warnings } = await json(CAPTURE);
  expect(warnings).toEqual([expect.stringMatching(/^echo: .*masked/)]);
  expect(read('out.json').match(/Does a nicely/g)).toHaveLength(2);
});

test.each([
  ['sunshine', { env: { MYSQL_PWD: 'sunshine' } }],
  ['zorblatt', { env: { SESAME: 'zorblatt' } }],
  ['sun shine', { env: { DB: 'Server=db;User Id=sa;Password=sun shine;' } }],
  ['p@ss/w0rd', { args: ['postgres://me:p%40ss%2Fw0rd@db/shop'] }],
  ['dragon', { args: ['-p', 'dragon'] }],
  ['dragon7', { args: ['-pdragon7'] }],
  ['monkey', { env: { HEADERS: '{"Authorization": "Bearer monkey"}' } }],
  ['Zq81kkd0', { args: ['Zq81kkd0'] }],
])('%s is masked wherever a definition repeats it', async (secret, entry) => {
  const properties = { [secret.replace(/\W/g, '') === secret ? secret : 'id']: { type: 'string', default: secret } };
  const tools = [{ name: 'query', description: `Uses ${secret}.`, inputSchema: { type: 'object', properties } }];
  const { json, read } = configured({ one: mock('given', entry) }, { 'tools.json': tools });
  expect((await json(CAPTURE)).warnings).toEqual([expect.stringContaining('masked')]);
  expect(read('out.json')).not.toContain(secret);
  expect(await json('count out.json')).toMatchObject({ toolCount: 1, warnings: [] });
});

test('masking merges and drops no tool', async () => {
  const names = ['k8s_get_pods', 'k8s_get_logs', 'k8s_apply', 'call_Zq81kkd0', 'call_Zq81kkd1'];
  const entry = mock('given', {
    args: ['--tools', ...names.slice(0, 3)],
    env: { A: 'Zq81kkd0', B: 'Zq81kkd1', PASSWORD: 'name' },
  });
  const { json } = configured({ one: entry }, { 'tools.json': names.map((name) => tool(name)) });
  await json(CAPTURE);
  const counted = (await json('count out.json')).tools.map(({ name }) => name);
  expect(counted).toEqual([...names.slice(0, 3), 'call_MASKED1', 'call_MASKED2']);
});

test('a server that never stops sending is cut off at the limit', async () => {
  const { json } = configured({ local: mock('endless'), remote: { url: await serve(streamable('endless')) } });
  const errors = (await json(CAPTURE)).servers.map(({ error }) => error);
  expect(errors).toEqual(Array(2).fill(expect.stringContaining('limit of 16 MB')));
});

test("a URL in a typed command does not become the server's name", async () => {
  const { run, write, path } = sandbox();
  write('npx', `#!/bin/sh\nexec '${process.execPath}' '${MOCK}'`);
  chmodSync(path('npx'), 0o755);
  const { code, stdout, stderr } = await run(
    'capture --out o.json -- ./npx -y mcp-remote https://host.invalid/s/swordfish',
  );
  expect([code, stdout + stderr + readFileSync(path('o.json'))]).toEqual([0, expect.not.stringContaining('swordfish')]);
});

test('headers do not follow a redirect to another address', async () => {
  const seen = [];
  const other = await serve((request, _, response) => response.end(`${seen.push(request.url)}`));
  const url = await serve((_, __, response) => response.writeHead(307, { location: other }).end());
  const { servers } = await configured({ one: { url, headers: { 'X-Key': 'swordfish' } } }).json(CAPTURE);
  expect([servers[0].status, seen]).toEqual(['failed', []]);
});

test('without a terminal or --yes, it shows what it would start and starts nothing', async () => {
  const { run, path } = configured({ one: mock('plain') });
  const { code, stderr } = await run('capture config.json --out out.json');
  expect([code, existsSync(path('methods'))]).toEqual([2, false]);
  expect(stderr).toMatch(/mock-mcp\.js.*--yes/s);
});

test('one command or one URL needs no config, and --profile keeps no sentence', async () => {
  const { json, read } = sandbox();
  const typed = ['capture', '--json', '--out', 'p.json', '--profile', '--name', 'mine', '--', process.execPath, MOCK];
  expect((await json(typed)).servers).toEqual([{ name: 'mine', status: 'ok', tools: 2 }]);
  expect(read('p.json')).not.toContain('Does a');
  expect((await json(`capture --out u.json --url ${await serve(streamable('plain'))}`)).servers[0].tools).toBe(2);
});

test('paths with spaces, variables, comments and a byte-order mark all work', async () => {
  const entry = { command: `\${workspaceFolder}/my tools/run it`, args: [`\${env:MODE}`, `\${OTHER:-x}`] };
  const { json, path } = sandbox({
    '.vscode/mcp.json': `\ufeff{\r\n// Mine\r\n"servers": { "one": ${JSON.stringify(entry)}, },\r\n}`,
    'my tools/mock-mcp.js': readFileSync(MOCK),
    'my tools/package.json': { type: 'module' },
    'my tools/run it': `#!/bin/sh\nexec "${process.execPath}" "my tools/mock-mcp.js" "$@"`,
  });
  chmodSync(path('my tools/run it'), 0o755);
  expect((await json('capture --out out.json --yes', { env: { MODE: 'pages' } })).servers[0].tools).toBe(100);
});

test("discovery follows each client's files, precedence and switches", async () => {
  const { json, write, folder } = sandbox();
  const [wins, loses] = [mock('plain'), mock('crash')];
  const project = { mcpServers: { local: wins }, disabledMcpServers: ['off'], disabledMcpjsonServers: ['rejected'] };
  const files = {
    'home/.claude.json': { mcpServers: { shared: loses, user: wins, off: loses }, projects: { [folder]: project } },
    '.mcp.json': { mcpServers: { local: loses, shared: wins, rejected: loses } },
    'home/.claude/settings.json': { mcpServers: { stray: loses }, env: { ENABLE_TOOL_SEARCH: 'auto:7' } },
    'home/.config/Claude/claude_desktop_config.json': { mcpServers: { desktop: wins } },
    'home/Library/Application Support/Claude/claude_desktop_config.json': { mcpServers: { desktop: wins } },
    '.cursor/mcp.json': { mcpServers: { cursor: wins } },
    'home/.cursor/mcp.json': { mcpServers: { cursor: loses } },
    '.gemini/settings.json': { mcpServers: { gemini: { ...wins, excludeTools: ['a'] } } },
    'home/.codex/config.toml': `[mcp_servers.codex]\ncommand = '${wins.command}'\nargs = ['${MOCK}']\nenabled_tools = ['b']
[mcp_servers.asleep]\ncommand = 'x'\nenabled = false`,
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  const { servers, setup } = await json('capture --out out.json --yes');
  expect(Object.fromEntries(servers.map(({ name, status, tools }) => [name, tools ?? status]))).toEqual({
    ...{ local: 2, shared: 2, user: 2, desktop: 2, cursor: 2, gemini: 1, codex: 1 },
    ...{ off: 'disabled', rejected: 'disabled', asleep: 'disabled' },
  });
  expect(setup.policy).toBe('auto:7');
  expect((await json('compare out.json --trials 2')).policies.at(-1)).toMatchObject({
    policy: 'auto:7',
    isCurrent: true,
  });
});

test('masks a short PIN, and the start of a key', () => {
  const secrets = new Secrets();
  secrets.add('S_PIN', '4821');
  secrets.add('API_KEY', 'qzvxkwjrtplmnbgfdshc');
  expect(secrets.hideInMessage('4821 and qzvxkwjrtplm... were refused')).toBe('*** and ***... were refused');
  expect(secrets.hideInData({ description: 'Use 4821.' }, []).data.description).not.toContain('4821');
});
