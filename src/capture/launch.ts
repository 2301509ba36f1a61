import { existsSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import parseCommandLine from 'string-argv';
import { unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { listAll } from '../base/format.js';
import type { EntryPlace } from '../catalog/catalog.js';
import type { ConfigEntry } from '../catalog/config.js';
import type { Host } from '../catalog/host.js';
import { shownPath } from '../catalog/host.js';
import { placeOf } from '../catalog/match.js';
import { launchTarget, namesProgram, takesValue } from '../catalog/source.js';
import { expandVariables, type Variables } from '../catalog/variables.js';
import type { Inputs } from '../files/inputs.js';
import { shellWord } from '../report/safe-text.js';
import { HIDDEN, Secrets } from './secrets.js';
import { COMMAND_LINE } from './typed-server.js';

export interface Program {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
}

export interface Endpoint {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  /** A shell command that prints further headers as JSON. */
  readonly headersHelper?: string;
  readonly oauth: Readonly<Record<string, string>>;
  /** For proxies and the helper. */
  readonly env: Variables;
  readonly cwd: string;
}

/** A config entry made ready to run. */
export interface Launch {
  readonly entry: ConfigEntry;
  /** What it starts or reaches, or why it cannot. */
  readonly target: Program | Endpoint | { readonly problem: string };
  /** The target for the user to approve, with every value that could be a secret hidden. */
  readonly display: string;
  readonly secrets: Secrets;
  readonly place?: EntryPlace;
  readonly warning?: string;
}

const FLAG = /^(-[a-zA-Z]|--[a-zA-Z][a-zA-Z-]*)(=.*)?$/s;
const SCRIPT_FLAG = /^(-l?c|-e|--eval|-command|\/c)$/i;
const SCRIPT_FILE = /^[\w./\\-]+\.([cm]?[jt]s|py|rb|sh|jar)$/;

export function prepareLaunch(entry: ConfigEntry, host: Host, inputs: Inputs): Launch {
  const { origin } = entry;
  const secrets = new Secrets();
  const failed = (problem: string): Launch => ({
    entry,
    target: { problem },
    display: `not started: ${problem}`,
    secrets,
  });
  if (entry.problem) return failed(entry.problem);

  const places = {
    workspaceFolder: origin.workspace,
    workspaceFolderBasename: basename(origin.workspace),
    userHome: host.home,
    pathSeparator: sep,
    '/': sep,
    CLAUDE_PROJECT_DIR: origin.workspace,
  };
  const variables = { ...host.variables, ...origin.pluginVariables, ...places };
  const unset: string[] = [];
  const expand = (template: string): string => {
    const expansion = expandVariables(template, variables, entry.expandsBareVariables);
    unset.push(...expansion.unset);
    for (const [name, value] of expansion.used) if (!(name in places)) secrets.add(name, value);
    return expansion.text;
  };
  const expandAll = (record: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, expand(value)]));
  const [command = '', url = '', cwd = '', envFile = ''] = [entry.command, entry.url, entry.cwd, entry.envFile].map(
    (text) => expand(text ?? ''),
  );
  const [args, env, headers] = [entry.args.map(expand), expandAll(entry.env), expandAll(entry.headers)];
  const headersHelper = entry.headersHelper && expand(entry.headersHelper);
  const oauth = expandAll(entry.oauth);
  if (oauth.clientSecret) secrets.add('secret', oauth.clientSecret);
  // Claude Code starts the server all the same, with the variable left as text.
  if (unset.length > 0 && origin.client !== 'claude-code') return failed(describeUnset(unique(unset)));
  const shared = {
    entry,
    secrets,
    place: origin.file === COMMAND_LINE ? undefined : placeOf(entry, (path) => shownPath(path, host)),
    warning: unset.length > 0 ? `${entry.name}: ${describeUnset(unique(unset))}.` : undefined,
  };
  if (entry.transport === 'ws')
    return failed('capture does not speak WebSocket; toolsim listen can measure it through your client');

  if (entry.transport !== 'stdio') {
    const endpoint = endpointOf(url, headers, secrets);
    if (!endpoint) return failed('its URL is not a valid http or https address');
    const helper = headersHelper
      ? `, with headers from running ${displayOf(parseCommandLine(headersHelper), origin.workspace, secrets)}`
      : '';
    return {
      ...shared,
      target: { ...endpoint, headersHelper, oauth, env: host.variables, cwd: origin.workspace },
      display: `${endpoint.url.origin}${endpoint.url.pathname === '/' ? '' : '/…'}${helper}`,
    };
  }
  try {
    const own = { ...(envFile ? parseEnv(inputs.text(resolve(origin.workspace, envFile))) : {}), ...env };
    for (const [name, value] of Object.entries(host.variables)) secrets.addInherited(name, value ?? '');
    for (const [name, value] of Object.entries(own)) secrets.add(name, value ?? '');
    const program = { command, args, env: { ...host.variables, ...own }, cwd: resolve(origin.workspace, cwd) };
    return { ...shared, target: program, display: displayOf([command, ...args], program.cwd, secrets) };
  } catch (error) {
    if (error instanceof InputError) return failed(`its envFile cannot be read (${error.problem})`);
    throw error;
  }
}

function describeUnset(names: readonly string[]): string {
  const remedy = names.some((name) => name.startsWith('input:'))
    ? 'only the editor can ask for an input, so use an environment variable'
    : 'export it, or give a default after ":-"';
  return `${listAll(names)} ${names.length > 1 ? 'are' : 'is'} not set; ${remedy}`;
}

function endpointOf(
  text: string,
  given: Readonly<Record<string, string>>,
  secrets: Secrets,
): Pick<Endpoint, 'url' | 'headers'> | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  secrets.add('url', text);
  // fetch refuses a URL with credentials, so they go where a browser would put them.
  const credentials =
    url.username || url.password
      ? Buffer.from(unescape(`${url.username}:${url.password}`), 'latin1').toString('base64')
      : undefined;
  const headers = { ...(credentials && { Authorization: `Basic ${credentials}` }), ...given };
  for (const [name, value] of Object.entries(headers)) secrets.add(name, value);
  return { url: Object.assign(url, { username: '', password: '' }), headers };
}

/** Shows the program, its package, flags' names and paths that exist. Every other argument is taken for a secret. */
function displayOf(words: readonly string[], cwd: string, secrets: Secrets): string {
  const target = launchTarget(words)?.index ?? 0;
  const shown = words.map((word, index) => {
    const previous = words[index - 1] ?? '';
    const [, flag, value] = FLAG.exec(word) ?? [];
    if (flag && value) secrets.add(flag, value.slice(1));
    if (flag || word === '--') return value ? `${flag}=${HIDDEN}` : word;
    const isValue = takesValue(previous);
    const isScriptFile = index === target + 1 && !isValue && SCRIPT_FILE.test(word);
    if (namesProgram(words, index) || isScriptFile || existsSync(resolve(cwd, word))) return shellWord(word);
    // A short flag can have its value attached, as in -pPASSWORD.
    if (/^-\w./.test(word)) secrets.add(word.slice(0, 2), word.slice(2));
    secrets.add(isValue ? previous : '', word);
    return SCRIPT_FLAG.test(previous) && /\s/.test(word) ? `${HIDDEN} (a script: read it in the config first)` : HIDDEN;
  });
  return shown.join(' ');
}
