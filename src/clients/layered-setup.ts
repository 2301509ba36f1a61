// The setup of a client that keeps its servers in a few config files, of which the strongest wins.

import { basename, dirname } from 'pathe';
import { unique } from '../base/collections.js';
import { asObject, asText, type JsonObject, textOf } from '../base/values.js';
import { type FoundServers, firstOfEachName, type Origin, parseConfig, serverTable } from '../catalog/config.js';
import { type Host, SetupFiles } from '../catalog/host.js';
import { workspaceOf } from '../catalog/remembered.js';
import type { Setup } from '../catalog/setup.js';
import { kindredModel, lookUpModel } from '../providers/providers.js';
import { measureLazily } from '../tokens/size.js';
import type { SetupReader } from './product.js';

export interface ConfigLayer {
  readonly document: JsonObject;
  readonly origin: Origin;
}

export type FoundSetup = FoundServers & { readonly setup: Setup };

/** A client's config files, the strongest first. */
interface LayerFiles {
  /** Those of the machine or of a variable, which win over the project's. */
  readonly overriding?: readonly string[];
  readonly project: readonly string[];
  readonly user: readonly string[];
  /** The project's files that lose to the user's. */
  readonly outer?: readonly string[];
  /** Files of settings that list no servers. */
  readonly settings?: readonly string[];
}

export interface LayeredClient extends Pick<SetupReader, 'owns'> {
  readonly id: string;
  files(host: Host, files: SetupFiles): LayerFiles;
  /** Which of the keys that pin, filter or switch a server the client reads. */
  readonly honours: readonly string[];
  /** The one key under which the client reads servers, where it ignores other spellings. */
  readonly serversKey?: string;
  /** Whether an entry keeps its server's tools from being deferred. */
  pins?(entry: JsonObject): boolean;
  /** An entry takes from the weaker files whatever keys it lacks. */
  readonly mergesByKey?: boolean;
  /** Whether the user trusts this project, for a client that ignores the files of other projects. */
  trusts?(files: SetupFiles): boolean;
  /** Applies the client's own settings. The layers come with the strongest first. */
  refine?(found: FoundSetup, layers: readonly ConfigLayer[], files: SetupFiles): FoundSetup;
}

export function isInFolder(file: string, folder: string): boolean {
  return basename(dirname(file)) === folder;
}

/** The value at some keys in each document that has one, the strongest first. */
export function valuesAt(documents: readonly JsonObject[], ...keys: readonly string[]): unknown[] {
  return documents
    .map((document) => keys.reduce<unknown>((value, key) => asObject(value)[key], document))
    .filter((value) => value !== undefined);
}

/** The texts of all the lists at some keys. */
export function textsAt(documents: readonly JsonObject[], ...keys: readonly string[]): string[] {
  return valuesAt(documents, ...keys)
    .flat()
    .map(textOf);
}

/** The texts at some keys in the strongest document that has any, for a list that replaces the weaker ones. */
export function strongestTextsAt(documents: readonly JsonObject[], ...keys: readonly string[]): string[] | undefined {
  const [strongest = null] = valuesAt(documents, ...keys);
  return strongest === null ? undefined : [strongest].flat().map(textOf);
}

/** What a setup says of a model that the user names. One that toolsim has no price for is counted as another of its make. */
export function modelIn(given: unknown): Pick<Setup, 'model' | 'unpricedModel'> {
  const name = asText(given)?.trim() || undefined;
  const model = name && lookUpModel(name)?.id;
  return { model: model ?? kindredModel(name ?? '')?.id, unpricedModel: model ? undefined : name?.slice(0, 60) };
}

/** The size of the memory files that are there. */
export function memoryIn(files: SetupFiles, paths: readonly string[]): Setup['overhead'] {
  const texts = unique(paths).flatMap((path) => files.text(path) || []);
  return texts.length > 0 ? { memory: measureLazily(texts) } : undefined;
}

export function switchedOff(found: FoundSetup, isOff: (name: string) => boolean): FoundSetup['entries'] {
  return found.entries.map((entry) => ({ ...entry, isDisabled: entry.isDisabled || isOff(entry.name) }));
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
      const { overriding = [], project, user, outer = [] } = client.files(host, files);
      const own = [...project, ...outer].filter((file) => !user.includes(file));
      const isTrusted = named || host.trustsProject || !client.trusts || client.trusts(files);
      const layerOf = (file: string, scope?: Origin['scope']): ConfigLayer => ({
        document: files.document(file),
        origin: { file, scope, client: id, honours, workspace: named ? workspaceOf(file) : host.cwd },
      });
      const layers = named
        ? [layerOf(named.file)]
        : unique([...overriding, ...project, ...user, ...outer]).flatMap((file) =>
            own.includes(file) ? (isTrusted ? layerOf(file, 'project') : []) : layerOf(file, 'user'),
          );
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
        return parseConfig({ mcpServers: Object.fromEntries(table) }, origin).map((entry) => ({
          ...entry,
          alwaysLoad: client.pins?.(asObject(tableOf(document)[entry.name])) || undefined,
        }));
      });
      const setup = {
        client: id,
        policy: record?.defaultPolicy ?? 'eager',
        reason: record?.searches.length ? 'it is the default' : 'the client has no other way to load tools',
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
