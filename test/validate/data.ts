import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Other people's text, which is kept outside the repository. */
export const DATA = process.env.TOOLSIM_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));
export const RECORDED = fileURLToPath(new URL('../recorded', import.meta.url));

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const readLines = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
export const errorPercent = (predicted, actual) => 100 * Math.abs(predicted / actual - 1);
