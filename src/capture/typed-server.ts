import { basename } from 'node:path';
import { InputError } from '../base/error.js';
import type { FoundServers } from '../catalog/config.js';
import { parseConfig } from '../catalog/config.js';
import type { Host } from '../catalog/host.js';
import { packageIn } from '../catalog/source.js';

export const COMMAND_LINE = 'the command line';

export interface TypedServer {
  readonly url?: string;
  readonly header?: readonly string[];
  readonly name?: string;
}

/** A name from the package that a command runs. */
function nameFor(words: readonly string[]): string {
  const name = basename(packageIn(words) ?? '').replace(/^(mcp-)?server-|-mcp(-server)?$/, '');
  return /^(node|python\d?|bun|deno|bash|sh|mcp|)$/.test(name) ? 'server' : name;
}

/** The one server that a command line gives, as a URL or as the words of a command. */
export function typedServer(
  words: readonly string[],
  { url, header = [], name }: TypedServer,
  host: Host,
): FoundServers {
  if (url !== undefined && !/^(https?:\/\/|\$\{)/i.test(url))
    throw new InputError('--url', 'is not an http or https address', 'Start it with http:// or https://.');
  const headers = header.map((line) => {
    const [, key, value] = /^([\w-]+):\s*(.*)$/s.exec(line) ?? [];
    if (key === undefined)
      throw new InputError('--header', 'is not a name and a value', 'Write it like "Authorization: Bearer TOKEN".');
    return [key, value];
  });
  const entry = url === undefined ? { command: words } : { url, headers: Object.fromEntries(headers) };
  return {
    entries: parseConfig(
      { mcpServers: { [name ?? nameFor(words)]: entry } },
      { file: COMMAND_LINE, workspace: host.cwd },
    ),
    warnings: [],
  };
}
