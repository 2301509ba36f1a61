import { unique } from '../base/collections.js';
import { InputError, quote } from '../base/error.js';

export interface Policy {
  readonly kind: 'eager' | 'lazy' | 'auto' | 'overflow';
  /** The threshold of `auto` and `overflow`, as a percentage of the window. */
  readonly percent: number;
  /** Its one spelling in every output. */
  readonly name: string;
}

export const DEFAULT_THRESHOLD = 10;
export const EAGER: Policy = { kind: 'eager', percent: 100, name: 'eager' };
export const LAZY: Policy = { kind: 'lazy', percent: 0, name: 'lazy' };
export const DEFAULT_POLICIES: readonly string[] = ['eager', 'auto:5', 'auto:10', 'lazy'];

const SPELLINGS = new Map([
  ['eager', EAGER],
  ['false', EAGER],
  ['lazy', LAZY],
  ['true', LAZY],
  ['always-lazy', LAZY],
]);

/** @param threshold The N of a plain `auto`. */
export function parsePolicy(text: string, place = '--policy', threshold = DEFAULT_THRESHOLD): Policy {
  const spelling = text.trim().toLowerCase();
  const fixed = SPELLINGS.get(spelling);
  if (fixed) return fixed;
  const [, kind, number] = /^(auto|overflow)(?::\s*(-?\d+(?:\.\d+)?)%?)?$/.exec(spelling) ?? [];
  if (kind !== 'auto' && kind !== 'overflow')
    throw new InputError(place, `unknown policy ${quote(text)}`, 'Use eager, lazy, auto, auto:N or overflow:N.');
  const percent = number === undefined ? threshold : Number(number) + 0;
  if (percent < 0 || percent > 100)
    throw new InputError(
      place,
      `${quote(text)} is out of range`,
      `N is a percentage of the window: use ${kind}:0 to ${kind}:100.`,
    );
  return { kind, percent, name: `${kind}:${percent}` };
}

export function parsePolicies(names: readonly string[], threshold = DEFAULT_THRESHOLD): Policy[] {
  if (names.length === 0)
    throw new InputError('--policies', 'names no policy', `Give some, such as ${DEFAULT_POLICIES.join(',')}.`);
  return unique(names.map((name) => parsePolicy(name, '--policies', threshold).name)).map((name) => parsePolicy(name));
}

/** Whether a policy is written without its N, and so follows the threshold. */
export function takesThreshold(name: string): boolean {
  return /^(auto|overflow)$/i.test(name.trim());
}

/** The policies that were given, or else the default ones. A threshold must change one of them. */
export function policyNames(given: readonly string[] | undefined, hasThreshold: boolean): readonly string[] {
  const names = given ?? (hasThreshold ? ['eager', 'auto', 'lazy'] : DEFAULT_POLICIES);
  if (hasThreshold && !names.some(takesThreshold))
    throw new InputError('threshold', 'changes none of the policies', 'List a plain "auto" among the policies.');
  return names;
}

/** The value of ENABLE_TOOL_SEARCH that gives a policy. No client has `overflow`. */
export function environmentValueOf({ kind, name }: Policy): string | undefined {
  return { eager: 'false', lazy: 'true', auto: name, overflow: undefined }[kind];
}
