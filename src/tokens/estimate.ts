import type { Generation, Size, Tokenizer } from './size.js';

/** The scale on which a study counts. */
export interface TokenScale {
  readonly tokenizer: Tokenizer;
  readonly generation: Generation;
}

export interface Calibration {
  readonly perSpacedToken: number;
  readonly perByte: number;
  readonly perDefinition: number;
  readonly perProseToken: number;
  /** The cross-validated p90 of the relative error, rounded up. */
  readonly band: number;
}

/** Claude's count from o200k's. `npm run validate` refits these; docs/validation.md has the method. */
export const CALIBRATIONS: Readonly<Record<Generation, Calibration>> = {
  new: { perSpacedToken: 0.863, perByte: 0.157, perDefinition: 9.964, perProseToken: 1.541, band: 0.05 },
  old: { perSpacedToken: 1.031, perByte: 0.007, perDefinition: 10.914, perProseToken: 1.078, band: 0.07 },
};

/** The rule of thumb behind `--tokenizer chars`. */
export const CHARS_PER_TOKEN = 3.7;
/** Assumed. */
const CHARS_PER_O200K_TOKEN = 4;

export function exactTokens(size: Size, units: TokenScale): number | undefined {
  return units.tokenizer === 'claude' ? size.exact?.[units.generation] : undefined;
}

export function definitionTokens(size: Size, units: TokenScale): number {
  if (units.tokenizer === 'o200k') return size.tokens;
  if (units.tokenizer === 'chars') return Math.round(size.chars / CHARS_PER_TOKEN);
  const { perSpacedToken, perByte, perDefinition } = CALIBRATIONS[units.generation];
  return (
    exactTokens(size, units) ?? Math.round(size.spacedTokens * perSpacedToken + size.bytes * perByte + perDefinition)
  );
}

/** Not rounded, so that many short texts add up without bias. A text recorded only in o200k tokens has no `chars`. */
export function proseTokens(size: { readonly tokens: number; readonly chars?: number }, units: TokenScale): number {
  if (units.tokenizer === 'claude') return size.tokens * CALIBRATIONS[units.generation].perProseToken;
  return units.tokenizer === 'chars' && size.chars !== undefined ? size.chars / CHARS_PER_TOKEN : size.tokens;
}

/** How long a text of so many tokens is. */
export function proseChars(tokens: number, units: TokenScale): number {
  return (tokens * CHARS_PER_O200K_TOKEN) / proseTokens({ tokens: 1, chars: CHARS_PER_O200K_TOKEN }, units);
}

/** How far off an estimated count may be, as a fraction of it. */
export function errorBand(units: TokenScale): number {
  return units.tokenizer === 'claude' ? CALIBRATIONS[units.generation].band : 0;
}
