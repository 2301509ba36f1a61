// What the engine needs of a browser. The page hands over its vocabularies before anything is counted.

import type { TiktokenBPE } from 'js-tiktoken/lite';
import * as parsers from './parsers.js';
import * as Plot from './plot-library.js';

export interface Vocabularies {
  readonly claude: Readonly<Record<string, string>>;
  o200k(): TiktokenBPE;
}

let vocabularies: Vocabularies;

export function useVocabularies(given: Vocabularies): void {
  vocabularies = given;
}

export const readVocabulary = (generation: string): string => vocabularies.claude[generation] as string;
export const readO200k = (): TiktokenBPE => vocabularies.o200k();
export const loadParsers = (): typeof parsers => parsers;
export const loadPlot = (): { Plot: typeof Plot; document: Document } => ({ Plot, document });

/** The page runs generated queries only, so it has no user's pattern to stop. */
export function runWithin<T>(_milliseconds: number, run: () => T): T {
  return run();
}

export function readBundled(path: string): string {
  throw new Error(`The page carries its own copy of the bundled profiles, and cannot read ${path}`);
}
