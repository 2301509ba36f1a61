import {
  accessSync,
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../base/error.js';
import { type Inputs, statOf } from './inputs.js';
import { checkReplaceable, type OutputKind } from './replaceable.js';
import { atPlace } from './system-error.js';

const CHUNK_BYTES = 2 ** 20;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface OutputFile {
  readonly path: string;
  readonly kind: OutputKind;
  readonly content: string | Uint8Array | Spool;
}

/** Refuses, before any long work, a path that cannot be written or must not be replaced. It makes the folder. */
export function checkOutput(path: string, kind: OutputKind, inputs: Inputs): void {
  const folder = dirname(path);
  atPlace(folder, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
  const existing = statOf(path);
  if (existing) checkReplaceable(path, kind, existing, inputs);
}

/** Checks the outputs that flags name, of which no two may be one file. */
export function checkOutputs(
  byFlag: Readonly<Record<string, readonly [path: string | undefined, kind: OutputKind]>>,
  inputs: Inputs,
): void {
  const flags = new Map<string, string>();
  for (const [flag, [path, kind]] of Object.entries(byFlag)) {
    if (path === undefined) continue;
    const other = flags.get(resolve(path));
    if (other) throw new InputError(flag, `names the same file as ${other}`, 'Give each its own.');
    flags.set(resolve(path), flag);
    checkOutput(path, kind, inputs);
  }
}

/** Text that is too long to keep in memory. Its file has no name, so nothing is left behind however the run ends. */
export class Spool {
  private readonly descriptor: number;

  constructor(private readonly folder: string) {
    const path = join(folder, `.toolsim-${process.pid}.spool`);
    this.descriptor = atPlace(folder, () => openSync(path, 'wx+'));
    rmSync(path);
  }

  append(text: string): void {
    atPlace(this.folder, () => writeFileSync(this.descriptor, text));
  }

  /** Copies it out and closes it. */
  drainTo(target: number): void {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let position = 0, length = 1; length > 0; position += length) {
      length = readSync(this.descriptor, chunk, 0, CHUNK_BYTES, position);
      writeFileSync(target, chunk.subarray(0, length));
    }
    closeSync(this.descriptor);
  }
}

/** Writes all of the files or none: each is made beside its place, and they are renamed only when all are whole. */
export function writeOutputs(files: readonly OutputFile[], inputs: Inputs): void {
  for (const { path, kind } of files) checkOutput(path, kind, inputs);
  const staged = files.map((file, index) => {
    const existing = statOf(file.path);
    const target = existing ? realpathSync(file.path) : file.path;
    return {
      ...file,
      target,
      mode: existing?.mode,
      temporary: join(dirname(target), `.toolsim-${process.pid}-${index}.tmp`),
    };
  });
  // With a listener, a signal waits for this synchronous code and cannot cut it short.
  const hold = (): void => {};
  for (const signal of STOP_SIGNALS) process.on(signal, hold);
  try {
    for (const { path, content, temporary, mode } of staged) atPlace(path, () => writeWhole(temporary, content, mode));
    for (const { path, temporary, target } of staged) atPlace(path, () => renameSync(temporary, target));
  } finally {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
    for (const signal of STOP_SIGNALS) process.off(signal, hold);
  }
}

function writeWhole(path: string, content: OutputFile['content'], mode: number | undefined): void {
  const descriptor = openSync(path, 'wx', mode);
  try {
    if (content instanceof Spool) content.drainTo(descriptor);
    else writeFileSync(descriptor, content);
  } finally {
    closeSync(descriptor);
  }
}
