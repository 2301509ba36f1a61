import type { Server } from '../catalog/catalog.js';
import type { Setup } from '../catalog/setup.js';

/** Lines to merge into a file. */
export interface Edit {
  /** Null where the change is to the user's own code. */
  readonly file: string | null;
  /** Which of the user's code, where that needs saying. */
  readonly where?: string;
  readonly lines: readonly string[];
}

type NamedTool = { readonly server: string; readonly name: string; readonly sentName: string };

/** A policy that is to be set. */
export interface PolicyEdit {
  /** One of the client's `policySettings`. */
  readonly setting: string;
  readonly setup: Setup | undefined;
  /** The servers that it changes. */
  readonly servers: readonly Server[];
  /** How tools are then found, and which stay loaded. Undefined where nothing is deferred. */
  readonly deferral?: { readonly search: string; readonly limit: number; readonly pinned: readonly NamedTool[] };
}

/** How a user changes a product's setup. What it lacks cannot be changed, and so is never advised. */
export interface Editor {
  /** The user chooses the search, the limit and the pins together with the policy, in one edit. */
  readonly choosesSearch?: boolean;
  policy?(change: PolicyEdit): Edit;
  pin?(server: Server, isPinned: boolean): Edit;
  pinTools?(tools: readonly NamedTool[], isPinned: boolean): Edit;
  removeServers(servers: readonly Server[], setup: Setup | undefined): Edit;
  denyTools?(tools: readonly NamedTool[], setup: Setup | undefined): Edit;
  cache?(lifetime: string, setup: Setup | undefined): Edit;
}

/** The editor of a client that has one list of servers to leave out, and one of tools. Each is given by its keys. */
export function byLists(file: string, serverKeys: readonly string[], toolKeys: readonly string[]): Editor {
  return {
    removeServers: (servers) =>
      merging(
        file,
        serverKeys,
        servers.map(({ name }) => name),
      ),
    denyTools: (tools) =>
      merging(
        file,
        toolKeys,
        tools.map(({ sentName }) => sentName),
      ),
  };
}

/** JSON to merge into a server's own entry, or into a file where it has none. */
export function mergingInto({ name, place }: Server, fallback: string, value: unknown): Edit {
  return merging(place?.file ?? fallback, place?.keys ?? ['mcpServers', name], value);
}

/** JSON to merge into a file: on one line where that fits. */
export function merging(file: string, keys: readonly string[], value: unknown): Edit {
  const patch = keys.reduceRight((inner, key) => ({ [key]: inner }), value);
  const lines = JSON.stringify(patch, null, 2).split('\n');
  const single = lines.map((line) => line.trim()).join(' ');
  return { file, lines: single.length <= 76 ? [single] : lines };
}
