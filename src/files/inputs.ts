import { readFileSync, type Stats, statSync } from 'node:fs';
import { InputError } from '../base/error.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { decodeText, parseText, type Syntax, syntaxOf } from '../catalog/syntax.js';
import { atPlace } from './system-error.js';

/** Undefined where there is nothing at the path. */
export function statOf(path: string): Stats | undefined {
  return atPlace(path, () => statSync(path, { throwIfNoEntry: false }));
}

/** Reads a command's files and remembers them, so that no output can replace one. */
export class Inputs {
  private readonly identities = new Set<string>();

  /** @param isForced An output may replace a file that toolsim did not write, though never an input. */
  constructor(readonly isForced = false) {}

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
    return atPlace(path, () => decodeText(readFileSync(path)));
  }

  /** @param fallback The syntax of a file whose name does not say. */
  document(path: string, fallback: Syntax = 'json'): unknown {
    return parseText(this.text(path), syntaxOf(path) ?? fallback, path);
  }
}
