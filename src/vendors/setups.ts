// Finds a user's servers and settings, for every command alike. Nothing here starts a server.

import { basename, resolve } from 'pathe';
import { InputError } from '../base/error.js';
import { listAll } from '../base/format.js';
import { asObject } from '../base/values.js';
import {
  CLIENT_TITLES,
  CONFIG_CLIENTS,
  type ConfigClient,
  type FoundServers,
  isConfig,
  parseConfig,
} from '../catalog/config.js';
import { type Host, SetupFiles } from '../catalog/host.js';
import {
  type ConfigLayer,
  isConfigured,
  layersOf,
  type OtherClient,
  originOf,
  readOtherClient,
} from '../catalog/other-clients.js';
import { CLAUDE_CODE } from './anthropic/clients.js';
import { ClaudeSettings } from './anthropic/setup/settings.js';
import { readClaudeCode, transcriptsFolder } from './anthropic/setup/setup.js';
import { clientOf, findClient } from './clients.js';
import { CODEX } from './openai/openai.js';
import { readCodex } from './openai/setup.js';
import type { Client } from './records.js';

/** The version of Claude Code whose rules apply: the one that the user chose, or else the newest. */
function claudeCodeOf(chosen: string | Client = CLAUDE_CODE): Client {
  const client = clientOf(chosen);
  return client.product === CLAUDE_CODE ? client : findClient(CLAUDE_CODE);
}

function readLayers(files: SetupFiles, client: OtherClient, layers: readonly ConfigLayer[]): FoundServers {
  return client === CODEX ? readCodex(files, layers) : readOtherClient(files, client, layers);
}

/** The servers of one config that the user names, and the setup around it. */
export function readConfig(given: unknown, file: string, host: Host, client?: string | Client): FoundServers {
  if (!isConfig(given))
    throw new InputError(file, 'is not an MCP config', 'List servers under "mcpServers" or "servers".');
  const [document, path] = [asObject(given), resolve(host.cwd, file)];
  const origin = originOf(path, document);
  const files = new SetupFiles(basename(path) === '.mcp.json' ? { ...host, cwd: origin.workspace } : host);
  files.adopt(path, document);
  if (origin.client === CLAUDE_CODE) return readClaudeCode(files, claudeCodeOf(client), { document, file: path });
  if (origin.client) return readLayers(files, origin.client, [{ document, origin }]);
  const isMisplaced = /\/\.claude\/settings(\.local)?\.json$/.test(path);
  return {
    entries: parseConfig(given, origin),
    warnings: isMisplaced ? [`Claude Code ignores the servers in ${file}; move them to .mcp.json.`] : [],
  };
}

/** What one client has in the working folder. */
export function readClient(host: Host, name: ConfigClient, client?: string | Client): FoundServers {
  const files = new SetupFiles(host);
  return name === CLAUDE_CODE
    ? readClaudeCode(files, claudeCodeOf(client))
    : readLayers(files, name, layersOf(files, name));
}

/** The folder of Claude Code's transcripts for the working folder, if it holds any. */
export function projectTranscripts(host: Host): string | undefined {
  const folder = transcriptsFolder(new ClaudeSettings(new SetupFiles(host)));
  return host.list(folder).some((name) => name.endsWith('.jsonl')) ? folder : undefined;
}

export function hasServers({ entries }: FoundServers): boolean {
  return entries.some(({ isDisabled }) => !isDisabled);
}

export function configuredClients(host: Host): ConfigClient[] {
  return CONFIG_CLIENTS.filter((name) => name === CLAUDE_CODE || isConfigured(host, name));
}

/** The working folder's setup: that of the first client with servers, or else Claude Code's if it has any file here. */
export function findSetup(host: Host, from?: ConfigClient, client?: string | Client): FoundServers | undefined {
  const names = from ? [from] : configuredClients(host);
  let first: FoundServers | undefined;
  for (const name of names) {
    const found = readClient(host, name, client);
    first ??= found;
    if (!hasServers(found) || !found.setup) continue;
    const others = names.slice(names.indexOf(name) + 1).map((other) => CLIENT_TITLES[other]);
    const unseen = others.length > 0 ? [`the setup of ${listAll(others)} (--from chooses another client)`] : [];
    return { ...found, setup: { ...found.setup, unseen: [...(found.setup.unseen ?? []), ...unseen] } };
  }
  return first?.setup?.read?.length ? first : undefined;
}
