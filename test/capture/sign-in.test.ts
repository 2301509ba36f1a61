import { expect, test } from 'vitest';
import { sandbox } from '../support/cli.js';
import { sendJson, serve } from '../support/http.js';
import { answer } from '../support/mock-mcp.js';

const TOKEN = 'token-of-the-mock-0123456789';
const CAPTURE = 'capture .mcp.json --out out.json --yes';

/** A server that lists its tools only to the holder of TOKEN, and is its own authorization server. */
function locked() {
  return serve((request, body, response) => {
    const origin = `http://${request.headers.host}`;
    const documents = {
      '/.well-known/oauth-protected-resource/mcp': {
        resource: `${origin}/mcp`,
        authorization_servers: [origin],
        scopes_supported: ['read', 'write', 'admin'],
      },
      '/.well-known/oauth-authorization-server': {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      },
      '/register': { ...body, client_id: 'client' },
      '/token': { access_token: TOKEN, token_type: 'Bearer' },
    };
    if (documents[request.url]) return sendJson(response, 200, documents[request.url]);
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return sendJson(response, 401, {});
    const reply = request.method === 'POST' && answer('plain', body);
    return reply ? sendJson(response, 200, reply) : response.writeHead(request.method === 'POST' ? 202 : 405).end();
  });
}

test('capture signs in, and keeps the token out of every output', async () => {
  const box = sandbox({ '.mcp.json': { mcpServers: { hosted: { type: 'http', url: `${await locked()}/mcp` } } } });
  const { output, done } = box.start(CAPTURE);
  await expect.poll(() => output.stderr, { timeout: 20_000 }).toMatch(/\/authorize\S+\n/);
  const asked = new URL(/http\S+\/authorize\S+/.exec(output.stderr)[0]).searchParams;
  await fetch(
    `${asked.get('redirect_uri').replace('localhost', '127.0.0.1')}?code=granted&state=${asked.get('state')}`,
  );
  const { code, stdout, stderr } = await done;
  expect(code, stderr).toBe(0);
  expect(stdout + stderr + box.read('out.json')).not.toContain(TOKEN);
});

test("a headersHelper supplies the token, from the settings' env", async () => {
  const headersHelper = `printf '{"Authorization": "Bearer %s"}' "$HELD"`;
  const { run, read } = sandbox({
    '.mcp.json': { mcpServers: { hosted: { type: 'http', url: `${await locked()}/mcp`, headersHelper } } },
    '.claude/settings.json': { env: { HELD: TOKEN } },
  });
  const { code, stdout, stderr } = await run(CAPTURE);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout + stderr + read('out.json')).not.toContain(TOKEN);
});

test('a proxy in the environment is used', async () => {
  const [target, proxy] = [await locked(), await serve((_, __, response) => response.writeHead(502).end())];
  const entry = { type: 'http', url: `${target}/mcp`, headers: { Authorization: `Bearer ${TOKEN}` } };
  const { run } = sandbox({ '.mcp.json': { mcpServers: { hosted: entry } } });
  expect((await run(`${CAPTURE} --timeout 1`, { env: { HTTP_PROXY: proxy } })).code).not.toBe(0);
  expect((await run(CAPTURE, { env: { HTTP_PROXY: proxy, NO_PROXY: '127.0.0.1' } })).code).toBe(0);
});

test.each([
  [
    '.mcp.json',
    (url) => ({ mcpServers: { hosted: { type: 'http', url, oauth: { clientId: 'mine', scopes: 'read' } } } }),
  ],
  ['config.toml', (url) => `[mcp_servers.hosted]\nurl = "${url}"\nscopes = ["read"]\noauth = { client_id = "mine" }`],
])('%s gives the client id and the scopes, and no library warns', async (file, configFor) => {
  const { output, done } = sandbox({ [file]: configFor(`${await locked()}/mcp`) }).start(
    `capture ${file} --out out.json --yes`,
  );
  await expect.poll(() => output.stderr, { timeout: 20_000 }).toMatch(/\/authorize\S+\n/);
  const asked = new URL(/http\S+\/authorize\S+/.exec(output.stderr)[0]).searchParams;
  expect([asked.get('client_id'), asked.get('scope')]).toEqual(['mine', 'read']);
  await fetch(
    `${asked.get('redirect_uri').replace('localhost', '127.0.0.1')}?code=granted&state=${asked.get('state')}`,
  );
  const { code, stderr } = await done;
  expect([code, stderr]).toEqual([0, expect.not.stringMatching(/UNDICI|mcp-sdk/)]);
});
