// The setup of a client that keeps its servers in a few config files, of which the strongest wins.

import { basename, dirname } from 'pathe';
import { asObject, type JsonObject } from '../base/values.js';
import { type FoundServers, firstOfEachName, type Origin, parseConfig, serverTable } from '../catalog/config.js';
import type { Host, SetupFiles } from '../catalog/host.js';
import type { Setup } from '../catalog/setup.js';
import type { SetupReader } from './product.js';

export interface ConfigLayer {
  readonly document: JsonObject;
  readonly origin: Origin;
}

export type FoundSetup = FoundServers & { readonly setup: Setup };

export interface LayeredClient extends Pick<SetupReader, 'owns'> {
  readonly id: string;
  /** The project's files win over the user's, and an earlier file over a later one. */
  files(host: Host): { readonly project: readonly string[]; readonly user: readonly string[] };
  /** An entry takes from the weaker files whatever keys it lacks. */
  readonly mergesByKey?: boolean;
  /** Applies the client's own settings. The layers come with the strongest first. */
  refine?(found: FoundSetup, layers: readonly ConfigLayer[], files: SetupFiles): FoundSetup;
}

export function isInFolder(file: string, folder: string): boolean {
  return basename(dirname(file)) === folder;
}

/** The project that a config belongs to: its folder, or the one above a hidden folder. */
export function workspaceOf(file: string): string {
  return basename(dirname(file)).startsWith('.') ? dirname(dirname(file)) : dirname(file);
}

export function layeredSetup({
  id,
  owns,
  files: filesOn,
  mergesByKey,
  refine = (found) => found,
}: LayeredClient): SetupReader {
  return {
    owns,
    isConfigured: (host) =>
      Object.values(filesOn(host))
        .flat()
        .some((file) => host.exists(file) && owns({ file, document: {} })),
    read(files, _, named) {
      const layers: ConfigLayer[] = named
        ? [{ document: named.document, origin: { file: named.file, client: id, workspace: workspaceOf(named.file) } }]
        : Object.entries(filesOn(files.host)).flatMap(([scope, paths]) =>
            paths.map((file) => ({
              document: files.document(file),
              origin: { file, client: id, workspace: files.host.cwd, scope: scope as Origin['scope'] },
            })),
          );
      const entries = layers.flatMap(({ document, origin }, index) =>
        parseConfig(mergesByKey ? mergedKeyByKey(document, layers.slice(index + 1)) : document, origin),
      );
      const setup = { client: id, policy: 'eager', reason: 'it has no other way to load tools' };
      const found = refine({ entries: firstOfEachName(entries), warnings: [], setup }, layers, files);
      return { ...found, setup: { ...found.setup, read: [...files.read, ...(found.setup.read ?? [])] } };
    },
  };
}

function mergedKeyByKey(document: JsonObject, weaker: readonly ConfigLayer[]): JsonObject {
  const entries = Object.entries(serverTable(document) ?? {}).map(([name, entry]) => [
    name,
    Object.assign(
      {},
      ...weaker.map((layer) => asObject(serverTable(layer.document)?.[name])).reverse(),
      asObject(entry),
    ),
  ]);
  return { mcpServers: Object.fromEntries(entries) };
}
