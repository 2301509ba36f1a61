// The setup of a client that keeps its servers in a few config files, of which the strongest wins.

import { basename, dirname } from 'pathe';
import { asObject, type JsonObject } from '../base/values.js';
import { type FoundServers, firstOfEachName, type Origin, parseConfig, serverTable } from '../catalog/config.js';
import { type Host, SetupFiles } from '../catalog/host.js';
import { workspaceOf } from '../catalog/remembered.js';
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
  files(host: Host, files: SetupFiles): { readonly project: readonly string[]; readonly user: readonly string[] };
  /** Which of the keys that pin, filter or switch a server it reads. */
  readonly honours: readonly string[];
  /** The one key under which it reads servers, where another spelling means nothing to it. */
  readonly serversKey?: string;
  /** An entry takes from the weaker files whatever keys it lacks. */
  readonly mergesByKey?: boolean;
  /** Where it ignores the files of a project that the user has not trusted: whether this one is. */
  trusts?(files: SetupFiles): boolean;
  /** Applies the client's own settings. The layers come with the strongest first. */
  refine?(found: FoundSetup, layers: readonly ConfigLayer[], files: SetupFiles): FoundSetup;
}

export function isInFolder(file: string, folder: string): boolean {
  return basename(dirname(file)) === folder;
}

export function layeredSetup(client: LayeredClient): SetupReader {
  const { id, owns, honours, serversKey, refine = (found) => found } = client;
  const tableOf = (document: JsonObject): JsonObject =>
    asObject(serversKey ? document[serversKey] : serverTable(document));
  return {
    owns,
    isConfigured: (host) =>
      Object.values(client.files(host, new SetupFiles(host)))
        .flat()
        .some((file) => host.exists(file) && owns({ file, document: {} })),
    read(files, record, named) {
      const { host } = files;
      const { project, user } = client.files(host, files);
      const own = project.filter((file) => !user.includes(file));
      const isTrusted = named || host.trustsProject || !client.trusts || client.trusts(files);
      const layerOf = (file: string, scope?: Origin['scope']): ConfigLayer => ({
        document: files.document(file),
        origin: { file, scope, client: id, honours, workspace: named ? workspaceOf(file) : host.cwd },
      });
      const layers = named
        ? [layerOf(named.file)]
        : [
            ...(isTrusted ? own : []).map((file) => layerOf(file, 'project')),
            ...user.map((file) => layerOf(file, 'user')),
          ];
      const entries = layers.flatMap(({ document, origin }, index) => {
        const merged = (name: string): unknown =>
          Object.assign(
            {},
            ...layers
              .slice(index)
              .map((layer) => tableOf(layer.document)[name])
              .reverse(),
          );
        const table = Object.entries(tableOf(document)).map(([name, entry]) => [
          name,
          client.mergesByKey ? merged(name) : entry,
        ]);
        return parseConfig({ mcpServers: Object.fromEntries(table) }, origin);
      });
      const setup = {
        client: id,
        policy: record?.defaultPolicy ?? 'eager',
        reason: 'it has no other way to load tools',
      };
      const found = refine({ entries: firstOfEachName(entries), warnings: [], setup }, layers, files);
      const ignored = isTrusted ? [] : own.filter((file) => host.exists(file)).map((file) => files.shown(file));
      return {
        ...found,
        warnings: [
          ...found.warnings,
          ...ignored.map((file) => `${file} is left out, since the client ignores it until you trust this project.`),
        ],
        setup: {
          ...found.setup,
          read: [...files.read, ...(found.setup.read ?? [])],
          unseen: [...files.skipped, ...(found.setup.unseen ?? [])],
        },
        isPresent: ignored.length > 0,
      };
    },
  };
}
