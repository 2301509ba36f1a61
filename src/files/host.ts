import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, normalize, relative, resolve } from 'pathe';
import type { Host } from '../catalog/host.js';
import { SetupFiles } from '../catalog/host.js';
import type { Inputs } from './inputs.js';
import { statOf } from './inputs.js';
import { atPlace } from './system-error.js';
import { walk } from './walk.js';

export type Machine = Pick<Host, 'home' | 'cwd' | 'platform' | 'variables' | 'trustsProject'>;

export function thisMachine(): Machine {
  return { home: homedir(), cwd: process.cwd(), platform: process.platform, variables: process.env };
}

export function hostOf(inputs: Inputs, machine: Machine = thisMachine()): Host {
  // A path that goes through a file leads nowhere. One that goes through a closed folder is an error.
  const statIfThere = (path: string): ReturnType<typeof statOf> =>
    existsSync(path) || statIfThere(dirname(path))?.isDirectory() ? statOf(path) : undefined;
  return {
    ...machine,
    readText: (path) => (statIfThere(path)?.isFile() ? inputs.text(path) : undefined),
    list: (folder) => (statIfThere(folder)?.isDirectory() ? atPlace(folder, () => readdirSync(folder)).sort() : []),
    walk: (folder, ending) => (statIfThere(folder)?.isDirectory() ? walk(folder, ending) : { files: [], skipped: [] }),
    exists: existsSync,
    changedAt: (path) => (statOf(path)?.mtimeMs ?? 0) / 1000,
  };
}

/**
 * A machine on which another checkout stands in the project's place. That checkout thus has the same folders above it
 * and the same trust, and takes nothing from the project even where it lies inside it.
 */
export function withCheckout(host: Host, folder: string): Host {
  const other = resolve(host.cwd, folder);
  // From a subfolder, the other checkout may be of the whole repository, or of that subfolder alone.
  const { root: top = host.cwd } = new SetupFiles(host).repository() ?? {};
  const isWhole = ['.git', relative(top, host.cwd)].some((name) => host.exists(join(other, name)));
  const root = normalize(isWhole ? top : host.cwd);
  const isIn = (path: string, parent: string): boolean => `${normalize(path)}/`.startsWith(`${normalize(parent)}/`);
  const kept = [join(root, '.git'), ...(isIn(root, host.home) ? [] : [host.home])];
  const moved = (path: string): string =>
    isIn(path, root) && !kept.some((own) => isIn(path, own)) ? join(other, relative(root, path)) : path;
  return {
    ...host,
    readText: (path) => host.readText(moved(path)),
    list: (path) => host.list(moved(path)),
    exists: (path) => host.exists(moved(path)),
    walk: (path, ending) => {
      const { files, skipped } = host.walk(moved(path), ending);
      return { files: files.map((file) => join(path, relative(moved(path), file))), skipped };
    },
    changedAt: undefined,
  };
}
