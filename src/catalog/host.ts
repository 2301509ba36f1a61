import { groups, max } from 'd3-array';
import { dirname, join, normalize, resolve } from 'pathe';
import { InputError } from '../base/error.js';
import { listSome } from '../base/format.js';
import { isObject, type JsonObject } from '../base/values.js';
import { parseText, syntaxOf } from './syntax.js';
import type { Variables } from './variables.js';

/** The parts of a machine that decide what a client's setup is. */
export interface Host {
  readonly home: string;
  readonly cwd: string;
  readonly platform: string;
  readonly variables: Variables;
  /** The project's own files apply, whether or not this machine's user has said that they trust it. */
  readonly trustsProject?: boolean;
  /** Undefined where there is no such file. Throws an InputError where it cannot be read. */
  readText(path: string): string | undefined;
  /** The names in a folder, in order, or none where there is no such folder. */
  list(folder: string): string[];
  /** The files with an ending in and under a folder, and those that cannot be read, each with the cause. */
  walk(folder: string, ending: string): { files: readonly string[]; skipped: readonly (readonly [string, string])[] };
  exists(path: string): boolean;
  /** When a file last changed, in seconds since 1970. */
  changedAt?(path: string): number;
}

/** Where most programs keep a user's settings. */
export const settingsFolder = ({ home, variables }: Host): string => variables.XDG_CONFIG_HOME || join(home, '.config');

/** A folder and those above it, the nearest first. */
export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || parent === '.' ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** A path as the user would type it: from the working folder, or from `~`. */
export function shownPath(path: string, { cwd, home }: Pick<Host, 'cwd' | 'home'>): string {
  const [plain, here, own] = [path, `${cwd}/`, `${home}/`].map(normalize) as [string, string, string];
  if (plain.startsWith(here) && here !== own) return plain.slice(here.length);
  return plain.startsWith(own) ? `~/${plain.slice(own.length)}` : plain;
}

/** Reads a client's files, each once, and remembers which there were and which could not be read. */
export class SetupFiles {
  private readonly documents = new Map<string, JsonObject | undefined>();
  private readonly paths = new Set<string>();
  private readonly causes = new Map<string, string>();

  constructor(readonly host: Host) {}

  /** A file that is absent, empty or closed to us is an empty document. One with bad syntax is an error. */
  document(path: string): JsonObject {
    if (!this.documents.has(path)) {
      const text = this.text(path);
      const parsed = text?.trim() ? parseText(text, syntaxOf(path) ?? 'json', path) : undefined;
      if (parsed !== undefined && !isObject(parsed)) this.causes.set(path, 'is not a set of keys and values');
      this.documents.set(path, isObject(parsed) ? parsed : undefined);
    }
    return this.documents.get(path) ?? {};
  }

  /** A document that the answer can do without, so that bad syntax only puts it under "Not seen". */
  sideDocument(path: string): JsonObject {
    return this.attempt(path, () => this.document(path)) ?? {};
  }

  text(path: string): string | undefined {
    const text = this.attempt(path, () => this.host.readText(path));
    if (text !== undefined) this.paths.add(path);
    return text;
  }

  /** When the latest of the files that were read, and that pass a test, last changed. */
  lastChange(counts: (path: string) => boolean): number {
    return max([...this.paths].filter(counts), (path) => this.host.changedAt?.(path)) ?? 0;
  }

  list(folder: string): string[] {
    return this.attempt(folder, () => this.host.list(folder)) ?? [];
  }

  markdownUnder(folder: string): readonly string[] {
    const { files = [], skipped = [] } = this.attempt(folder, () => this.host.walk(folder, '.md')) ?? {};
    for (const [path, cause] of skipped) this.causes.set(path, cause);
    return files;
  }

  /** The root of the working folder's repository, and that of its main checkout where it is a linked worktree. */
  repository(): { root: string; mainRoot: string } | undefined {
    const root = ancestorsOf(normalize(this.host.cwd)).find((folder) => this.host.exists(join(folder, '.git')));
    if (root === undefined) return undefined;
    const main = /^gitdir: *(.*)[\\/]\.git[\\/]worktrees[\\/]/.exec(this.text(join(root, '.git')) ?? '')?.[1];
    return { root, mainRoot: main ? resolve(root, main) : root };
  }

  /** The working folder and those above it as far as the repository's root, the nearest first. */
  foldersToRoot(): string[] {
    const folders = ancestorsOf(normalize(this.host.cwd));
    return folders.slice(0, 1 + Math.max(0, folders.indexOf(this.repository()?.root ?? '')));
  }

  /** The files that could not be read, each with the cause. */
  get skipped(): string[] {
    return groups(this.causes, ([, cause]) => cause).map(
      ([cause, own]) => `${listSome(own.map(([path]) => this.shown(path)))} (${cause})`,
    );
  }

  private attempt<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.causes.set(path, error.problem);
      return undefined;
    }
  }

  /** Takes a document that has been read already. */
  adopt(path: string, document: JsonObject): void {
    this.documents.set(path, document);
  }

  shown(path: string): string {
    return shownPath(path, this.host);
  }

  get read(): string[] {
    return [...this.documents].flatMap(([path, document]) => (document ? this.shown(path) : []));
  }
}
