import { accessSync, constants, readFileSync, type Stats } from 'node:fs';
import { InputError } from '../base/error.js';
import { LIMITS } from '../base/limits.js';
import type { Inputs } from './inputs.js';
import { atPlace } from './system-error.js';

const WRITE_BITS = 0o222;

const hasFormat =
  (name: string) =>
  (text: string): boolean =>
    new RegExp(`^[^]{0,200}?"?format"?: ?"?toolsim-${name}\\b`).test(text);

/** For each kind of output, whether the text of a file is one that toolsim wrote. */
const IS_OURS = {
  profile: hasFormat('profile'),
  catalog: hasFormat('catalog'),
  manifest: hasFormat('manifest'),
  'client record': hasFormat('client'),
  // Workloads before version 3 have no "format" key.
  workload: (text: string) => hasFormat('workload')(text) || text.startsWith('# Fitted by toolsim'),
  'list of queries': (text: string) => hasFormat('queries')(text) && !text.includes('"ranking"'),
  page: (text: string) => text.includes('<title>toolsim explorer</title>'),
  chart: (text: string) => /Simulated with toolsim|tEXtSoftware\0toolsim/.test(text),
  table: (text: string) => /^(policy,search,deferred|request,turn,kind|group,name,sessions),/.test(text),
  // A sweep checks these against its folder's manifest.
  'file of a sweep': () => true,
};
export type OutputKind = keyof typeof IS_OURS;

/** Refuses to let an output take the place of something that the user would miss. */
export function checkReplaceable(path: string, kind: OutputKind, existing: Stats, inputs: Inputs): void {
  const refuse = (problem: string, remedy = 'Write to another path.'): never => {
    throw new InputError(path, problem, remedy);
  };
  if (!existing.isFile())
    refuse(`is ${existing.isDirectory() ? 'a folder' : 'not a regular file'}`, 'Name a file to write.');
  if (inputs.includes(existing)) refuse('is an input of this command');
  // A rename ignores the file's own permissions, and so does root.
  if ((existing.mode & WRITE_BITS) === 0) refuse('is read-only', 'Write to another path, or make it writable.');
  atPlace(path, () => accessSync(path, constants.W_OK));
  if (inputs.isForced || existing.size === 0 || kind === 'file of a sweep') return;
  if (existing.size > LIMITS.fileBytes || !IS_OURS[kind](atPlace(path, () => readFileSync(path, 'latin1'))))
    refuse(`is not a ${kind} that toolsim wrote, and would be replaced`, 'Write to another path, or give --force.');
}
