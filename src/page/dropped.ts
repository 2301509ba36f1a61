// Reads what the reader drops, pastes or picks, as the command line reads a file.

import { basename, extname } from 'pathe';
import { unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { asObject } from '../base/values.js';
import type { Catalog, Server } from '../catalog/catalog.js';
import { isConfig } from '../catalog/config.js';
import type { Host } from '../catalog/host.js';
import { catalogFromConfig } from '../catalog/match.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { parseWithHosted } from '../catalog/parse.js';
import { decodeText, parseCatalogText } from '../catalog/syntax.js';
import { readConfig } from '../clients/setups.js';
import type { PageSource } from './html.js';

const REMEDY = 'Choose an MCP config, a dump of tools or a profile.';

/** A page sees no file but the one that it is given. */
const NO_MACHINE: Host = {
  home: '/home',
  cwd: '/project',
  platform: 'linux',
  variables: {},
  readText: () => undefined,
  list: () => [],
  walk: () => ({ files: [], skipped: [] }),
  exists: () => false,
};

export async function textOfFile(file: File): Promise<string> {
  checkLimit(file.name, file.size, LIMITS.fileBytes, 'bytes', REMEDY);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new InputError(file.name, 'is a folder, or cannot be read', 'Drop the files that are in it.');
  });
  try {
    return decodeText(new Uint8Array(bytes));
  } catch {
    throw new InputError(file.name, 'is not text in UTF-8 or UTF-16', `${REMEDY} If it is one, save it as UTF-8.`);
  }
}

/** A config that lists servers by project, as `.claude.json` does, is read as each of those projects would read it. */
function readProjects(document: unknown, name: string, bundled: readonly Server[]): Catalog {
  const projects = Object.entries(asObject(asObject(document).projects)).flatMap(([folder, own]) =>
    Object.keys(asObject(asObject(own).mcpServers)).length > 0 ? folder : [],
  );
  const catalogs = (projects.length > 0 ? projects : [NO_MACHINE.cwd]).map((cwd) => {
    const host = { ...NO_MACHINE, cwd };
    return catalogFromConfig(readConfig(document, name, host), bundled, host);
  });
  const joined =
    projects.length > 1
      ? [`${name} has the servers of ${projects.length} projects. Untick those that you do not use together.`]
      : [];
  return { ...mergeCatalogs(catalogs), warnings: unique([...joined, ...catalogs.flatMap(({ warnings }) => warnings)]) };
}

/** @param name Undefined for pasted text. */
export function readDropped(
  name: string | undefined,
  text: string,
  bundled: readonly Server[],
): { source: PageSource; warnings: readonly string[] } {
  const file = name ?? (/^\s*\[mcp_servers/m.test(text) ? 'pasted.toml' : 'pasted.json');
  const document = parseCatalogText(text, file);
  const { servers, missing, setup, request, notes, warnings } = isConfig(document)
    ? readProjects(document, file, bundled)
    : parseWithHosted(document, basename(file, extname(file)), file, () => bundled);
  if (missing.length === 0 && servers.every(({ tools }) => tools.length === 0))
    throw new InputError(file, 'lists no server that is switched on, and no tool', warnings[0] ?? REMEDY);
  // The page does not know where the file lives, so advice names the client's usual one.
  const unplaced = servers.map((server) => ({ ...server, place: undefined }));
  return {
    source: {
      name: file,
      origin: 'dropped',
      servers: unplaced,
      missing,
      setup: setup && { ...setup, edits: undefined },
      request,
      notes,
    },
    warnings,
  };
}
