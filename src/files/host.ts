import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import type { Host } from '../catalog/host.js';
import type { Inputs } from './inputs.js';
import { statOf } from './inputs.js';
import { atPlace } from './system-error.js';

export type Machine = Pick<Host, 'home' | 'cwd' | 'platform' | 'variables'>;

export function thisMachine(): Machine {
  return { home: homedir(), cwd: process.cwd(), platform: process.platform, variables: process.env };
}

export function hostOf(inputs: Inputs, machine: Machine = thisMachine()): Host {
  const statIfThere = (path: string): ReturnType<typeof statOf> => (existsSync(path) ? statOf(path) : undefined);
  return {
    ...machine,
    readText: (path) => (statIfThere(path)?.isFile() ? inputs.text(path) : undefined),
    list: (folder) => (statIfThere(folder)?.isDirectory() ? atPlace(folder, () => readdirSync(folder)).sort() : []),
    exists: existsSync,
  };
}
