import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'pathe';
import type { Host } from '../catalog/host.js';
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
  };
}
