import { readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { packagePath } from '../base/runtime.js';

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
}

const BUNDLED = { catalogs: '.json', experiments: '.yaml' };

export function bundledNames(kind: keyof typeof BUNDLED): string[] {
  return readdirSync(packagePath(kind))
    .filter((file) => extname(file) === BUNDLED[kind])
    .map((file) => file.slice(0, -BUNDLED[kind].length))
    .sort();
}

/** The file of a bundled catalog or experiment, if the name is one. */
export function bundledPath(kind: keyof typeof BUNDLED, name: string): string | undefined {
  const lower = name.toLowerCase();
  return bundledNames(kind).includes(lower) ? packagePath(kind, lower + BUNDLED[kind]) : undefined;
}
