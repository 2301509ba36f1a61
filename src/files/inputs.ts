import { readFileSync, type Stats, statSync } from 'node:fs';
import { extname } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../base/error.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { parseText, type Syntax } from './syntax.js';
import { atPlace } from './system-error.js';

const SYNTAXES: Readonly<Record<string, Syntax>> = {
  '.json': 'json',
  '.jsonc': 'json',
  '.yaml': 'yaml',
  '.yml': 'yaml',
  '.toml': 'toml',
};

export function syntaxOf(path: string): Syntax | undefined {
  return SYNTAXES[extname(path).toLowerCase()];
}

/** Undefined where there is nothing at the path. */
export function statOf(path: string): Stats | undefined {
  return atPlace(path, () => statSync(path, { throwIfNoEntry: false }));
}

/** Reads a command's files and remembers them, so that no output can replace one. */
export class Inputs {
  private readonly identities = new Set<string>();

  /** Notes a file that is about to be read. */
  claim(path: string): Stats {
    const stats = atPlace(path, () => statSync(path));
    if (stats.isCharacterDevice() || stats.isBlockDevice()) throw new InputError(path, 'is a device', 'Name a file.');
    this.identities.add(`${stats.dev}:${stats.ino}`);
    return stats;
  }

  includes(stats: Stats): boolean {
    return this.identities.has(`${stats.dev}:${stats.ino}`);
  }

  text(path: string): string {
    checkLimit(path, this.claim(path).size, LIMITS.fileBytes, 'bytes', 'Split the file.');
    return atPlace(path, () => {
      const bytes = readFileSync(path);
      return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
    });
  }

  /** @param fallback The syntax of a file whose name does not say. */
  document(path: string, fallback: Syntax = 'json'): unknown {
    return parseText(this.text(path), syntaxOf(path) ?? fallback, path);
  }
}
