import { readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { cached, unique } from '../base/collections.js';
import { didYouMean, InputError, quote } from '../base/error.js';
import { packagePath } from '../base/runtime.js';
import { bundledServer, bundledServers, libraryIndex } from '../catalog/bundled.js';
import type { UnknownServer } from '../catalog/catalog.js';
import { type Catalog, catalogOf, type Server } from '../catalog/catalog.js';
import { type FoundServers, isConfig } from '../catalog/config.js';
import type { Host } from '../catalog/host.js';
import { nearNames } from '../catalog/library.js';
import { catalogFromConfig, catalogOfReference } from '../catalog/match.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { NOT_A_CATALOG, parseWithHosted } from '../catalog/parse.js';
import { readStore } from '../catalog/remembered.js';
import { parseCatalogText, syntaxOf } from '../catalog/syntax.js';
import type { History } from '../clients/history.js';
import { DEFAULT_CLIENT } from '../clients/products.js';
import type { Client } from '../clients/records.js';
import { isWhollyDenied } from '../clients/sent-tools.js';
import {
  CONFIG_CLIENTS,
  clientsOfProject,
  configuredClients,
  findSetup,
  hasServers,
  readClient,
  readConfig,
  tryClient,
} from '../clients/setups.js';
import { withObserved } from '../studies/replay/observed-setup.js';
import { FEWEST_SESSIONS, sessionKey } from '../studies/replay/uses.js';
import { hostOf, type Machine, withCheckout } from './host.js';
import { Inputs, statOf } from './inputs.js';
import { recentHistory } from './own-history.js';
import { atPlace } from './system-error.js';

export interface LoadOptions {
  readonly inputs?: Inputs;
  /** For a config: whose files and environment apply, and the version of the client that reads them. */
  readonly host?: Machine;
  readonly client?: string | Client;
}

/** Loads bundled names, files, folders and MCP configs as one catalog. It starts nothing. */
export function loadCatalog(sources: readonly string[], options: LoadOptions = {}): Catalog {
  const context = { ...options, inputs: options.inputs ?? new Inputs() };
  return mergeCatalogs(unique(sources).map((source) => loadSource(source, context)));
}

type Context = LoadOptions & { readonly inputs: Inputs };

/** A bundled name wins over a file or folder of that name, which `./NAME` reaches. */
function loadSource(source: string, context: Context): Catalog {
  const bundled = bundledServer(source);
  if (bundled) {
    context.inputs.claim(packagePath('catalogs', `${bundled.name}.json`));
    return catalogOf([bundled]);
  }
  const stats = statOf(source);
  if (!stats && !/[\\/.]/.test(source)) {
    throw new InputError(
      'CATALOG',
      `${quote(source)} is not a bundled catalog, a file or a folder`,
      `${didYouMean(nearNames(source, libraryIndex()))}toolsim list shows the bundled ones.`,
    );
  }
  return stats?.isDirectory() ? loadFolder(source, context) : loadFile(source, context);
}

function loadFolder(folder: string, context: Context): Catalog {
  const names = atPlace(folder, () => readdirSync(folder)).filter(
    (name) => syntaxOf(name) === 'json' && !name.startsWith('.'),
  );
  const catalogs = names.sort().map((name) => {
    if (!statOf(join(folder, name))?.isFile())
      return { ...catalogOf([]), warnings: [`Skipped ${join(folder, name)}, which is not a regular file.`] };
    try {
      return loadFile(join(folder, name), context);
    } catch (error) {
      if (!(error instanceof InputError) || error.problem !== NOT_A_CATALOG) throw error;
      return { ...catalogOf([]), warnings: [`Skipped ${error.place}, which ${NOT_A_CATALOG}.`] };
    }
  });
  if (catalogs.every(({ servers, missing }) => servers.length + missing.length === 0))
    throw new InputError(folder, 'holds no catalog', 'Put a .json file for each server in it.');
  return mergeCatalogs(catalogs, folder);
}

function loadFile(file: string, { inputs, host: machine, client }: Context): Catalog {
  const document = parseCatalogText(inputs.text(file), file);
  if (!isConfig(document)) return parseWithHosted(document, basename(file, extname(file)), file, bundledServers);
  const host = hostOf(inputs, machine);
  return catalogOfFound(readConfig(document, file, host, client), host);
}

/** The working folder's setup, found offline. Undefined where there is none. */
export function loadSetup(options: LoadOptions & { readonly from?: string } = {}): Catalog | undefined {
  return loadProject(options)?.catalog;
}

/**
 * The working folder's setup, corrected by its latest transcript, and its recent sessions if there are enough of them
 * to stand for a month.
 */
export function loadProject(
  options: LoadOptions & { readonly from?: string } = {},
): { catalog: Catalog; history?: History } | undefined {
  const { inputs = new Inputs(), from, client } = options;
  const host = hostOf(inputs, options.host);
  const configured = findSetup(host, from, client);
  const product = configured?.setup?.client ?? from ?? DEFAULT_CLIENT;
  const recent = recentHistory(host, product, inputs);
  const found = configured ?? (recent && readClient(host, product, client));
  if (!found) return undefined;
  const own = catalogOfFound(found, host);
  if (!recent) return { catalog: own };
  const { history, changedAt } = recent;
  const catalog = withObserved(own, found, history, changedAt, bundledServers());
  const setup = catalog.setup && {
    ...catalog.setup,
    unseen: [...(history.skipped ?? []), ...(catalog.setup.unseen ?? [])],
  };
  return { catalog: { ...catalog, setup }, history: enough(history) };
}

/** The working folder's setups that have servers, after the first, which is the one that `loadSetup` gives. */
export function loadOtherSetups({
  inputs = new Inputs(),
  host: machine,
}: LoadOptions = {}): { id: string; catalog: Catalog }[] {
  const host = hostOf(inputs, machine);
  const ids = configuredClients(host);
  return (ids.length > 1 ? ids : [])
    .flatMap((id) => {
      const found = tryClient(host, id);
      return found instanceof InputError || !hasServers(found) ? [] : { id, found };
    })
    .slice(1)
    .map(({ id, found }) => ({ id, catalog: catalogOfFound(found, host) }));
}

/** The setups of this project and of another checkout of it, for each client that either configures. */
export function loadCheckouts(
  folder: string,
  options: LoadOptions & { readonly from?: string } = {},
): { before: Catalog; after: Catalog; history?: History }[] {
  if (!statOf(folder)?.isDirectory())
    throw new InputError('--base', `${folder} is not a folder`, 'Name another checkout of this project.');
  const { inputs = new Inputs(), from, client } = options;
  // What a repository asks for is priced, whether or not this machine's user has trusted it yet.
  const head = { ...hostOf(inputs, options.host), trustsProject: true };
  const base = withCheckout(head, folder);
  const configured = CONFIG_CLIENTS.filter((id) => [head, base].some((host) => clientsOfProject(host).includes(id)));
  return (from ? [from] : configured.length > 0 ? configured : [DEFAULT_CLIENT]).map((id) => {
    // A profile that only one side remembers sizes the same command on both.
    const [before, after] = [base, head].map((host) =>
      catalogOfFound(readClient(host, id, client), host, host === base ? head : base),
    );
    return {
      before: before as Catalog,
      after: after as Catalog,
      history: enough(recentHistory(head, id, inputs)?.history),
    };
  });
}

/** Past sessions, if there are enough of them to stand for a month. */
function enough(history: History | undefined): History | undefined {
  const isEnough = history && unique(history.conversations.map(sessionKey)).length >= FEWEST_SESSIONS;
  return isEnough ? { ...history, skipped: [] } : undefined;
}

/** As `loadCatalog`, but a source may also be a package, an image, a URL or a command, as a config would name it. */
export function loadAdded(sources: readonly string[], options: LoadOptions = {}): Catalog {
  const taken = new Set<string>();
  // Two unknown servers can come to one name, as two URLs on one host do.
  const apart = (server: UnknownServer): UnknownServer => {
    const name = taken.has(server.name) ? `${server.name}-${taken.size + 1}` : server.name;
    taken.add(name);
    return { ...server, name };
  };
  return mergeCatalogs(
    unique(sources).map((source) => {
      if (
        bundledServer(source) ||
        statOf(source) ||
        /^[./~]/.test(source) ||
        (syntaxOf(source) && !source.includes('://'))
      )
        return loadCatalog([source], options);
      const catalog = catalogOfReference(source, bundledServers());
      // One plain word, or a name close to a bundled one, is likelier a slip than a package.
      const isSlip =
        !/[@/: ]|mcp/i.test(source) && (!source.includes('-') || nearNames(source, libraryIndex()).length > 0);
      return catalog.servers.length === 0 && isSlip
        ? loadCatalog([source], options)
        : { ...catalog, missing: catalog.missing.map(apart) };
    }),
  );
}

function catalogOfFound(found: FoundServers, host: Host, ...others: readonly Host[]): Catalog {
  const stores = new Map<string, readonly Server[]>();
  const remembered = (file: string): readonly Server[] =>
    cached(stores, file, () => [host, ...others].flatMap((own) => readStore(file, own)));
  const catalog = catalogFromConfig(found, bundledServers(), host, remembered);
  return { ...catalog, missing: catalog.missing.filter(({ name }) => !isWhollyDenied(name, found.setup)) };
}
