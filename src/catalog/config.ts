import parseCommandLine from 'string-argv';
import { InputError, quote } from '../base/error.js';
import { asArray, asObject, asText, field, foldKey, isObject, type JsonObject, textOf } from '../base/values.js';
import type { ToolFilter } from './catalog.js';
import type { Setup } from './setup.js';
import type { Variables } from './variables.js';

/** Where a config entry comes from. */
export interface Origin {
  readonly file: string;
  readonly client?: string;
  readonly scope?: 'user' | 'project';
  /** It is for this project, but in a file of the user's own. */
  readonly isPrivate?: boolean;
  /** What `${workspaceFolder}` and relative paths refer to. */
  readonly workspace: string;
  /** The keys that lead to its table of servers, where that is not at the top of the file. */
  readonly keys?: readonly string[];
  /** Which of the keys that pin, filter or switch a server its client reads. Without this, all of them. */
  readonly honours?: readonly string[];
  /** The variables that a plugin's entry can use. Set only for one. */
  readonly pluginVariables?: Readonly<Record<string, string>>;
}

/** One server of an MCP config, with its variables not yet expanded. Any text here may hold a secret. */
export interface ConfigEntry extends ToolFilter {
  readonly name: string;
  readonly origin: Origin;
  /** Undefined for a URL with no type, which is tried as streamable HTTP and then as SSE. */
  readonly transport?: 'stdio' | 'http' | 'sse' | 'ws';
  readonly command?: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly envFile?: string;
  readonly cwd?: string;
  readonly url?: string;
  readonly headers: Readonly<Record<string, string>>;
  /** A command that prints further headers as JSON. */
  readonly headersHelper?: string;
  readonly oauth: Readonly<Record<string, string>>;
  readonly alwaysLoad?: boolean;
  readonly isDisabled: boolean;
  /** Its client fills in `$VAR` as well as `${VAR}`. */
  readonly expandsBareVariables?: boolean;
  /** Why it cannot be started as written. */
  readonly problem?: string;
}

export interface FoundServers {
  /** One for each name, those switched off included. */
  readonly entries: readonly ConfigEntry[];
  readonly warnings: readonly string[];
  /** Undefined where the config's client is not known. */
  readonly setup?: Setup;
  /** When the files that list servers, and the other files, last changed. Set where transcripts show the client's setup. */
  readonly changedAt?: { readonly servers: number; readonly settings: number };
  /** The client has files here, even if it reads none of them. */
  readonly isPresent?: boolean;
  /** The environment that the client gives its servers, where that is not just the shell's. */
  readonly variables?: Variables;
}

const TRANSPORTS = new Map<string, ConfigEntry['transport']>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['remote', undefined],
  ['http', 'http'],
  ['streamablehttp', 'http'],
  ['sse', 'sse'],
  ['ws', 'ws'],
]);

function isEntry(value: unknown): boolean {
  const entry = asObject(value);
  const listsTools = asArray(entry.tools).some(isObject) || entry.inputSchema !== undefined;
  return !listsTools && ['command', 'url', 'httpUrl', 'serverUrl'].some((key) => field(entry, key) !== undefined);
}

/** A config's entries by name: under one of the clients' keys, in a list, or with nothing around them. */
export function serverTable(document: unknown): JsonObject | undefined {
  const root = asObject(document);
  const wrapped = [field(root, 'mcpServers'), field(root, 'servers'), asObject(root.mcp).servers, root.context_servers];
  const list = [...wrapped, document].map(asArray).find((items) => items.length > 0 && items.every(isEntry));
  if (list) return Object.fromEntries(list.map((item, index) => [asObject(item).name ?? `server-${index + 1}`, item]));
  const isTable = (value: unknown): value is JsonObject =>
    isObject(value) && Object.values(value).every(isObject) && Object.values(value).some(isEntry);
  return wrapped.find(isObject) ?? [root.mcp, root].find(isTable);
}

export function isConfig(document: unknown): boolean {
  const { projects, tools } = asObject(document);
  return !Array.isArray(tools) && (serverTable(document) !== undefined || isObject(projects));
}

const texts = (value: unknown): string[] => asArray(value).map(textOf);
const textRecord = (value: unknown): Record<string, string> =>
  Object.fromEntries(Object.entries(asObject(value)).map(([key, item]) => [key, textOf(item ?? '')]));
const isTrue = (value: unknown): boolean | undefined =>
  value === undefined ? undefined : textOf(value).toLowerCase() === 'true';

/**
 * Whether Gemini CLI's `mcp.excluded` or `mcp.allowed` leaves a server out. Only the names that are in every
 * `mcp.allowed` are allowed, but where those lists have no name in common, every server is.
 */
