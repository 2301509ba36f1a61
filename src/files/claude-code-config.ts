import { join, resolve } from 'node:path';
import { asArray, asObject, asText, isObject, type JsonObject } from '../base/values.js';
import { type ConfigEntry, type Origin, parseConfig } from '../catalog/config.js';
import type { Environment } from '../vendors/anthropic/setup.js';
import type { Host } from './host.js';
import { type Inputs, statOf } from './inputs.js';

/** Claude Code's own files, for one project. */
export class ClaudeCodeConfig {
  private readonly stateFile: string;
  private readonly folder: string;
  /** From the weakest to the strongest. */
  private readonly settings: readonly { readonly file: string; readonly document: JsonObject }[];

  constructor(
    private readonly host: Host,
    private readonly inputs: Inputs,
  ) {
    const moved = host.variables.CLAUDE_CONFIG_DIR;
    this.folder = moved || join(host.home, '.claude');
    this.stateFile = join(moved || host.home, '.claude.json');
    const files = [
      join(this.folder, 'settings.json'),
      join(host.cwd, '.claude', 'settings.json'),
      join(host.cwd, '.claude', 'settings.local.json'),
    ];
    this.settings = [...new Set(files)].map((file) => ({ file, document: this.read(file) }));
  }

  environment(): Environment {
    const own = Object.entries(this.merged('env')).map(([name, value]) => [name, String(value)]);
    return {
      variables: { ...this.host.variables, ...Object.fromEntries(own) },
      deniedTools: this.settings.flatMap(({ document }) => asArray(asObject(document.permissions).deny).map(String)),
      model: this.settings.map(({ document }) => asText(document.model)).findLast(Boolean),
    };
  }

  /** In order of precedence: this project's private entries, its .mcp.json, the user's, then plugins'. */
  entries(): ConfigEntry[] {
    const state = this.read(this.stateFile);
    const shared = join(this.host.cwd, '.mcp.json');
    const [local, user] = this.stateEntries(state, this.stateFile);
    return this.switched(
      [...local, ...parseConfig(this.read(shared), this.origin(shared, 'project')), ...user, ...this.pluginEntries()],
      state,
    );
  }

  /** This project's entries in a .claude.json, and the user's. */
  stateEntries(state: JsonObject, file: string): [ConfigEntry[], ConfigEntry[]] {
    return [
      parseConfig(this.projectIn(state), this.origin(file, 'project')),
      parseConfig(state, this.origin(file, 'user')),
    ];
  }

  /** Marks the entries that the user has switched off. Rejecting one of .mcp.json's uncovers the next of its name. */
  switched(entries: readonly ConfigEntry[], state = this.read(this.stateFile)): ConfigEntry[] {
    const holders = [state, this.projectIn(state), ...this.settings.map(({ document }) => document)];
    const [off, rejected] = ['disabledMcpServers', 'disabledMcpjsonServers'].map((key) =>
      holders.flatMap((holder) => asArray(holder[key])),
    ) as [unknown[], unknown[]];
    const isRejected = ({ name, origin }: ConfigEntry): boolean =>
      rejected.includes(name) && origin.file.endsWith('.mcp.json');
    return [...entries.filter((entry) => !isRejected(entry)), ...entries.filter(isRejected)].map((entry) => ({
      ...entry,
      isDisabled: entry.isDisabled || off.includes(entry.name) || isRejected(entry),
    }));
  }

  /** Servers listed where Claude Code does not look. */
  warnings(): string[] {
    const stray = [
      join(this.folder, 'mcp.json'),
      join(this.folder, '.mcp.json'),
      join(this.host.cwd, '.claude', 'mcp.json'),
    ].map((file) => ({ file, document: this.read(file) }));
    return [...this.settings, ...stray].flatMap(({ file, document }) => {
      const names = parseConfig(document, this.origin(file, 'user')).map(({ name }) => name);
      return names.length > 0
        ? `Claude Code ignores the servers in ${file} (${names.join(', ')}); move them to .mcp.json.`
        : [];
    });
  }

  private pluginEntries(): ConfigEntry[] {
    const enabled = this.merged('enabledPlugins');
    const installed = asObject(this.read(join(this.folder, 'plugins', 'installed_plugins.json')).plugins);
    return Object.entries(installed).flatMap(([id, installs]) => {
      const install = [installs]
        .flat()
        .map(asObject)
        .find(({ projectPath }) => projectPath === undefined || projectPath === this.host.cwd);
      const pluginRoot = asText(install?.installPath);
      if (!pluginRoot || !enabled[id]) return [];
      const manifest = join(pluginRoot, '.claude-plugin', 'plugin.json');
      const { mcpServers } = this.read(manifest);
      const file = isObject(mcpServers) ? manifest : resolve(pluginRoot, asText(mcpServers) ?? '.mcp.json');
      const document = this.read(file);
      const entries = parseConfig(document, {
        ...this.origin(file, 'user'),
        pluginRoot,
      });
      return entries.map((entry) => ({ ...entry, name: `plugin:${id.split('@')[0]}:${entry.name}` }));
    });
  }

  private projectIn(state: JsonObject): JsonObject {
    const projects = asObject(state.projects);
    return asObject(projects[this.host.cwd] ?? projects[this.host.cwd.replaceAll('\\', '/')]);
  }

  private merged(key: string): JsonObject {
    return Object.fromEntries(this.settings.flatMap(({ document }) => Object.entries(asObject(document[key]))));
  }

  private origin(file: string, scope: Origin['scope']): Origin {
    return { file, scope, client: 'claude-code', workspace: this.host.cwd };
  }

  private read(file: string): JsonObject {
    return statOf(file)?.size ? asObject(this.inputs.document(file)) : {};
  }
}
