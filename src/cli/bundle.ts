import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import type * as Main from './main.js';

/**
 * Loads the bundle of main.ts. Compiling it takes a fifth of a short run, so the build saves V8's bytecode for it.
 * Another version of V8 ignores that bytecode, and compiles the source.
 */
export function loadBundle(filename: string, cachedData?: Buffer): { main: typeof Main.main; script: Script } {
  const source = `(function (module, require, __filename) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  const module = { exports: {} as typeof Main };
  script.runInThisContext()(module, createRequire(filename), filename);
  return { main: module.exports.main, script };
}
