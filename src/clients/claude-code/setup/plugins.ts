import { basename, join, normalize, resolve } from 'pathe';
import { unique } from '../../../base/collections.js';
import { asObject, asText, isObject, type JsonObject, textOf } from '../../../base/values.js';
import { type ConfigEntry, parseConfig } from '../../../catalog/config.js';
import type { ClaudeSettings } from './settings.js';

/** The optional keys of a server's entry that Claude Code reads. The two switches are read only to warn of them. */
export const ENTRY_KEYS = ['alwaysLoad', 'disabled', 'enabled'];

export interface Plugin {
  readonly id: string;
  readonly name: string;
  readonly root: string;
  readonly manifest: JsonObject;
}

const manifestFile = (root: string): string => join(root, '.claude-plugin', 'plugin.json');

/** The plugins that are on here: installed ones, and folders among the skills that have a plugin's manifest. */
export function pluginsOf(settings: ClaudeSettings): Plugin[] {
  const { files, userFolder, cwd } = settings;
  const isTrusted = files.host.trustsProject || settings.projectIn().hasTrustDialogAccepted === true;
  const parents = unique([userFolder, ...(isTrusted ? [join(cwd, '.claude')] : [])]).map((folder) =>
    join(folder, 'skills'),
  );
  const amongSkills = parents
    .flatMap((parent) => files.list(parent).map((name) => join(parent, name)))
    .filter((root) => files.host.exists(manifestFile(root)))
    .map((root) => {
      const manifest = files.sideDocument(manifestFile(root));
      const name = asText(manifest.name) ?? basename(root);
      return { id: `${name}@skills-dir`, name, root, manifest };
    });
  return [
    ...installedPlugins(settings),
    ...amongSkills.filter(({ id }) => settings.merged('enabledPlugins')[id] !== false),
  ];
}

/** Whether a plugin has a hook that runs when a session starts, and so may add text to it. */
export function hasStartHook({ root, manifest }: Plugin, { files }: ClaudeSettings): boolean {
  return [manifest.hooks ?? [], 'hooks/hooks.json'].flat().some((source) => {
    const document = typeof source === 'string' ? files.sideDocument(resolve(root, source)) : asObject(source);
    return asObject(document.hooks ?? document).SessionStart !== undefined;
  });
}

/** An installed plugin does not load where its marketplace is missing. */
function installedPlugins(settings: ClaudeSettings): Plugin[] {
  const { files, userFolder } = settings;
  const enabled = settings.merged('enabledPlugins');
  const installed = asObject(files.sideDocument(join(userFolder, 'plugins', 'installed_plugins.json')).plugins);
  const hasMarketplace = (name = ''): boolean =>
    name in files.sideDocument(join(userFolder, 'plugins', 'known_marketplaces.json')) ||
    name in settings.merged('extraKnownMarketplaces') ||
    files.host.exists(join(userFolder, 'plugins', 'marketplaces', name));
  return Object.entries(installed).flatMap(([id, installs]) => {
    const install = [installs]
      .flat()
      .map(asObject)
      .find(
        ({ projectPath }) =>
          projectPath === undefined || [settings.root, settings.cwd].includes(normalize(textOf(projectPath))),
      );
    const root = asText(install?.installPath);
    if (!root || enabled[id] === false || !hasMarketplace(id.split('@')[1])) return [];
    const manifest = files.sideDocument(manifestFile(root));
    const isOn = (enabled[id] ?? manifest.defaultEnabled) === true;
    return isOn ? { id, name: asText(manifest.name) ?? (id.split('@')[0] as string), root, manifest } : [];
  });
}

/** A plugin's servers: those of its `.mcp.json`, and those that its manifest holds or points to. */
export function pluginEntries({ id, name, root, manifest }: Plugin, settings: ClaudeSettings): ConfigEntry[] {
  const defaults = Object.entries(asObject(manifest.userConfig)).flatMap(([key, option]) =>
    asObject(option).default === undefined ? [] : [[key, asObject(option).default] as const],
  );
  const chosen = Object.entries(asObject(asObject(settings.merged('pluginConfigs')[id]).options));
  const pluginVariables = {
    CLAUDE_PLUGIN_ROOT: root,
    CLAUDE_PLUGIN_DATA: join(settings.userFolder, 'plugins', 'data', id.replace(/[^\w-]/g, '-')),
    ...Object.fromEntries([...defaults, ...chosen].map(([key, value]) => [`user_config.${key}`, textOf(value)])),
  };
  return [manifest.mcpServers ?? [], '.mcp.json'].flat().flatMap((source) => {
    if (/\.(mcpb|dxt)$/.test(textOf(source))) return [];
    const file = isObject(source) ? manifestFile(root) : resolve(root, textOf(source));
    const document = isObject(source) ? { mcpServers: source } : settings.files.sideDocument(file);
    const origin = {
      file,
      client: 'claude-code',
      scope: 'user',
      honours: ENTRY_KEYS,
      workspace: settings.cwd,
      pluginVariables,
    } as const;
    return parseConfig(document, origin).map((entry) => ({ ...entry, name: `plugin:${name}:${entry.name}` }));
  });
}
