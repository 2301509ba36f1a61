import { readBundled } from '#runtime';
// The bundled profiles. Their index says enough to list and match them, so a profile is read only when it is used.

import { lazy } from '../base/collections.js';
import type { Catalog, Server } from '../catalog/catalog.js';
import type { LibraryEntry } from '../catalog/library.js';

/** The tests check these files against their schema, so that no run has to. */
function readJson<T>(path: string): T {
  return JSON.parse(readBundled(path));
}

export const libraryIndex = lazy(() => readJson<readonly LibraryEntry[]>('library/index.json'));

const toolNames = lazy(() => readJson<Readonly<Record<string, string>>>('library/tool-names.json'));

/** The names of a server's tools. A bundled server's come without reading its profile. */
export function toolNamesOf(server: Server): readonly string[] {
  return bundledServers().includes(server)
    ? (toolNames()[server.name] ?? '').split('\n')
    : server.tools.map(({ name }) => name);
}

export const bundledServers = lazy((): readonly Server[] =>
  libraryIndex().map(({ name, source, answersTo, hasResources }) => {
    const profile = lazy(() => readJson<Catalog>(`${name}.json`).servers[0] as Server);
    return {
      name,
      source,
      answersTo,
      hasResources,
      get options() {
        return profile().options;
      },
      get instructions() {
        return profile().instructions;
      },
      get words() {
        return profile().words;
      },
      get laidOut() {
        return profile().laidOut;
      },
      get tools() {
        return profile().tools;
      },
    };
  }),
);

export function bundledServer(name: string): Server | undefined {
  return bundledServers().find((server) => server.name === name.toLowerCase());
}
