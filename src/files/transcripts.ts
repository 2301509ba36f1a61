import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { InputError } from '../base/error.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import type { History } from '../clients/history.js';
import { HistoryReader } from '../clients/logs.js';
import { Inputs, statOf } from './inputs.js';
import { atPlace, explainSystemError } from './system-error.js';

const CHUNK_BYTES = 2 ** 16;

function* chunksOf(file: string, buffer: Buffer): Generator<string> {
  const [descriptor, decoder] = [openSync(file, 'r'), new StringDecoder()];
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
      yield decoder.write(buffer.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
}

function filesAt(path: string): string[] {
  if (!statOf(path)?.isDirectory()) return [path];
  const names = atPlace(path, () => readdirSync(path, { recursive: true, encoding: 'utf8' }));
  return names
    .filter((name) => /\.jsonl$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** Streams transcripts: files, or folders of them at any depth. It may find no request in them. */
export async function readHistory(
  paths: readonly string[],
  inputs = new Inputs(),
  onProgress?: (done: number, total: number) => void,
): Promise<History> {
  const files = paths.flatMap(filesAt);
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
    } catch (error) {
      throw explainSystemError(error, file);
    }
    onProgress?.(index + 1, files.length);
  }
  return reader.finish();
}

/** Reads transcripts, and refuses them if they hold no request. */
export async function loadHistory(...given: Parameters<typeof readHistory>): Promise<History> {
  const history = await readHistory(...given);
  if (history.conversations.length === 0)
    throw new InputError(
      given[0].join(', '),
      'holds no billed request',
      'Give JSON Lines in UTF-8: Claude Code transcripts from ~/.claude/projects, or a log of Messages responses.',
    );
  return history;
}
