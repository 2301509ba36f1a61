import { join, normalize, resolve } from 'pathe';
import { asObject, asText, isObject, type JsonObject } from '../../../base/values.js';
import { type ConfigEntry, parseConfig } from '../../../catalog/config.js';
import type { ClaudeSettings } from './settings.js';

export interface Plugin {
  readonly id: string;
  readonly name: string;
  readonly root: string;
  readonly manifest: JsonObject;
}

const manifestFile = (root: string): string => join(root, '.claude-plugin', 'plugin.json');

/** The installed plugins that are switched on here. */
export function pluginsOf(settings: ClaudeSettings): Plugin[] {
  const { files, userFolder } = settings;
  const enabled = settings.merged('enabledPlugins');
  const installed = asObject(files.document(join(userFolder, 'plugins', 'installed_plugins.json')).plugins);
  return Object.entries(installed).flatMap(([id, installs]) => {
    const install = [installs]
      .flat()
      .map(asObject)
      .find(
        ({ projectPath }) =>
          projectPath === undefined || [settings.root, settings.cwd].includes(normalize(String(projectPath))),
      );
    const root = asText(install?.installPath);
    if (!root || enabled[id] === false) return [];
    const manifest = files.document(manifestFile(root));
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
    ...Object.fromEntries([...defaults, ...chosen].map(([key, value]) => [`user_config.${key}`, String(value)])),
  };
  return [manifest.mcpServers ?? [], '.mcp.json'].flat().flatMap((source) => {
    if (/\.(mcpb|dxt)$/.test(String(source))) return [];
    const file = isObject(source) ? manifestFile(root) : resolve(root, String(source));
    const document = isObject(source) ? { mcpServers: source } : settings.files.document(file);
    const origin = { file, client: 'claude-code', scope: 'user', workspace: settings.cwd, pluginVariables } as const;
    return parseConfig(document, origin).map((entry) => ({ ...entry, name: `plugin:${name}:${entry.name}` }));
  });
}
