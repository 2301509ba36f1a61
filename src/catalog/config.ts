import { InputError, quote } from '../base/error.js';
import { asArray, asObject, asText, field, foldKey, isObject, type JsonObject } from '../base/values.js';

export const CONFIG_CLIENTS = ['claude-code', 'claude-desktop', 'cursor', 'vscode', 'codex', 'gemini'] as const;
export type ConfigClient = (typeof CONFIG_CLIENTS)[number];

/** Where a config entry comes from. */
export interface Origin {
  readonly file: string;
  readonly client?: ConfigClient;
  readonly scope?: 'user' | 'project';
  /** What `${workspaceFolder}` and relative paths refer to. */
  readonly workspace: string;
  readonly pluginRoot?: string;
}

/** One server of an MCP config, with its variables not yet expanded. Any text here may hold a secret. */
export interface ConfigEntry {
  readonly name: string;
  readonly origin: Origin;
  /** Undefined for a URL with no type, which is tried as streamable HTTP and then as SSE. */
  readonly transport?: 'stdio' | 'http' | 'sse';
  readonly command?: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly envFile?: string;
  readonly cwd?: string;
  readonly url?: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly alwaysLoad?: boolean;
  readonly includeTools?: readonly string[];
  readonly excludeTools: readonly string[];
  readonly isDisabled: boolean;
  /** Why it cannot be started as written. */
  readonly problem?: string;
}

const TRANSPORTS = new Map<string, ConfigEntry['transport']>([
  ['stdio', 'stdio'],
  ['http', 'http'],
  ['streamablehttp', 'http'],
  ['sse', 'sse'],
]);

function serverTable(document: unknown): JsonObject | undefined {
  const root = asObject(document);
  return [field(root, 'mcpServers'), field(root, 'servers'), asObject(root.mcp).servers].find(isObject);
}

export function isConfig(document: unknown): boolean {
  const { projects, tools } = asObject(document);
  return !Array.isArray(tools) && (serverTable(document) !== undefined || isObject(projects));
}

const texts = (value: unknown): string[] => asArray(value).map(String);
const textRecord = (value: unknown): Record<string, string> =>
  Object.fromEntries(Object.entries(asObject(value)).map(([key, item]) => [key, String(item ?? '')]));
const isTrue = (value: unknown): boolean | undefined =>
  value === undefined ? undefined : String(value).toLowerCase() === 'true';

/** Whether Gemini CLI's lists of allowed and excluded servers leave one out. */
export function leavesOut(document: unknown, name: string): boolean {
  const { allowed, excluded } = asObject(asObject(document).mcp);
  return texts(excluded).includes(name) || (Array.isArray(allowed) && !allowed.includes(name));
}

/** The servers that one document lists at its top level. */
export function parseConfig(document: unknown, origin: Origin): ConfigEntry[] {
  return Object.entries(serverTable(document) ?? {}).map(([name, value]) => {
    if (!isObject(value))
      throw new InputError(
        `${origin.file}, at ${name}`,
        'is not a server entry',
        'Make it an object with a "command" or a "url".',
      );
    return parseEntry(name, value, origin, leavesOut(document, name));
  });
}

function parseEntry(name: string, entry: JsonObject, origin: Origin, isLeftOut: boolean): ConfigEntry {
  const get = (key: string): unknown => field(entry, key);
  const [command, httpUrl, type] = ['command', 'httpUrl', 'type'].map((key) => asText(get(key))?.trim());
  const url = httpUrl ?? asText(get('url') ?? get('serverUrl'))?.trim();
  const implied = command ? 'stdio' : httpUrl ? 'http' : origin.client === 'gemini' ? 'sse' : undefined;
  const transport = type === undefined ? implied : TRANSPORTS.get(foldKey(type));
  const bearer = asText(get('bearerTokenEnvVar'));
  const fromVariables = Object.entries(textRecord(get('envHttpHeaders'))).map(([header, variable]) => [
    header,
    `\${${variable}:-}`,
  ]);
  const included = get('includeTools') ?? get('enabledTools');
  const problems = [
    type !== undefined && !transport && `its type ${quote(type)} is not stdio, http or sse`,
    (transport === 'stdio' ? !command : !url) &&
      `it has no ${transport === 'stdio' ? 'command' : transport ? 'URL' : 'command or URL'}`,
    get('args') !== undefined && !Array.isArray(get('args')) && 'its args are not a list',
  ];
  return {
    name,
    origin,
    transport,
    command,
    args: texts(get('args')),
    env: textRecord(get('env')),
    envFile: asText(get('envFile')),
    cwd: asText(get('cwd')),
    url,
    headers: {
      ...textRecord(get('headers') ?? get('httpHeaders')),
      ...Object.fromEntries(fromVariables),
      ...(bearer && { Authorization: `Bearer \${${bearer}}` }),
    },
    alwaysLoad: isTrue(get('alwaysLoad')),
    includeTools: included === undefined ? undefined : texts(included),
    excludeTools: texts(get('excludeTools') ?? get('disabledTools')),
    isDisabled: isLeftOut || isTrue(get('disabled')) === true || isTrue(get('enabled')) === false,
    problem: problems.find((problem) => problem !== false),
  };
}

export function exposesTool({ includeTools, excludeTools }: ConfigEntry, tool: string): boolean {
  return (includeTools?.includes(tool) ?? true) && !excludeTools.includes(tool);
}

/** The first entry of a name wins whole. */
export function firstOfEachName(entries: readonly ConfigEntry[]): ConfigEntry[] {
  const first = new Map<string, ConfigEntry>();
  for (const entry of entries) if (!first.has(entry.name)) first.set(entry.name, entry);
  return [...first.values()];
}
