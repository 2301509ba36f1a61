import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { CLI, sandbox } from '../support/cli.js';
import { installReferenceServers, LOOPBACK_ONLY, REFERENCE_SERVERS } from '../support/reference-servers.js';

const folder = mkdtempSync(join(tmpdir(), 'toolsim-servers-'));
afterAll(() => rmSync(folder, { recursive: true }));
const mcpServers = installReferenceServers(folder);

async function expectSameAsProfiles({ json }, names) {
  const [captured, bundled] = [await json('count out.json'), await json(['count', ...names])];
  expect(captured.servers).toEqual(bundled.servers);
  expect(captured.instructionTokens).toBe(bundled.instructionTokens);
}

test('over stdio, the reference servers agree with their bundled profiles', async () => {
  const box = sandbox({ 'config.json': { mcpServers } });
  const command = [...LOOPBACK_ONLY, process.execPath, CLI];
  expect(await box.json('capture config.json --out out.json --yes', { command })).toMatchObject({ code: 0 });
  await expectSameAsProfiles(box, REFERENCE_SERVERS);
});

test.each([
  ['streamableHttp', 'mcp'],
  ['sse', 'sse'],
])('over %s, so does "everything"', async (transport, path) => {
  const box = sandbox();
  const script = `"$1" "$2" ${transport} > log 2>&1 & trap "kill $!" EXIT
    until grep -q "port $PORT" log; do kill -0 $! || exit 9; sleep 0.1; done
    "$1" "$3" capture --url "http://127.0.0.1:$PORT/${path}" --name everything --out out.json`;
  const command = [...LOOPBACK_ONLY, 'sh', '-c', script, 'sh', process.execPath, mcpServers.everything.args[0], CLI];
  expect(await box.run([], { command, env: { PORT: '39417' } })).toMatchObject({ code: 0 });
  await expectSameAsProfiles(box, ['everything']);
});
