// Where the clients other than Claude Code keep their servers.

import { basename, dirname, join } from 'pathe';
import { asObject, field, type JsonObject } from '../base/values.js';
import {
  CLIENT_TITLES,
  type ConfigClient,
  type FoundServers,
  firstOfEachName,
  leavesOut,
  type Origin,
  parseConfig,
  serverTable,
} from './config.js';
import type { Host, SetupFiles } from './host.js';
import type { Setup } from './setup.js';

export type OtherClient = Exclude<ConfigClient, 'claude-code'>;

const BY_FOLDER: Readonly<Record<string, ConfigClient>> = {
  '.cursor': 'cursor',
  '.vscode': 'vscode',
  '.codex': 'codex',
  '.gemini': 'gemini',
  '.copilot': 'copilot',
  '.zed': 'zed',
};
const BY_FILE: Readonly<Record<string, ConfigClient>> = {
  '.mcp.json': 'claude-code',
  '.claude.json': 'claude-code',
  'claude_desktop_config.json': 'claude-desktop',
  'opencode.json': 'opencode',
  'opencode.jsonc': 'opencode',
};
const BY_KEY: Readonly<Record<string, ConfigClient>> = {
  mcp_servers: 'codex',
  context_servers: 'zed',
  projects: 'claude-code',
};
/** The key that each client reads, and the one that people write by mistake. */
const MISTAKEN_KEYS: Partial<Record<ConfigClient, readonly [string, string]>> = {
  cursor: ['mcpServers', 'servers'],
  vscode: ['servers', 'mcpServers'],
};

/** A config's path says which client it is for, or else one of its keys may. */
export function originOf(file: string, document: JsonObject): Origin {
  const folder = dirname(file);
  const inFolder = BY_FOLDER[basename(folder)];
  const byKey = Object.entries(BY_KEY).find(([key]) => document[key])?.[1];
  return { file, client: inFolder ?? BY_FILE[basename(file)] ?? byKey, workspace: inFolder ? dirname(folder) : folder };
}

/** Each client's files: the project's, which win, and the user's. */
function filesOf(host: Host): Record<OtherClient, { project: readonly string[]; user: readonly string[] }> {
  const { home, cwd, platform, variables } = host;
  const settings = variables.XDG_CONFIG_HOME || join(home, '.config');
  const apps =
    {
      darwin: join(home, 'Library', 'Application Support'),
      win32: variables.APPDATA ?? join(home, 'AppData', 'Roaming'),
    }[platform] ?? settings;
  const store = join(variables.LOCALAPPDATA ?? join(home, 'AppData', 'Local'), 'Packages');
  const desktops = [
    apps,
    ...host
      .list(store)
      .flatMap((name) => (name.startsWith('Claude_') ? join(store, name, 'LocalCache', 'Roaming') : [])),
  ];
  const copilot = join(home, '.copilot', 'mcp-config.json');
  const both = (path: string): { project: string[]; user: string[] } => ({
    project: [join(cwd, path)],
    user: [join(home, path)],
  });
  const openCode = (folder: string): string[] => ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name));
  return {
    'claude-desktop': {
      project: [],
      user: desktops.map((folder) => join(folder, 'Claude', 'claude_desktop_config.json')),
    },
    cursor: both('.cursor/mcp.json'),
    vscode: {
      project: [join(cwd, '.vscode', 'mcp.json'), join(cwd, '.mcp.json')],
      user: [join(apps, 'Code', 'User', 'mcp.json'), copilot],
    },
    codex: {
      project: [join(cwd, '.codex', 'config.toml')],
      user: [join(variables.CODEX_HOME || join(home, '.codex'), 'config.toml')],
    },
    gemini: both('.gemini/settings.json'),
    copilot: { project: [], user: [copilot] },
    opencode: { project: openCode(cwd), user: openCode(join(settings, 'opencode')) },
    zed: {
      project: [join(cwd, '.zed', 'settings.json')],
      user: [join(platform === 'win32' ? apps : settings, 'zed', 'settings.json')],
    },
  };
}

/** Whether a client has a file of its own here. VS Code also reads two that are other clients'. */
export function isConfigured(host: Host, client: OtherClient): boolean {
  const { project, user } = filesOf(host)[client];
  return [...project, ...user].some((file) => host.exists(file) && (originOf(file, {}).client ?? client) === client);
}

export interface ConfigLayer {
  readonly document: JsonObject;
  readonly origin: Origin;
}

/** A client's files in the working folder, the strongest first. */
export function layersOf(files: SetupFiles, client: OtherClient): ConfigLayer[] {
  const { host } = files;
  return Object.entries(filesOf(host)[client]).flatMap(([scope, paths]) =>
    paths.map((file) => ({
      document: files.document(file),
      origin: { file, client, workspace: host.cwd, scope: scope as Origin['scope'] },
    })),
  );
}

export function readOtherClient(
  files: SetupFiles,
  client: OtherClient,
  layers: readonly ConfigLayer[],
): FoundServers & { setup: Setup } {
  const switches =
    client === 'gemini' ? files.document(join(files.host.home, '.gemini', 'mcp-server-enablement.json')) : {};
  const entries = layers.flatMap(({ document, origin }, index) =>
    parseConfig(client === 'codex' ? mergedKeyByKey(document, layers.slice(index + 1)) : document, origin).map(
      (entry) => ({
        ...entry,
        isDisabled:
          entry.isDisabled ||
          asObject(field(switches, entry.name)).enabled === false ||
          layers.some((other) => leavesOut(other.document, entry.name)),
      }),
    ),
  );
  const [right = '', wrong = ''] = MISTAKEN_KEYS[client] ?? [];
  const warnings = layers
    .filter(
      ({ document, origin }) =>
        document[wrong] && !document[right] && (originOf(origin.file, {}).client ?? client) === client,
    )
    .map(
      ({ origin }) =>
        `${CLIENT_TITLES[client]} ignores the servers in ${files.shown(origin.file)}, since they are under "${wrong}" and not "${right}".`,
    );
  const reason = `how ${CLIENT_TITLES[client]} loads tools is not modelled`;
  return { entries: firstOfEachName(entries), warnings, setup: { client, policy: 'eager', reason, read: files.read } };
}

/** In Codex, an entry takes from the weaker files whatever keys it lacks. */
function mergedKeyByKey(document: JsonObject, weaker: readonly ConfigLayer[]): JsonObject {
  const entries = Object.entries(serverTable(document) ?? {}).map(([name, entry]) => [
    name,
    Object.assign(
      {},
      ...weaker.map((layer) => asObject(serverTable(layer.document)?.[name])).reverse(),
      asObject(entry),
    ),
  ]);
  return { mcpServers: Object.fromEntries(entries) };
}
