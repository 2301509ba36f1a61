import { InputError, messageOf } from '../base/error.js';

const EXPLANATIONS: Readonly<Record<string, readonly [string, string]>> = {
  ENOENT: ['no such file or folder', 'Check the path.'],
  ENOTDIR: ['part of the path is a file, not a folder', 'Check the path.'],
  EEXIST: ['is a file, not a folder', 'Name a folder.'],
  EISDIR: ['is a folder, not a file', 'Name a file.'],
  EACCES: ['permission denied', 'Check its permissions, or use another place.'],
  EROFS: ['is on a read-only disk', 'Use another place.'],
  ENOSPC: ['the disk is full', 'Free some space and run it again; earlier files are as they were.'],
  ERR_ENCODING_INVALID_ENCODED_DATA: ['is not UTF-8 or UTF-16 text', 'Save it as UTF-8.'],
};

export function explainSystemError(error: unknown, place: string): InputError {
  if (error instanceof InputError) return error;
  const [problem, remedy] = EXPLANATIONS[(error as NodeJS.ErrnoException).code ?? ''] ?? [
    messageOf(error),
    'Check the path and the disk.',
  ];
  return new InputError(place, problem, remedy);
}

/** Runs file operations, and reports a failure as bad input at a place. */
export function atPlace<T>(place: string, run: () => T): T {
  try {
    return run();
  } catch (error) {
    throw explainSystemError(error, place);
  }
}
