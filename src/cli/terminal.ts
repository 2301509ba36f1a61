import { fstatSync, writeFileSync } from 'node:fs';
import { formatCount } from '../base/format.js';
import { atPlace } from '../files/system-error.js';
import { safeJson, safeText } from '../report/safe-text.js';
import type { Style } from '../report/text/answer.js';

export const EXIT = { done: 0, failed: 1, badInput: 2 } as const;
const MOST_WARNINGS = 8;
const PROGRESS_MILLISECONDS = 100;

export function tell(message: string): void {
  process.stderr.write(`${safeText(message)}\n`);
}

export function warn(warnings: readonly string[]): void {
  for (const warning of warnings.slice(0, MOST_WARNINGS)) tell(`warning: ${warning}`);
  if (warnings.length > MOST_WARNINGS)
    tell(`warning: and ${warnings.length - MOST_WARNINGS} more, which --json lists.`);
}

interface Reportable {
  readonly warnings?: readonly string[];
}

/** Prints a result, as text or JSON, and sets the exit code. */
export function report<T extends Reportable>(
  result: T,
  flags: Style & { readonly json?: boolean },
  format: (result: T, style: Style) => string,
  hasFailed = false,
): void {
  warn(result.warnings ?? []);
  process.exitCode = hasFailed ? EXIT.failed : EXIT.done;
  const text = flags.json ? safeJson(result) : format(result, flags);
  // Node's own stream for a file ignores a short write, as on a disk that fills.
  if (fstatSync(1).isFile()) atPlace('standard output', () => writeFileSync(1, text));
  else process.stdout.write(text);
}

/** Makes a progress line. A terminal has it rewritten in place. A log gets the first and the last, whatever the clock says. */
export function progress(unit: string): (done: number, total: number) => void {
  const { isTTY } = process.stderr;
  let shownAt = performance.now();
  return (done, total) => {
    const isDue = isTTY ? performance.now() - shownAt >= PROGRESS_MILLISECONDS : done === 1;
    if (done < total && !isDue) return;
    shownAt = performance.now();
    const line = `${formatCount(done)} of ${formatCount(total)} ${unit}`;
    process.stderr.write(isTTY ? `\r\x1b[K${done < total ? line : ''}` : `${line}\n`);
  };
}
