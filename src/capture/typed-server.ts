import { basename } from 'node:path';
import { InputError } from '../base/error.js';
import { parseConfig } from '../catalog/config.js';
import { identityOf, launchTarget } from '../catalog/source.js';
import type { FoundServers } from '../files/configs.js';
import type { Host } from '../files/host.js';

export interface TypedServer {
  readonly url?: string;
  readonly header?: readonly string[];
  readonly name?: string;
}

/** A name from the package that a command runs. A URL, or a flag's value, could be a secret and gives none. */
function nameFor(words: readonly string[]): string {
  const reference = launchTarget(words)?.reference ?? '';
  const name = basename(identityOf(reference)).replace(/^(mcp-)?server-|-mcp(-server)?$/, '');
  const isDoubtful = reference.includes('://') || words.some((word) => /^--?(?!y$|yes$)/.test(word));
  return isDoubtful || /^(node|python\d?|bun|deno|bash|sh|mcp|)$/.test(name) ? 'server' : name;
}

/** The one server that a command line gives, as a URL or as the words of a command. */
export function typedServer(
  words: readonly string[],
  { url, header = [], name }: TypedServer,
  host: Host,
): FoundServers {
  if (url !== undefined && !/^(https?:\/\/|\$\{)/i.test(url))
    throw new InputError('--url', 'is not an http or https address', 'Start it with http:// or https://.');
  const [command, ...args] = words;
  const headers = header.map((line) => {
    const [, key, value] = /^([\w-]+):\s*(.*)$/s.exec(line) ?? [];
    if (key === undefined)
      throw new InputError('--header', 'is not a name and a value', 'Write it like "Authorization: Bearer TOKEN".');
    return [key, value];
  });
  const entry = url === undefined ? { command, args } : { url, headers: Object.fromEntries(headers) };
  return {
    entries: parseConfig(
      { mcpServers: { [name ?? nameFor(words)]: entry } },
      { file: 'the command line', workspace: host.cwd },
    ),
    warnings: [],
  };
}