export function leavesOut(documents: readonly unknown[], name: string): boolean {
  const lists = documents.map((document) => asObject(asObject(document).mcp));
  const [first = [], ...others] = lists.flatMap(({ allowed }) => (Array.isArray(allowed) ? [texts(allowed)] : []));
  const allowed = first.filter((own) => others.every((list) => list.includes(own)));
  return (
    lists.some(({ excluded }) => texts(excluded).includes(name)) || (allowed.length > 0 && !allowed.includes(name))
  );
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
    return parseEntry(name, value, origin, !origin.honours && leavesOut([document], name));
  });
}

/** The tool that a rule such as `run(git)` is about. */
export const withoutArguments = (rule: string): string => rule.replace(/\(.*/s, '');

/** Copilot's list of the tools to offer, in which "*" is all of them. */
function isToolFilter(value: unknown): boolean {
  return Array.isArray(value) && !value.includes('*');
}

/** A command can be one program, a list of words, or a whole line with variables set before it. */
function programOf(given: unknown, args: readonly string[]): Pick<ConfigEntry, 'command' | 'args' | 'env'> {
  const line = asText(given)?.trim() ?? '';
  // A path with spaces in it is one word. A command line starts with a bare or quoted program, or goes on with a flag.
  const isLine =
    /^([^\s\\/]+|["'].*|\w+=\S*|\S*[\\/](node|npx|uvx?|python[\d.]*|docker|bunx?|deno))\s|\s--?[a-z]/i.test(line);
  const words = Array.isArray(given) ? texts(given) : isLine ? parseCommandLine(line) : [line];
  const start = Math.max(
    0,
    words.findIndex((word) => !/^\w+=/.test(word)),
  );
  return {
    command: words[start] || undefined,
    args: [...words.slice(start + 1), ...args],
    env: Object.fromEntries(words.slice(0, start).map((word) => word.split(/=(.*)/s, 2))),
  };
}

function parseEntry(name: string, entry: JsonObject, origin: Origin, isLeftOut: boolean): ConfigEntry {
  // Zed can nest the program, its arguments and its environment under "command".
  const get = (key: string): unknown => field(asObject(entry.command), key) ?? field(entry, key);
  const [httpUrl, type] = ['httpUrl', 'type'].map((key) => asText(get(key))?.trim());
  const { command, args, env } = programOf(asObject(entry.command).path ?? get('command'), texts(get('args')));
  const url = httpUrl ?? asText(get('url') ?? get('serverUrl'))?.trim();
  const implied = command ? 'stdio' : httpUrl ? 'http' : undefined;
  const transport = type === undefined ? implied : TRANSPORTS.get(foldKey(type));
  const bearer = asText(get('bearerTokenEnvVar'));
  const fromVariables = Object.entries(textRecord(get('envHttpHeaders'))).map(([header, variable]) => [
    header,
    `\${${variable}:-}`,
  ]);
  const own = (key: string): unknown => (origin.honours?.includes(key) === false ? undefined : get(key));
  const oauth = { scopes: get('scopes'), ...asObject(get('oauth')) };
  const included = own('includeTools') ?? own('enabledTools') ?? [own('tools')].find(isToolFilter);
  const problems = [
    type !== undefined && !TRANSPORTS.has(foldKey(type)) && `its type ${quote(type)} is not stdio, http, sse or ws`,
    (transport === 'stdio' ? !command : !url) &&
      `it has no ${transport === 'stdio' ? 'command' : transport ? 'URL' : 'command or URL'}`,
    get('args') !== undefined && !Array.isArray(get('args')) && 'its args are not a list',
  ];
  return {
    name,
    origin,
    transport,
    command,
    args,
    env: { ...env, ...textRecord(get('env') ?? get('environment')) },
    envFile: asText(get('envFile')),
    cwd: asText(get('cwd')),
    url,
    headers: {
      ...textRecord(get('headers') ?? get('httpHeaders')),
      ...Object.fromEntries(fromVariables),
      ...(bearer && { Authorization: `Bearer \${${bearer}}` }),
    },
    headersHelper: asText(get('headersHelper')),
    oauth: Object.fromEntries(
      ['clientId', 'clientSecret', 'callbackPort', 'scopes'].flatMap((key) => {
        const value = field(oauth, key) ?? field(oauth, key.replace(/s$/, ''));
        return value === undefined ? [] : [[key, texts([value].flat()).join(' ')]];
      }),
    ),
    alwaysLoad: isTrue(own('alwaysLoad')),
    includeTools: included === undefined ? undefined : texts(included).map(withoutArguments),
    excludeTools: texts(own('excludeTools') ?? own('disabledTools')),
    isDisabled: isLeftOut || isTrue(own('disabled')) === true || isTrue(own('enabled')) === false,
    problem: problems.find((problem) => problem !== false),
  };
}

/** The first entry of a name wins whole. */
export function firstOfEachName(entries: readonly ConfigEntry[]): ConfigEntry[] {
  const first = new Map<string, ConfigEntry>();
  for (const entry of entries) if (!first.has(entry.name)) first.set(entry.name, entry);
  return [...first.values()];
}
