import { expect, test } from 'vitest';
import { count, loadCatalog, parseCatalog, profileCatalog } from '../../src/index.js';
import { sandbox } from '../support/cli.js';
import { CLIENT, serverOf, tool } from '../support/toy.js';

const [A, B] = [tool('a', 'Gets a.', { id: 'Which one' }), tool('b', 'Gets b.')];
const { inputSchema: SCHEMA, ...NAMED } = A;
const definitionsIn = ({ servers }) =>
  servers.flatMap(({ tools }) =>
    tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
const capitals = { type: 'OBJECT', properties: { id: { type: 'STRING', description: 'Which one' } } };

test.each([
  ['Bedrock', { toolConfig: { tools: [{ toolSpec: { ...NAMED, inputSchema: { json: SCHEMA } } }] } }],
  ['Gemini', { tools: [{ functionDeclarations: [{ ...NAMED, parameters: capitals }] }] }],
  ["Gemini's JSON Schema", [{ function_declarations: [{ ...NAMED, parametersJsonSchema: SCHEMA }] }]],
  ["OpenAI's older functions", { model: 'm', functions: [{ ...NAMED, parameters: SCHEMA }] }],
  ["OpenAI's agents", [{ ...NAMED, params_json_schema: SCHEMA }]],
  ['LangChain', [{ ...NAMED, args_schema: SCHEMA }]],
  ['a map by name', { tools: { a: { description: A.description, inputSchema: { jsonSchema: SCHEMA } } } }],
])('a tool in the shape of %s is read whole', (_, document) => {
  const catalog = parseCatalog(document);
  expect([definitionsIn(catalog), catalog.warnings]).toEqual([[A], []]);
});

test('a namespace is a server', () => {
  const tools = [A, B].map(({ inputSchema, ...rest }) => ({ type: 'function', ...rest, parameters: inputSchema }));
  const catalog = parseCatalog({ tools: [{ type: 'namespace', name: 'garden', description: 'Plans.', tools }] });
  expect(catalog.servers).toMatchObject([{ name: 'garden', instructions: 'Plans.', tools: [A, B] }]);
});

test.each([
  ['parameter_definitions', [{ ...NAMED, parameter_definitions: { id: { type: 'str' } } }]],
  ['spec', [{ ...NAMED, spec: SCHEMA }]],
  ['more', { tools: [A], more: [B] }],
])('the unread key %s is named', (key, document) => {
  expect(parseCatalog(document).warnings).toEqual([expect.stringContaining(`did not read "${key}"`)]);
});

test('a server that the provider reaches by itself makes the result incomplete', () => {
  expect(count(parseCatalog([A, { type: 'mcp_toolset', mcp_server_name: 'far' }])).incomplete).toBe(true);
});

const reply = (result, indent) => JSON.stringify({ jsonrpc: '2.0', id: 1, result }, null, indent);
const pages = (indent) => [reply({ tools: [A], nextCursor: '2' }, indent), reply({ tools: [B] }, indent)];
const utf16 = Buffer.from(`\ufeff${JSON.stringify([A, B])}`, 'utf16le');

test.each([
  [
    'an event stream',
    `HTTP/1.1 200 OK\r\nEtag: "x"\r\n\r\n${pages()
      .map((page) => `event: message\r\ndata: ${page}\r\n\r\n`)
      .join('')}`,
  ],
  [
    'a stdio log',
    `Ready {now}\n${reply({ capabilities: {} })}\n${pages()
      .map((page) => `[12:00] <- ${page}\n`)
      .join('')}`,
  ],
  ['pages run together', pages().join('')],
  ['indented pages', pages(2).join('\n')],
  ['a list of pages', `[${pages()}]`],
  ['a tool on each line', [A, B].map((item) => JSON.stringify(item)).join('\n')],
  ['UTF-16', utf16],
  ['big-endian UTF-16', Buffer.from(utf16).swap16()],
])('a dump saved as %s is read whole', (_, content) => {
  const catalog = loadCatalog([sandbox({ 'dump.json': content }).path('dump.json')]);
  expect([definitionsIn(catalog), catalog.warnings]).toEqual([[A, B], []]);
});

test.each([
  ['API_KEY=swordfish npx foo', 'foo'],
  ['npx --token swordfish foo', undefined],
  ['npx -y mcp-remote https://host.invalid/swordfish', undefined],
  ['docker run -i -e KEY=swordfish mine/foo:1 --key swordfish', 'mine/foo'],
])('of the launch command %s, only a package is kept', (launchCommand, name) => {
  expect(serverOf([A], { source: { launchCommand } }).servers[0].source).toEqual({ package: name });
});

test("a bare client's cap cuts a profile as it cuts its source", () => {
  const catalog = serverOf([tool('a', 'word '.repeat(2000))]);
  const caps = { description: 2048, loadedDescription: 2048, instructions: 2048 };
  const options = { client: { ...CLIENT, naming: 'bare', caps }, tokenizer: 'o200k' };
  expect(count(profileCatalog(catalog), options).totalTokens).toBe(count(catalog, options).totalTokens);
});
