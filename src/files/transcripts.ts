import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/error.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { TranscriptReader } from '../vendors/anthropic/transcript.js';
import type { History } from '../vendors/history.js';
import { Inputs, statOf } from './inputs.js';
import { atPlace, explainSystemError } from './system-error.js';

function filesAt(path: string): string[] {
  if (!statOf(path)?.isDirectory()) return [path];
  const names = atPlace(path, () => readdirSync(path, { recursive: true, encoding: 'utf8' }));
  return names
    .filter((name) => /\.jsonl$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** Streams Claude Code transcripts: files, or folders of them at any depth. */
export async function loadHistory(
  paths: readonly string[],
  inputs = new Inputs(),
  onProgress?: (done: number, total: number) => void,
): Promise<History> {
  const files = paths.flatMap(filesAt);
  const reader = new TranscriptReader();
  for (const [index, file] of files.entries()) {
    inputs.claim(file);
    reader.startFile();
    try {
      let rest = '';
      for await (const chunk of createReadStream(file, 'utf8')) {
        const [first, ...others] = (chunk as string).split('\n');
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
  const history = reader.finish();
  if (history.conversations.length === 0)
    throw new InputError(
      paths.join(', '),
      'holds no billed request',
      'Give Claude Code transcripts in UTF-8: the .jsonl files under ~/.claude/projects.',
    );
  return history;
}
