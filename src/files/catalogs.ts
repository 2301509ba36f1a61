import { readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { unique } from '../base/collections.js';
import { didYouMean, InputError, quote } from '../base/error.js';
import { packagePath } from '../base/runtime.js';
import { type Catalog, catalogOf } from '../catalog/catalog.js';
import { isConfig } from '../catalog/config.js';
import { nearNames } from '../catalog/library.js';
import { catalogFromConfig } from '../catalog/match.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { NOT_A_CATALOG, parseCatalog } from '../catalog/parse.js';
import { parseCatalogText, syntaxOf } from '../catalog/syntax.js';
import { shellWord } from '../report/safe-text.js';
import { setupOf } from '../vendors/anthropic/setup.js';
import { DEFAULT_CLIENT, findClient } from '../vendors/clients.js';
import type { Client } from '../vendors/records.js';
import { ClaudeCodeConfig } from './claude-code-config.js';
import { originOf, serversInConfig } from './configs.js';
import { type Host, thisHost } from './host.js';
import { Inputs, statOf } from './inputs.js';
import { bundledServer, bundledServers, libraryIndex } from './library.js';
import { atPlace } from './system-error.js';

export interface LoadOptions {
  readonly inputs?: Inputs;
  /** For a Claude Code config: whose settings apply, and the client version that reads them. */
  readonly host?: Host;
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

function loadFile(file: string, { inputs, host: givenHost, client = DEFAULT_CLIENT }: Context): Catalog {
  const document = parseCatalogText(inputs.text(file), file);
  if (!isConfig(document)) return parseCatalog(document, basename(file, extname(file)), file);
  const host = givenHost ?? thisHost();
  const catalog = catalogFromConfig(
    serversInConfig(document, file, host, inputs),
    `run toolsim capture ${shellWord(file)} --out catalog.json`,
    bundledServers(),
  );
  const origin = originOf(file);
  if (origin.client !== 'claude-code') return catalog;
  const claudeCode = new ClaudeCodeConfig(
    basename(file) === '.mcp.json' ? { ...host, cwd: origin.workspace } : host,
    inputs,
  );
  return {
    ...catalog,
    setup: setupOf(claudeCode.environment(), typeof client === 'string' ? findClient(client) : client),
  };
}
