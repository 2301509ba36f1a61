import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { packagePath } from '../base/runtime.js';

export const require = createRequire(import.meta.url);

export function packageVersion(): string {
  return require(packagePath('package.json')).version;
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
