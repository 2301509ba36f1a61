import { normalize } from 'pathe';
import { asObject, type JsonObject } from '../base/values.js';
import { parseText, syntaxOf } from './syntax.js';
import type { Variables } from './variables.js';

/** The parts of a machine that decide what a client's setup is. */
export interface Host {
  readonly home: string;
  readonly cwd: string;
  readonly platform: string;
  readonly variables: Variables;
  /** Undefined where there is no such file. */
  readText(path: string): string | undefined;
  /** The names in a folder, in order, or none where there is no such folder. */
  list(folder: string): string[];
  exists(path: string): boolean;
}

/** A path as the user would type it: from the working folder, or from `~`. */
export function shownPath(path: string, { cwd, home }: Pick<Host, 'cwd' | 'home'>): string {
  const [plain, here, own] = [path, `${cwd}/`, `${home}/`].map(normalize) as [string, string, string];
  if (plain.startsWith(here) && here !== own) return plain.slice(here.length);
  return plain.startsWith(own) ? `~/${plain.slice(own.length)}` : plain;
}

/** Reads a client's files, each once, and remembers which there were. */
export class SetupFiles {
  private readonly documents = new Map<string, JsonObject | undefined>();

  constructor(readonly host: Host) {}

  /** A file that is absent or empty is an empty document. */
  document(path: string): JsonObject {
    if (!this.documents.has(path)) {
      const text = this.host.readText(path);
      this.documents.set(path, text?.trim() ? asObject(parseText(text, syntaxOf(path) ?? 'json', path)) : undefined);
    }
    return this.documents.get(path) ?? {};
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
