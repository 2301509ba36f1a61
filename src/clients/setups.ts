// Finds a user's servers and settings, for every command alike. Nothing here starts a server.

import { sort } from 'd3-array';
import { basename, dirname, resolve } from 'pathe';
import { InputError, unknownName } from '../base/error.js';
import { asObject } from '../base/values.js';
import { type FoundServers, isConfig, parseConfig } from '../catalog/config.js';
import { type Host, SetupFiles, shownPath } from '../catalog/host.js';
import { workspaceOf } from '../catalog/remembered.js';
import { clientOf, findClient, productOf } from './clients.js';
import type { Product } from './product.js';
import { PRODUCTS } from './products.js';
import type { Client } from './records.js';

const READABLE = PRODUCTS.flatMap(({ setup, ...product }) => (setup ? { ...product, setup } : []));
/** The products whose setups can be read, as `--from` names them. */
export const CONFIG_CLIENTS = READABLE.map(({ id }) => id);

/** The version whose rules apply: the one that the user chose, if it is of this product, or else the newest. */
function recordFor({ id, records }: Product, chosen: string | Client | undefined): Client | undefined {
  if (chosen !== undefined && clientOf(chosen).product === id) return clientOf(chosen);
  return records.length > 0 ? findClient(id) : undefined;
}

/** The servers of one config that the user names, and the setup around it. */
export function readConfig(given: unknown, file: string, host: Host, client?: string | Client): FoundServers {
  if (!isConfig(given))
    throw new InputError(file, 'is not an MCP config', 'List servers under "mcpServers" or "servers".');
  const named = { document: asObject(given), file: resolve(host.cwd, file) };
  const workspace = workspaceOf(named.file);
  const files = new SetupFiles(basename(file) === '.mcp.json' ? { ...host, cwd: dirname(named.file) } : host);
  files.adopt(named.file, named.document);
  // A config's path says whose it is before any of its keys does.
  const owner = [{}, named.document].flatMap(
    (document) => READABLE.find(({ setup }) => setup.owns({ ...named, document })) ?? [],
  )[0];
  if (owner) return owner.setup.read(files, recordFor(owner, client), named);
  const isMisplaced = /\/\.claude\/settings(\.local)?\.json$/.test(named.file);
  return {
    entries: parseConfig(given, { file: named.file, workspace }),
    warnings: isMisplaced ? [`Claude Code ignores the servers in ${file}; move them to .mcp.json.`] : [],
  };
}

/** What one product has in the working folder. */
export function readClient(host: Host, id: string, client?: string | Client): FoundServers {
  const product = READABLE.find((candidate) => candidate.id === id);
  if (!product) throw unknownName('--from', 'client', id, CONFIG_CLIENTS);
  return product.setup.read(new SetupFiles(host), recordFor(product, client));
}

/** As `readClient`, for a product that the user did not ask for. Its error is returned, and not thrown. */
export function tryClient(...args: Parameters<typeof readClient>): FoundServers | InputError {
  try {
    return readClient(...args);
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

export function hasServers({ entries }: FoundServers): boolean {
  return entries.some(({ isDisabled }) => !isDisabled);
}

export function configuredClients(host: Host): string[] {
  return READABLE.flatMap(({ id, setup }) => (setup.isConfigured(host) ? id : []));
}

/** The products that have a file in the project itself, whatever this machine's user has besides. */
export function clientsOfProject(host: Host): string[] {
  return configuredClients({ ...host, home: resolve(host.cwd, '.no-home'), variables: {} });
}

export function titleOf(id: string): string {
  return productOf(id)?.title ?? id;
}

/** The working folder's setup: that of the first product with servers, or else of the first that has any file here. */
export function findSetup(host: Host, from?: string, client?: string | Client): FoundServers | undefined {
  // A client that the user asks about comes first.
  const names = from ? [from] : sort(configuredClients(host), (id) => !client || id !== clientOf(client).product);
  const tried: (FoundServers | InputError)[] = [];
  for (const name of names) {
    const found = (tried.length === 0 ? readClient : tryClient)(host, name, client);
    tried.push(found);
    if (!(found instanceof InputError) && hasServers(found)) break;
  }
  const errors = tried.filter((found) => found instanceof InputError);
  const read = tried.filter((found): found is FoundServers => !(found instanceof InputError));
  const chosen = read.find(hasServers) ?? read.find(({ setup, isPresent }) => isPresent || setup?.read?.length);
  if (!chosen?.setup && errors[0]) throw errors[0];
  if (!chosen?.setup) return undefined;
  const unseen = [
    ...errors.map(({ place, problem }) => `${shownPath(place, host)} (${problem})`),
    ...(chosen.setup.unseen ?? []),
  ];
  return { ...chosen, setup: { ...chosen.setup, unseen } };
}
