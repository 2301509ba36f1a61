// `capture` remembers the profiles of the servers that it starts, so that every later command can size them offline.

import { sort } from 'd3-array';
import { dirname, join, normalize } from 'pathe';
import { InputError } from '../base/error.js';
import { mixText } from '../base/random.js';
import { checkVersion } from '../base/validate.js';
import { asObject } from '../base/values.js';
import { catalogOf, type Server } from './catalog.js';
import type { ConfigEntry } from './config.js';
import { ancestorsOf, type Host } from './host.js';
import { formatProfile, PROFILE_FORMAT, parseProfiledServers } from './profile-format.js';
import { parseText } from './syntax.js';

const STORE = '.toolsim/servers.json';
/** Variables and headers with such a name often choose a server's tools. The others are mostly secrets. */
const CHOOSES_TOOLS = /tool|read[-_]?only|feature|(caps|scopes?|mode|profile)$|enable|disable|allow/i;
const SECRET_NAME = '[\\w-]*(?:key|token|secret|pass|pwd|auth|bearer|credential|signature)[\\w-]*';
/** The places in a command line that may hold a secret. */
const SECRET_VALUES = new RegExp(
  [
    // A URL's user and password.
    '(?<=://)[^/\\s]*@',
    // The value in `API_KEY=…`, `?token=…` or `Authorization: Bearer …`.
    `(?<=(?:^|[\\s?&])${SECRET_NAME}[=:] ?)(?:bearer )?[^\\s&]+`,
    // The word after `--password`, `-p` or `-k`, unless it is another flag. `--no-auth` takes no value.
    `(?<=(?<!npx) (?:-(?!-no-)${SECRET_NAME}|-[pk]) )[^\\s-]\\S*`,
  ].join('|'),
  'gi',
);

/** The project that a config belongs to: its folder, or the one above a hidden folder. */
export function workspaceOf(file: string): string {
  const folder = dirname(file);
  return /(^|\/)\.[^/.][^/]*$/.test(folder) ? dirname(folder) : folder;
}

/** The file that remembers an entry: the project's for one in a file that the team shares, or else the user's own. */
export function storeOf({ origin }: ConfigEntry, { home }: Pick<Host, 'home'>): string {
  const isPrivate = origin.scope === 'user' || origin.isPrivate || origin.pluginVariables;
  return join(isPrivate ? home : workspaceOf(origin.file), STORE);
}

/** Stands for what an entry launches. It is the same in every checkout, and leaves out what is labelled as a secret. */
export function launchHashOf(
  { command, args, url, env, headers, origin }: ConfigEntry,
  { home }: Pick<Host, 'home'>,
): number {
  const choices = sort(
    Object.entries({ ...env, ...headers }).filter(([name]) => CHOOSES_TOOLS.test(name)),
    ([name]) => name,
  );
  const line = [command, ...args, url, ...choices.map((pair) => pair.join('='))].join(' ').replace(SECRET_VALUES, '');
  const folders = [workspaceOf(origin.file), normalize(home)].filter((folder) => ancestorsOf(folder).length > 1);
  const plain = folders.reduce((text, folder) => text.replaceAll(`${folder}/`, './'), line);
  // In the user's own file, one command can mean another program in each project.
  return mixText(0, origin.isPrivate ? `${origin.workspace} ${plain}` : plain) >>> 0;
}

export function readStore(path: string, host: Host): readonly Server[] {
  const text = host.readText(path);
  if (text === undefined) return [];
  const document = asObject(parseText(text, 'json', path));
  if (document.format !== PROFILE_FORMAT)
    throw new InputError(path, 'is not a profile', 'Delete it, and run toolsim capture again.');
  checkVersion(document, 'profile', path);
  return parseProfiledServers(document, path);
}

/** The same servers give the same bytes, whenever and wherever they were captured. */
export function formatStore(servers: readonly Server[]): string {
  const plain = servers.map((server) => ({
    ...server,
    source: server.source?.version === undefined ? undefined : { version: server.source.version },
    place: undefined,
    scope: undefined,
    alwaysLoad: undefined,
  }));
  const sorted = sort(
    plain,
    ({ name }) => name,
    ({ launchHash }) => launchHash,
  );
  // Reading them back puts the keys in one order.
  return formatProfile(catalogOf(parseProfiledServers(JSON.parse(JSON.stringify({ servers: sorted })), STORE)));
}
