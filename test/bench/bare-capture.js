// The least that the SDK needs to list a config's servers concurrently.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const { mcpServers } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
await Promise.all(
  Object.values(mcpServers).map(async (entry) => {
    const client = new Client({ name: 'bare', version: '1' });
    const transport = new StdioClientTransport({ ...entry, stderr: 'ignore' });
    await client.connect(transport);
    console.log((await client.listTools()).tools.length);
    process.kill(transport.pid);
  }),
);
