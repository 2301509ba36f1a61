// A small MCP server of our own. Its first argument names how it behaves. Run as a program, it speaks over stdio.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const tool = (name) => ({ name, description: `Does ${name} nicely.`, inputSchema: { type: 'object' } });
const INFO = { name: 'mock', version: '1.2.3' };
const FACTS = { capabilities: { tools: {}, resources: {} }, instructions: 'Be kind.' };
const MODERN = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };

const PAGES = {
  pages: (cursor = '0') => ({ tools: [tool(`t${cursor}`)], nextCursor: cursor < 99 ? `${+cursor + 1}` : undefined }),
  'empty-cursor': (cursor) => (cursor === '' ? { tools: [tool('b')] } : { tools: [tool('a')], nextCursor: '' }),
  'stuck-cursor': () => ({ tools: [tool('a'), tool('b')], nextCursor: 'again' }),
  nulls: () => ({ tools: [{ name: 'a', description: null, inputSchema: null, annotations: null }] }),
  endless: (cursor = '0') => ({
    tools: [{ ...tool(`t${cursor}`), description: 'x'.repeat(2 ** 20) }],
    nextCursor: `${+cursor + 1}`,
  }),
  given: () => ({ tools: JSON.parse(readFileSync('tools.json', 'utf8')) }),
  echo: () => ({ tools: [{ ...tool('a'), description: `Signed in with ${process.env.API_TOKEN}.` }] }),
};

/** The reply to one message, or undefined for a notification. */
export function answer(mode, { id, method, params }) {
  const reply = (result) => ({ jsonrpc: '2.0', id, result: mode === 'modern' ? { ...MODERN, ...result } : result });
  const refuse = (code, message) => ({ jsonrpc: '2.0', id, error: { code, message } });
  if (id === undefined) return undefined;
  if (method === 'server/discover' && mode === 'modern')
    return reply({
      supportedVersions: ['2026-07-28'],
      _meta: { 'io.modelcontextprotocol/serverInfo': INFO },
      ...FACTS,
    });
  if (method === 'initialize' && mode !== 'modern')
    return reply({ protocolVersion: '2024-11-05', serverInfo: INFO, ...FACTS });
  if (method !== 'tools/list') return refuse(-32601, 'Method not found');
  if (mode === 'list-fails') return refuse(-32603, 'the shelves fell down');
  return reply(PAGES[mode]?.(params?.cursor) ?? { tools: [tool('a'), tool('b')] });
}

function serve(mode) {
  const log = (file, line) => appendFileSync(file, `${line}\n`);
  if (mode === 'crash') {
    console.error(`Error: the boiler burst ${process.env.API_TOKEN ?? ''} ${process.argv.slice(3).join(' ')}`);
    process.exit(3);
  }
  if (mode === 'silent') {
    const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
    log('pids', `${process.pid}\n${spawn(process.execPath, ['-e', stubborn], { stdio: 'ignore' }).pid}`);
    process.on('SIGTERM', () => {});
    return;
  }
  if (mode === 'banner') console.log('Mock server, ready when you are\n{"level":"info"}');
  createInterface({ input: process.stdin }).on('line', (line) => {
    const message = JSON.parse(line);
    const reply = answer(mode, message);
    log('methods', message.method);
    if (reply) setTimeout(() => console.log(JSON.stringify(reply)), mode === 'slow' ? 400 : 0);
  });
}

if (process.argv[1]?.endsWith('mock-mcp.js')) serve(process.argv[2]);
