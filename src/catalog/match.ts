// Sizes a config's servers by remembered and bundled profiles. Nothing is started.

import { greatest } from 'd3-array';
import parseCommandLine from 'string-argv';
import { at } from '../base/collections.js';
import { InputError, quote, unknownName } from '../base/error.js';
import { LIMITS } from '../base/limits.js';
import { findNamed } from '../base/values.js';
import {
  type Catalog,
  type EntryPlace,
  exposesTool,
  renameServer,
  type Server,
  type UnknownServer,
} from './catalog.js';
import { type ConfigEntry, type FoundServers, parseConfig } from './config.js';
import { type Host, shownPath } from './host.js';
import { type Launched, launchedBy } from './launches.js';
import { narrowed } from './narrowing.js';
import { launchHashOf, storeOf } from './remembered.js';
import { plainName } from './sent-name.js';
import { identityOf, packageIn } from './source.js';

/** What can follow a hosted server's address: a version, its endpoint, and a scope such as an organisation. */
const URL_TAIL = /^(\/v\d+)?(\/(?:mcp|sse)(\/.+)?)?$/;

function profileFor(
  { identities, commandLine, isScript }: Launched,
  name: string,
  bundled: readonly Server[],
): Server | undefined {
  for (const identity of identities) {
    const matches = bundled.flatMap((server) =>
      (server.answersTo ?? []).flatMap((alias) => {
        const tail = identity.startsWith(alias) && URL_TAIL.exec(identity.slice(alias.length));
        return tail ? { server, alias, isScoped: /^\/(?!x\/|readonly$)/.test(tail[3] ?? '') } : [];
      }),
    );
    const best = greatest(matches, ({ alias }) => alias.length);
    if (best)
      return best.isScoped
        ? { ...best.server, doubt: { kind: 'upper-bound', reason: 'its URL narrows it to one scope' } }
        : best.server;
  }
  const byCommand = bundled.find(({ answersTo = [] }) =>
    answersTo.some((alias) => alias.includes(' ') && commandLine.includes(` ${alias} `)),
  );
  if (byCommand) return byCommand;
  const guess = isScript ? bundled.find((server) => server.name === plainName(name)) : undefined;
  return (
    guess && {
      ...guess,
      doubt: { kind: 'guess', reason: `it runs a script, and is taken for ${guess.name} by its name` },
    }
  );
}

/** Where the user can edit an entry. A plugin's files are replaced on update, so there is no such place for one. */
export function placeOf({ name, origin }: ConfigEntry, shown: (path: string) => string): EntryPlace | undefined {
  return origin.pluginVariables
    ? undefined
    : { file: shown(origin.file), keys: [...(origin.keys ?? ['mcpServers']), name] };
}

/** @param remembered The profiles that `capture` has kept in a file. */
export function catalogFromConfig(
  found: FoundServers,
  bundled: readonly Server[],
  host: Pick<Host, 'cwd' | 'home'> = { cwd: '', home: '' },
  remembered: (file: string) => readonly Server[] = () => [],
): Catalog {
  const servers: Server[] = [];
  const missing: UnknownServer[] = [];
  const versions: string[] = [];
  const find = (name: string): Server | undefined => bundled.find((server) => server.name === name);
  for (const entry of found.entries.filter(({ isDisabled }) => !isDisabled)) {
    const { name, alwaysLoad, origin, problem, includeTools, excludeTools } = entry;
    const filter = includeTools || excludeTools.length > 0 ? { includeTools, excludeTools } : undefined;
    const launched = launchedBy(entry);
    const [launchHash, stored] = [launchHashOf(entry, host), remembered(storeOf(entry, host))];
    const alike = stored.filter((server) => server.launchHash === launchHash);
    // A profile under a name that the config no longer has is that of a server which was renamed.
    const isRenamed = (server: Server): boolean => !found.entries.some((other) => other.name === server.name);
    const captured = alike.find((server) => server.name === name) ?? alike.find(isRenamed);
    const profile = problem ? undefined : (captured ?? profileFor(launched, name, bundled));
    if (!profile) {
      const isStale = stored.some((server) => server.name === name);
      const reason =
        problem ?? (isStale ? 'its command or URL has changed since it was captured' : 'no bundled profile matches it');
      missing.push({ name, reason, alwaysLoad, filter, toolCount: includeTools?.length, launchHash });
      continue;
    }
    const { tools, doubt, options: _, ...server } = captured ?? narrowed(profile, launched, find);
    const own = {
      alwaysLoad,
      filter,
      scope: origin.scope,
      place: placeOf(entry, (path) => shownPath(path, host)),
      isFromPlugin: origin.pluginVariables && true,
      doubt: profile.doubt ?? doubt,
      tools: tools.filter((tool) => exposesTool(entry, tool.name)),
    };
    servers.push(renameServer({ ...server, ...own }, name));
    if (!captured)
      versions.push(`${name} as ${server.source?.package ?? server.name} ${server.source?.version ?? ''}`.trim());
  }
  const provenance =
    versions.length > 0
      ? [`Sized from bundled profiles, which may not be the versions that you run: ${versions.join('; ')}.`]
      : [];
  return { servers, missing, provenance, setup: found.setup, warnings: found.warnings };
}

