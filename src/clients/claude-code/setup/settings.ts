import { join, normalize } from 'pathe';
import { unique } from '../../../base/collections.js';
import { asArray, asObject, type JsonObject, textOf } from '../../../base/values.js';
import type { SetupFiles } from '../../../catalog/host.js';
import type { Variables } from '../../../catalog/variables.js';
import knownKeys from '../records/setting-keys.json' with { type: 'json' };

const MANAGED_FOLDERS: Readonly<Record<string, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:/Program Files/ClaudeCode',
};
const ON = /^(1|true|yes|on)$/i;
/** The variables by which Claude Code is configured, less those that change nothing that toolsim models. */
const CLIENT_VARIABLE =
  /^(CLAUDE|ANTHROPIC)_(?!.*(KEY|TOKEN$|TELEMETRY|TRAFFIC|TIMEOUT|HEADERS|_URL|_ID$|_CERT|SURVEY|TITLE))/;

export interface Layer {
  readonly file: string;
  readonly document: JsonObject;
  readonly isManaged: boolean;
}

/** Claude Code's settings in one working folder: its files, merged as it merges them. */
export class ClaudeSettings {
  readonly cwd: string;
  /** The root of the repository, or else the working folder. */
  readonly root: string;
  /** Differs from `root` in a linked worktree. */
  private readonly mainRoot: string;
  readonly isRepository: boolean;
  readonly userFolder: string;
  readonly managedFolder: string;
  readonly stateFile: string;
  /** From the weakest to the strongest. */
  readonly layers: readonly Layer[];
  /** The shell's variables, under those of the settings. */
  readonly variables: Variables;
  private readonly variablesRead = new Set<string>();

  constructor(readonly files: SetupFiles) {
    const { host } = files;
    const moved = host.variables.CLAUDE_CONFIG_DIR;
    this.cwd = normalize(host.cwd);
    const repository = files.repository();
    this.root = repository?.root ?? this.cwd;
    this.mainRoot = repository?.mainRoot ?? this.cwd;
    this.isRepository = repository !== undefined;
    this.userFolder = moved ? normalize(moved) : join(host.home, '.claude');
    this.stateFile = join(moved || host.home, '.claude.json');
    this.managedFolder = MANAGED_FOLDERS[host.platform] ?? '/etc/claude-code';

    const dropIns = join(this.managedFolder, 'managed-settings.d');
    const own = [
      this.userFile,
      join(this.cwd, '.claude', 'settings.json'),
      join(this.mainRoot, '.claude', 'settings.local.json'),
      join(this.root, '.claude', 'settings.local.json'),
      join(this.cwd, '.claude', 'settings.local.json'),
    ];
    const managed = [
      join(this.managedFolder, 'managed-settings.json'),
      ...files
        .list(dropIns)
        .filter((name) => name.endsWith('.json'))
        .map((name) => join(dropIns, name)),
    ];
    this.layers = unique([...own, ...managed]).map((file) => ({
      file,
      document: files.document(file),
      isManaged: managed.includes(file),
    }));
    const fromSettings = Object.entries(this.merged('env')).map(([name, value]) => [name, textOf(value)]);
    this.variables = { ...host.variables, ...Object.fromEntries(fromSettings) };
  }

  get userFile(): string {
    return join(this.userFolder, 'settings.json');
  }

  /** `~/.claude.json`. */
  get state(): JsonObject {
    return this.files.document(this.stateFile);
  }

  /** This project's part of a `.claude.json`. */
  projectIn(state = this.state): JsonObject {
    const projects = new Map(Object.entries(asObject(state.projects)).map(([path, own]) => [normalize(path), own]));
    return asObject(projects.get(this.root) ?? projects.get(this.mainRoot));
  }

  /** The strongest file that gives a key. */
  layerOf(key: string): Layer | undefined {
    return this.layers.findLast(({ document }) => document[key] !== undefined);
  }

  layerOfVariable(name: string): Layer | undefined {
    return this.layers.findLast(({ document }) => asObject(document.env)[name] !== undefined);
  }

  value(key: string): unknown {
    return this.layerOf(key)?.document[key];
  }

  /** A list, which every file adds to. */
  joined(select: (document: JsonObject) => unknown, layers = this.layers): unknown[] {
    return layers.flatMap(({ document }) => asArray(select(document)));
  }

  merged(key: string): JsonObject {
    return Object.fromEntries(this.layers.flatMap(({ document }) => Object.entries(asObject(document[key]))));
  }

  /** The files that count for a key: all of them, or the managed ones alone where those set the named switch. */
  layersUnless(managedOnly: string): readonly Layer[] {
    const managed = this.layers.filter(({ isManaged }) => isManaged);
    return managed.some(({ document }) => document[managedOnly] === true) ? managed : this.layers;
  }

  variable(name: string): string | undefined {
    this.variablesRead.add(name);
    return this.variables[name]?.trim() || undefined;
  }

  isOn(name: string): boolean {
    return ON.test(this.variable(name) ?? '');
  }

  positive(name: string): number | undefined {
    return /^[1-9]\d{0,7}$/.test(this.variable(name) ?? '') ? Number(this.variable(name)) : undefined;
  }

  /** The keys and variables in the files that may matter, and that nothing has read. */
  notUnderstood(): string[] {
    const keys = this.layers
      .flatMap(({ document }) => Object.keys(document))
      .filter((key) => key !== 'mcpServers' && !knownKeys.includes(key));
    const variables = Object.keys(this.merged('env')).filter(
      (name) => CLIENT_VARIABLE.test(name) && !this.variablesRead.has(name) && !/_MODEL$/.test(name),
    );
    return unique([...keys, ...variables]);
  }
}
