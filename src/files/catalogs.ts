import { readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { unique } from '../base/collections.js';
import { didYouMean, InputError, quote } from '../base/error.js';
import { packagePath } from '../base/runtime.js';
import { bundledServer, bundledServers, libraryIndex } from '../catalog/bundled.js';
import { type Catalog, catalogOf } from '../catalog/catalog.js';
import { type FoundServers, isConfig } from '../catalog/config.js';
import { type Host, shownPath } from '../catalog/host.js';
import { nearNames } from '../catalog/library.js';
import { catalogFromConfig } from '../catalog/match.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { NOT_A_CATALOG, parseWithHosted } from '../catalog/parse.js';
import { parseCatalogText, syntaxOf } from '../catalog/syntax.js';
import type { Client } from '../clients/records.js';
import { isWhollyDenied } from '../clients/sent-tools.js';
import { findSetup, readConfig } from '../clients/setups.js';
import { hostOf, type Machine } from './host.js';
import { Inputs, statOf } from './inputs.js';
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
  const host = hostOf(options.inputs ?? new Inputs(), options.host);
  const found = findSetup(host, options.from, options.client);
  return found && catalogOfFound(found, host);
}

function catalogOfFound(found: FoundServers, host: Host): Catalog {
  const catalog = catalogFromConfig(found, bundledServers(), (path) => shownPath(path, host));
  return { ...catalog, missing: catalog.missing.filter(({ name }) => !isWhollyDenied(name, found.setup)) };
}
