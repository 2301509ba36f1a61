import { realpathSync } from 'node:fs';
import { sort } from 'd3-array';
import { loadWalker } from '../base/runtime.js';
import { explainSystemError } from './system-error.js';

export interface Walk {
  /** In the order of their paths. */
  readonly files: readonly string[];
  /** What was wanted and cannot be read, each as its path and the cause. */
  readonly skipped: readonly (readonly [path: string, cause: string])[];
}

/** The files with an ending in and under a folder. Links are followed, and each real file or folder is taken once. */
export function walk(folder: string, ending: string): Walk {
  const skipped: [string, string][] = [];
  const seen = new Set<string>();
  const isNew = (path: string): boolean => {
    const real = realpathSync.native(path);
    return !seen.has(real) && Boolean(seen.add(real));
  };
  isNew(folder);
  const entries = loadWalker().walkSync(folder, {
    followSymbolicLinks: true,
    throwErrorOnBrokenSymbolicLink: false,
    deepFilter: ({ path }) => isNew(path),
    entryFilter: ({ name, dirent }) => name.toLowerCase().endsWith(ending) && !dirent.isDirectory(),
    errorFilter: (error) => skipped.push([error.path ?? folder, explainSystemError(error, folder).problem]) > 0,
  });
  const files = sort(entries, ({ path }) => path).flatMap(({ path, name, dirent }) => {
    if (dirent.isFile() && !name.startsWith('._')) return isNew(path) ? path : [];
    skipped.push([
      path,
      dirent.isSymbolicLink() ? 'a link to nothing' : dirent.isFile() ? 'macOS metadata' : 'not a regular file',
    ]);
    return [];
  });
  return { files, skipped };
}