/** The server that a config would get by naming a package, an image or a URL. It is unknown where no profile matches. */
export function catalogOfReference(reference: string, bundled: readonly Server[]): Catalog {
  const words = parseCommandLine(reference);
  const entry = /^(https?|wss?):\/\//i.test(reference)
    ? { url: reference }
    : words.length > 1
      ? { command: words }
      : { command: 'npx', args: words };
  const parsed = at(parseConfig({ mcpServers: { added: entry } }, { file: '', workspace: '' }), 0);
  // Any other word of a reference may be a secret, so only a host or a package can name it.
  const own = parsed.url
    ? identityOf(parsed.url).replace(/[/:].*/, '')
    : packageIn([parsed.command ?? '', ...parsed.args])?.replace(/.*\//, '');
  const name = profileFor(launchedBy(parsed), '', bundled)?.name ?? own ?? 'new-server';
  return catalogFromConfig({ entries: [{ ...parsed, name }], warnings: [] }, bundled);
}

/**
 * A catalog in which the user has said what some servers are.
 * @param identities By a server's name: a bundled profile's name, the server itself, or about how many tools it has.
 */
export function identifyServers(
  catalog: Catalog,
  identities: Readonly<Record<string, string | number | Server>>,
  bundled: readonly Server[],
): Catalog {
  return Object.entries(identities).reduce((rest, pair) => identify(rest, pair, bundled), catalog);
}

function identify(
  rest: Catalog,
  [given, identity]: readonly [string, string | number | Server],
  bundled: readonly Server[],
): Catalog {
  const all = [...rest.missing, ...rest.servers];
  const own = findNamed(all, given, ({ name }) => name);
  if (!own)
    throw unknownName(
      '--as',
      'server',
      given,
      all.map(({ name }) => name),
    );
  const { name, alwaysLoad, place, filter } = own as Server;
  const [servers, missing] = [
    rest.servers.filter((other) => other !== own),
    rest.missing.filter((other) => other !== own),
  ];
  const toolCount = Number(/^~?(\d+)( ?tools?)?$/.exec(String(identity))?.[1]);
  if (toolCount <= LIMITS.tools)
    return {
      ...rest,
      servers,
      missing: [...missing, { name, alwaysLoad, toolCount, reason: `you gave it ${toolCount} tools` }],
    };
  const profile =
    typeof identity === 'object' ? identity : findNamed(bundled, String(identity), (server) => server.name);
  if (!profile)
    throw new InputError(
      '--as',
      `${quote(identity)} is not a bundled server, a file or a number of tools`,
      'Write it like ours=github or ours=40. toolsim list shows the bundled ones.',
    );
  const exposed = profile.tools.filter((tool) => exposesTool(filter, tool.name));
  // A bundled server that has none of the listed tools is another server, which stands only for the size.
  const isOther = typeof identity !== 'object' && exposed.length === 0 && Boolean(filter?.includeTools?.length);
  const tools = isOther ? profile.tools : exposed;
  return {
    ...rest,
    missing,
    servers: [...servers, renameServer({ ...profile, alwaysLoad, place, filter, tools }, name)],
  };
}
