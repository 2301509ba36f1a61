// What the engine needs of Node. package.json maps "#runtime" here, or for the page to its twin.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createContext, Script } from 'node:vm';
import type { TiktokenBPE } from 'js-tiktoken/lite';
import { lazy } from './collections.js';

/** The path of a file in a package that toolsim depends on, or in toolsim itself. */
export function resolveFile(specifier: string): string {
  return createRequire(import.meta.url).resolve(specifier);
}

/** The build sets this in the command's bundles, since finding the package by its name takes longer. */
declare const PACKAGE_JSON: string | undefined;

const root = lazy(() => dirname(resolveFile(typeof PACKAGE_JSON === 'string' ? PACKAGE_JSON : 'toolsim/package.json')));

/** A path inside the installed package. */
export function packagePath(...parts: readonly string[]): string {
  return join(root(), ...parts);
}

// A vocabulary is read only when there is text to count with it.

export function readVocabulary(generation: string): string {
  return readFileSync(packagePath('src', 'tokens', 'vocabularies', `claude-${generation}.json`), 'utf8');
}

/** A file of the bundled profiles, by its path under `catalogs/`. */
export function readBundled(path: string): string {
  return readFileSync(packagePath('catalogs', path), 'utf8');
}

export function readO200k(): TiktokenBPE {
  return createRequire(import.meta.url)('js-tiktoken/ranks/o200k_base');
}

const sandbox = lazy(() => ({ context: createContext({}), script: new Script('run()') }));

/** Stops a function, even inside a regular expression, with the error code ERR_SCRIPT_EXECUTION_TIMEOUT. */
export function runWithin<T>(milliseconds: number, run: () => T): T {
  const { context, script } = sandbox();
  context.run = run;
  return script.runInContext(context, { timeout: milliseconds });
}

// These libraries would slow the start of every command, so each is loaded on first use.

export const loadPlot = lazy((): typeof import('./plot-node.js') =>
  createRequire(import.meta.url)(packagePath('dist', 'plot.cjs')),
);

export const loadRasterizer = (): typeof import('@resvg/resvg-js') => createRequire(import.meta.url)('@resvg/resvg-js');

export const loadWalker = (): typeof import('@nodelib/fs.walk') => createRequire(import.meta.url)('@nodelib/fs.walk');

export const loadCsvParser = (): typeof import('csv-parse/sync') => createRequire(import.meta.url)('csv-parse/sync');

export const loadParsers = lazy((): typeof import('./parsers.js') =>
  createRequire(import.meta.url)(packagePath('dist', 'parsers.cjs')),
);
