import { InputError } from './error.js';
import { formatCount } from './format.js';

/** Past these, input is refused at once. docs/formats.md states them for users. */
export const LIMITS = {
  fileBytes: 64 * 2 ** 20,
  yamlBytes: 4 * 2 ** 20,
  listingBytes: 16 * 2 ** 20,
  nesting: 200,
  tools: 50_000,
  turns: 10_000,
  trials: 1_000_000,
  axisValues: 10_000,
  cells: 100_000,
  sessions: 50_000_000,
  sessionRequests: 1_000_000,
  ledgerRequests: 200_000,
  requests: 2_000_000_000,
} as const;

export function checkLimit(place: string, amount: number, limit: number, unit: string, remedy: string): void {
  if (amount <= limit) return;
  const [given, most] = [amount, limit].map(formatCount);
  throw new InputError(place, `${given} ${unit} is over the limit of ${most}`, remedy);
}

export function tooDeep(place: string): InputError {
  return new InputError(place, `nested more than ${LIMITS.nesting} levels deep`, 'Flatten it.');
}

export function checkNesting(value: unknown, place: string, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= LIMITS.nesting) throw tooDeep(place);
  for (const key in value) checkNesting((value as Record<string, unknown>)[key], place, depth + 1);
}
