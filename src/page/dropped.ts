import { basename, extname } from 'pathe';
import { checkLimit, LIMITS } from '../base/limits.js';
import type { Catalog, Server } from '../catalog/catalog.js';
import { isConfig } from '../catalog/config.js';
import type { Host } from '../catalog/host.js';
import { catalogFromConfig } from '../catalog/match.js';
import { parseCatalog } from '../catalog/parse.js';
import { parseCatalogText } from '../catalog/syntax.js';
import { readConfig } from '../clients/setups.js';
import type { PageSource } from './html.js';

/** A page sees no file but the one that it is given. */
const NO_MACHINE: Host = {
  home: '/home',
  cwd: '/',
  platform: 'linux',
  variables: {},
  readText: () => undefined,
  list: () => [],
  walk: () => ({ files: [], skipped: [] }),
  exists: () => false,
};

export function checkDroppedSize(name: string, bytes: number): void {
  checkLimit(name, bytes, LIMITS.fileBytes, 'bytes', 'Check that it is a config, a dump or a profile.');
}

/** Reads a config, a dump or a profile as the command line does. */
export function readDropped(name: string, text: string, bundled: readonly Server[]): PageSource {
  const document = parseCatalogText(text, name);
  const { servers, missing, setup, request, notes }: Catalog = isConfig(document)
    ? catalogFromConfig(readConfig(document, name, NO_MACHINE), bundled, NO_MACHINE)
    : parseCatalog(document, basename(name, extname(name)), name);
  return { name, origin: 'dropped', servers, missing, setup, request, notes };
}
