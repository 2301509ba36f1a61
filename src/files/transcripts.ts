import { closeSync, openSync, readSync, realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { groups } from 'd3-array';
import { InputError } from '../base/error.js';
import { listSome } from '../base/format.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import type { History } from '../clients/history.js';
import { HistoryReader } from '../clients/logs.js';
import { Inputs, statOf } from './inputs.js';
import { explainSystemError } from './system-error.js';
import { type Walk, walk } from './walk.js';

const CHUNK_BYTES = 2 ** 16;
const START_BUFFER = Buffer.alloc(2 ** 13);

function* chunksOf(file: string, buffer: Buffer): Generator<string> {
  const [descriptor, decoder] = [openSync(file, 'r'), new StringDecoder()];
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
      yield decoder.write(buffer.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
}

/** The logs at some paths. A file that two paths lead to is read once. */
function logsAt(paths: readonly string[]): Walk {
  const walks = paths.map(
    (path): Walk => (statOf(path)?.isDirectory() ? walk(path, '.jsonl') : { files: [path], skipped: [] }),
  );
  const files = walks
    .flatMap((own) => own.files)
    .map((file) => [statOf(file)?.isFile() ? realpathSync.native(file) : file, file] as const);
  return { files: [...new Map(files).values()], skipped: walks.flatMap(({ skipped }) => skipped) };
}

/**
 * Streams some logs.
 * @param named The files that the user named. One of those that cannot be read is an error.
 */
export function readFiles(
  { files, ...found }: Walk,
  inputs: Inputs,
  onProgress?: (done: number, total: number) => void,
  named: readonly string[] = [],
): History {
  const skipped = [...found.skipped];
  const buffer = Buffer.alloc(CHUNK_BYTES);
  const reader = new HistoryReader();
  for (const [index, file] of files.entries()) {
    inputs.claim(file);
    reader.startFile(basename(dirname(resolve(file))));
    try {
      let rest = '';
      for (const chunk of chunksOf(file, buffer)) {
        const [first, ...others] = chunk.split('\n');
        rest += first;
        checkLimit(file, rest.length, LIMITS.fileBytes, 'characters in a line', 'Check that it is a transcript.');
        for (const line of others) {
          reader.addLine(rest);
          rest = line;
        }
      }
      reader.addLine(rest);
      if (!reader.hasKnownLine) skipped.push([file, 'holds no line of a log that toolsim knows']);
    } catch (error) {
      if (named.includes(file)) throw explainSystemError(error, file);
      skipped.push([file, explainSystemError(error, file).problem]);
    }
    onProgress?.(index + 1, files.length);
  }
  const byCause = groups(skipped, ([, cause]) => cause);
  return {
    ...reader.finish(),
    skipped: byCause.map(([cause, own]) => `${listSome(own.map(([path]) => path))} (${cause})`),
  };
}

/** Reads logs: files, or folders of them at any depth. It refuses them if they hold no request. */
export async function loadHistory(
  paths: readonly string[],
  inputs = new Inputs(),
  onProgress?: (done: number, total: number) => void,
): Promise<History> {
  const history = readFiles(logsAt(paths), inputs, onProgress, paths);
  if (history.conversations.length === 0)
    throw new InputError(
      paths.join(', '),
      history.counts.unreadable > 0
        ? 'holds no billed request whose JSON and "usage" can be read'
        : 'holds no billed request',
      'Give JSON Lines in UTF-8: the sessions of Claude Code or Codex, or a log of Messages responses.',
    );
  return history;
}

/** The start of a file, which tells when its session began. */
export function startOf(file: string): string {
  const [start = ''] = chunksOf(file, START_BUFFER);
  return start;
}
