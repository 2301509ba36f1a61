import { accessSync, constants, type Stats } from 'node:fs';
import { InputError } from '../base/error.js';
import { asObject } from '../base/values.js';
import { syntaxOf } from '../catalog/syntax.js';
import { Inputs } from './inputs.js';
import { atPlace } from './system-error.js';

const WRITE_BITS = 0o222;

/** Refuses to let an output take the place of something that the user would miss. */
export function checkReplaceable(path: string, existing: Stats, inputs: Inputs): void {
  const refuse = (problem: string, remedy = 'Write to another path.'): never => {
    throw new InputError(path, problem, remedy);
  };
  if (!existing.isFile())
    refuse(`is ${existing.isDirectory() ? 'a folder' : 'not a regular file'}`, 'Name a file to write.');
  if (inputs.includes(existing)) refuse('is an input of this command');
  // A rename ignores the file's own permissions, and so does root.
  if ((existing.mode & WRITE_BITS) === 0) refuse('is read-only', 'Write to another path, or make it writable.');
  atPlace(path, () => accessSync(path, constants.W_OK));
  const isData = syntaxOf(path) !== undefined || /\.jsonl$/i.test(path);
  if (isData && existing.size > 0 && !isOurDocument(path))
    refuse('was not written by toolsim, and would be replaced', 'Write to another path, or delete it first.');
}

function isOurDocument(path: string): boolean {
  try {
    const { format, version, warmPrefix } = asObject(new Inputs().document(path));
    // A saved workload has no "format" key, but always has these two.
    return String(format).startsWith('toolsim-') || (version !== undefined && warmPrefix !== undefined);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
