import { basename, dirname, join, resolve } from 'node:path';
import { unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { listAll } from '../base/format.js';
import { asObject } from '../base/values.js';
import {
  CONFIG_CLIENTS,
  type ConfigClient,
  type ConfigEntry,
  type FoundServers,
  firstOfEachName,
  isConfig,
  leavesOut,
  type Origin,
  parseConfig,
} from '../catalog/config.js';
import { ClaudeCodeConfig } from './claude-code-config.js';
import type { Host } from './host.js';
import { type Inputs, statOf } from './inputs.js';

const CLIENT_FOLDERS: Readonly<Record<string, ConfigClient>> = {
  '.cursor': 'cursor',
  '.vscode': 'vscode',
  '.codex': 'codex',
  '.gemini': 'gemini',
  '.copilot': 'copilot',
  '.zed': 'zed',
};
const CLIENT_FILES: Readonly<Record<string, ConfigClient>> = {
  '.mcp.json': 'claude-code',
  '.claude.json': 'claude-code',
  'claude_desktop_config.json': 'claude-desktop',
  'opencode.json': 'opencode',
  'opencode.jsonc': 'opencode',
};
/** The key that each client reads, and the one that people write by mistake. */
const MISTAKEN_KEYS: Partial<Record<ConfigClient, readonly [string, string]>> = {
  'claude-code': ['mcpServers', 'servers'],
  cursor: ['mcpServers', 'servers'],
  vscode: ['servers', 'mcpServers'],
};

/** A config's path says which client it is for. */
export function originOf(file: string): Origin {
  const folder = dirname(resolve(file));
  const inFolder = CLIENT_FOLDERS[basename(folder)];
  return { file, client: inFolder ?? CLIENT_FILES[basename(file)], workspace: inFolder ? dirname(folder) : folder };
}

function keyWarnings(document: unknown, { client, file }: Origin): string[] {
  const [right, wrong] = (client && MISTAKEN_KEYS[client]) ?? [];
  return right && wrong && asObject(document)[wrong] && !asObject(document)[right]
    ? [`${client} ignores the servers in ${file}, since they are under "${wrong}" and not "${right}".`]
    : [];
}

/** The servers of one config that the user names. */
export function serversInConfig(document: unknown, file: string, host: Host, inputs: Inputs): FoundServers {
  if (!isConfig(document))
    throw new InputError(file, 'is not an MCP config', 'List servers under "mcpServers" or "servers".');
  const origin = originOf(file);
  const isMisplaced = /(^|[\\/])\.claude[\\/]settings(\.local)?\.json$/.test(resolve(file));
  const warnings = [
    ...keyWarnings(document, origin),
    ...(isMisplaced ? [`Claude Code ignores the servers in ${file}; move them to .mcp.json.`] : []),
  ];
  if (basename(file) === '.mcp.json') {
    const claudeCode = new ClaudeCodeConfig({ ...host, cwd: origin.workspace }, inputs);
    return { entries: claudeCode.switched(parseConfig(document, { ...origin, scope: 'project' })), warnings };
  }
  if (!asObject(document).projects) return { entries: parseConfig(document, origin), warnings };
  const claudeCode = new ClaudeCodeConfig(host, inputs);
  return {
    entries: firstOfEachName(
      claudeCode.switched(claudeCode.stateEntries(asObject(document), file).flat(), asObject(document)),
    ),
    warnings,
  };
}

/** Each other client's files: the project's, which wins, and the user's. */
function filesOf({
  home,
  cwd,
  platform,
  variables,
}: Host): Record<Exclude<ConfigClient, 'claude-code'>, readonly [string | undefined, string]> {
  const settings = variables.XDG_CONFIG_HOME || join(home, '.config');
  const apps =
    {
      darwin: join(home, 'Library', 'Application Support'),
      win32: variables.APPDATA ?? join(home, 'AppData', 'Roaming'),
    }[platform as string] ?? settings;
  return {
    'claude-desktop': [undefined, join(apps, 'Claude', 'claude_desktop_config.json')],
    cursor: [join(cwd, '.cursor', 'mcp.json'), join(home, '.cursor', 'mcp.json')],
    vscode: [join(cwd, '.vscode', 'mcp.json'), join(apps, 'Code', 'User', 'mcp.json')],
    codex: [join(cwd, '.codex', 'config.toml'), join(variables.CODEX_HOME || join(home, '.codex'), 'config.toml')],
    gemini: [join(cwd, '.gemini', 'settings.json'), join(home, '.gemini', 'settings.json')],
    copilot: [undefined, join(home, '.copilot', 'mcp-config.json')],
    opencode: [join(cwd, 'opencode.json'), join(settings, 'opencode', 'opencode.json')],
    zed: [join(cwd, '.zed', 'settings.json'), join(platform === 'win32' ? apps : settings, 'zed', 'settings.json')],
  };
}

/** Finds the user's servers. A name that several clients have is taken from the first that has it switched on. */
export function discoverServers(
  host: Host,
  inputs: Inputs,
  clients: readonly ConfigClient[] = CONFIG_CLIENTS,
): FoundServers {
  const warnings: string[] = [];
  const entriesOf = (client: ConfigClient): ConfigEntry[] => {
    if (client === 'claude-code') {
      const claudeCode = new ClaudeCodeConfig(host, inputs);
      const shared = join(host.cwd, '.mcp.json');
      warnings.push(
        ...claudeCode.warnings(),
        ...(statOf(shared)?.size ? keyWarnings(inputs.document(shared), originOf(shared)) : []),
      );
      return claudeCode.entries();
    }
    const files = filesOf(host)[client].flatMap((file, index) =>
      file && statOf(file)?.size
        ? {
            document: inputs.document(file),
            origin: { file, client, workspace: host.cwd, scope: index === 0 ? 'project' : 'user' } as const,
          }
        : [],
    );
    return files.flatMap(({ document, origin }) => {
      warnings.push(...keyWarnings(document, origin));
      return parseConfig(document, origin).map((entry) => ({
        ...entry,
        isDisabled: entry.isDisabled || files.some((other) => leavesOut(other.document, entry.name)),
      }));
    });
  };
  const all = clients.flatMap((client) => firstOfEachName(entriesOf(client)));
  const enabled = firstOfEachName(all.filter(({ isDisabled }) => !isDisabled));
  const sources = unique(enabled.map(({ origin }) => origin.client as string));
  if (sources.length > 1)
    warnings.push(
      `These servers belong to ${listAll(sources)}, and the catalog holds them all. For one client's, add --from ${sources[0]}.`,
    );
  return { entries: firstOfEachName([...enabled, ...all]), warnings };
}
