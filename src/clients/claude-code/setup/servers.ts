import { join } from 'pathe';
import { asArray, asObject, asText, type JsonObject } from '../../../base/values.js';
import { type ConfigEntry, firstOfEachName, type Origin, parseConfig } from '../../../catalog/config.js';
import { ancestorsOf } from '../../../catalog/host.js';
import { fitsGlob } from '../../../catalog/setup.js';
import { ENTRY_KEYS, type Plugin, pluginEntries } from './plugins.js';
import type { ClaudeSettings } from './settings.js';

/** Decides which servers Claude Code has. */
export class ClaudeServers {
  readonly warnings: string[] = [];

  constructor(private readonly settings: ClaudeSettings) {}

  /** Every entry in force, the first of a name winning whole. */
  all(plugins: readonly Plugin[]): ConfigEntry[] {
    const { files, managedFolder, stateFile, state, cwd, layers } = this.settings;
    this.warnOfStrays();
    const provided = layers.flatMap(({ file, document, isManaged }) =>
      isManaged ? this.entriesIn({ mcpServers: document.managedMcpServers }, file, 'user', ['managedMcpServers']) : [],
    );
    const managedFile = join(managedFolder, 'managed-mcp.json');
    if (files.host.exists(managedFile))
      return this.switched([...provided, ...this.entriesIn(files.document(managedFile), managedFile, 'user')]);

    const [local, user] = this.inState(state, stateFile);
    const shared = ancestorsOf(cwd).flatMap((folder) => {
      const file = join(folder, '.mcp.json');
      return this.entriesIn(files.document(file), file, 'project');
    });
    const own = this.switched([...provided, ...local, ...shared, ...user]);
    const launchOf = ({ command, args, url }: ConfigEntry): string => url ?? JSON.stringify([command, args]);
    const taken = new Set(own.filter(({ isDisabled }) => !isDisabled).map(launchOf));
    const added = this.switched(plugins.flatMap((plugin) => pluginEntries(plugin, this.settings)));
    return [...own, ...added.filter((entry) => !taken.has(launchOf(entry)) && taken.add(launchOf(entry)))];
  }

  /** The entries in force among those of one file that the user names. */
  named(document: JsonObject, file: string): ConfigEntry[] {
    return document.projects
      ? this.switched(this.inState(document, file).flat(), document)
      : this.switched(this.entriesIn(document, file, file.endsWith('.mcp.json') ? 'project' : 'user'));
  }

  /** This project's entries in a `.claude.json`, and the user's. */
  private inState(state: JsonObject, file: string): [ConfigEntry[], ConfigEntry[]] {
    const keys = ['projects', this.settings.root, 'mcpServers'];
    return [this.entriesIn(this.settings.projectIn(state), file, 'project', keys), this.entriesIn(state, file, 'user')];
  }

  private entriesIn(document: JsonObject, file: string, scope: Origin['scope'], keys = ['mcpServers']): ConfigEntry[] {
    const origin = {
      file,
      scope,
      keys,
      isPrivate: keys[0] === 'projects',
      client: 'claude-code',
      honours: ENTRY_KEYS,
      workspace: this.settings.cwd,
    } as const;
    const shown = this.settings.files.shown(file);
    if (document.servers && !document.mcpServers)
      this.warnings.push(
        `Claude Code ignores the servers in ${shown}, since they are under "servers" and not "mcpServers".`,
      );
    const table = document.mcpServers
      ? { mcpServers: document.mcpServers }
      : file.endsWith('.mcp.json') && !document.servers
        ? document
        : {};
    return parseConfig(table, origin).map((entry) => {
      const { command } = asObject(asObject(document.mcpServers)[entry.name]);
      if (command !== undefined && entry.command !== asText(command)?.trim())
        this.warnings.push(
          `Claude Code cannot start ${entry.name} as written in ${shown}: put its arguments under "args". It is counted as if they were.`,
        );
      if (entry.isDisabled)
        this.warnings.push(`Claude Code has no switch inside an entry, so ${entry.name} in ${shown} is on.`);
      return entry;
    });
  }

  /** Marks the entries that are switched off. Rejecting one of a `.mcp.json`'s uncovers the next of its name. */
  private switched(entries: readonly ConfigEntry[], state = this.settings.state): ConfigEntry[] {
    const { settings } = this;
    const project = settings.projectIn(state);
    const off = asArray(project.disabledMcpServers);
    const rejected = [
      ...asArray(project.disabledMcpjsonServers),
      ...settings.joined((document) => document.disabledMcpjsonServers),
    ];
    const denied = settings.joined((document) => document.deniedMcpServers);
    const allowing = settings
      .layersUnless('allowManagedMcpServersOnly')
      .filter(({ document }) => document.allowedMcpServers);
    const allowed = settings.joined((document) => document.allowedMcpServers, allowing);
    const isSkipped = ({ name, origin, url, transport }: ConfigEntry): boolean =>
      (rejected.includes(name) && origin.file.endsWith('.mcp.json') && !origin.pluginVariables) ||
      (url !== undefined && transport === undefined);

    for (const { name, url, transport } of entries)
      if (url !== undefined && transport === undefined)
        this.warnings.push(`Claude Code skips ${name}, which has a "url" and no "type". Add "type": "http" to use it.`);
    return firstOfEachName([...entries.filter((entry) => !isSkipped(entry)), ...entries.filter(isSkipped)]).map(
      (entry) => ({
        ...entry,
        isDisabled:
          isSkipped(entry) ||
          off.includes(entry.name) ||
          denied.some((rule) => isAbout(rule, entry)) ||
          (allowing.length > 0 && !entry.origin.file.startsWith(settings.managedFolder) && !admits(allowed, entry)),
      }),
    );
  }

  /** Servers that are listed where Claude Code does not look. */
  private warnOfStrays(): void {
    const { files, userFolder, cwd, layers } = this.settings;
    const others = [join(userFolder, 'mcp.json'), join(userFolder, '.mcp.json'), join(cwd, '.claude', 'mcp.json')];
    for (const file of [...layers.map((layer) => layer.file), ...others]) {
      const names = Object.keys(asObject(files.sideDocument(file).mcpServers));
      if (names.length > 0)
        this.warnings.push(
          `Claude Code ignores the servers in ${files.shown(file)} (${names.join(', ')}); move them to .mcp.json.`,
        );
    }
  }
}

/** Once `allowedMcpServers` has a rule for commands or for URLs, a name no longer admits a server of that kind. */
function admits(rules: readonly unknown[], entry: ConfigEntry): boolean {
  const ofItsKind = rules.filter((rule) => asObject(rule)[entry.url === undefined ? 'serverCommand' : 'serverUrl']);
  return (ofItsKind.length > 0 ? ofItsKind : rules).some((rule) => isAbout(rule, entry));
}

/** Whether a rule of `allowedMcpServers` or `deniedMcpServers` names an entry. A URL with no path stands for every path. */
function isAbout(rule: unknown, { name, command, args, url }: ConfigEntry): boolean {
  const { serverName, serverCommand, serverUrl } = asObject(rule);
  return (
    serverName === name ||
    (command !== undefined && JSON.stringify(serverCommand) === JSON.stringify([command, ...args])) ||
    (url !== undefined &&
      typeof serverUrl === 'string' &&
      (/:\/\/[^/]*\/./.test(serverUrl) ? [serverUrl] : [serverUrl, `${serverUrl.replace(/\/$/, '')}/*`]).some(
        (pattern) => fitsGlob(url, pattern, null),
      ))
  );
}
