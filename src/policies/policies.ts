import { InputError, quote } from '../base/error.js';
import type { Client } from '../vendors/records.js';
import { AUTO, auto } from './auto.js';
import { EAGER } from './eager.js';
import { GATEWAY } from './gateway.js';
import { LAZY } from './lazy.js';
import { OVERFLOW, overflow } from './overflow.js';
import type { Plan } from './plan.js';
import type { Policy } from './policy.js';
import type { Scenario } from './scenario.js';

export const DEFAULT_THRESHOLD = 10;
export const DEFAULT_POLICIES: readonly string[] = ['eager', 'auto:5', 'auto:10', 'lazy'];

/** Each spelling, and the policy that it means or the function that makes it from a threshold. */
const SPELLINGS = new Map<string, Policy | ((thresholdPercent: number) => Policy)>([
  [LAZY.name, LAZY],
  ['true', LAZY],
  ['always-lazy', LAZY],
  [EAGER.name, EAGER],
  ['false', EAGER],
  [AUTO, auto],
  [OVERFLOW, overflow],
  [GATEWAY.name, GATEWAY],
]);

/** A policy's name, or a policy of the caller's own. */
export type PolicyChoice = string | Policy;

/** @param threshold The N of a plain `auto`. */
export function parsePolicy(given: PolicyChoice, place = '--policy', threshold = DEFAULT_THRESHOLD): Policy {
  if (typeof given !== 'string') return given;
  const [, kind = '', number] = /^([a-z-]+)(?::\s*(-?\d+(?:\.\d+)?)%?)?$/.exec(given.trim().toLowerCase()) ?? [];
  const known = SPELLINGS.get(kind);
  if (typeof known === 'object' && number === undefined) return known;
  if (typeof known !== 'function')
    throw new InputError(
      place,
      `unknown policy ${quote(given)}`,
      'Use eager, lazy, auto, auto:N, overflow:N or gateway.',
    );
  const percent = number === undefined ? threshold : Number(number) + 0;
  if (percent < 0 || percent > 100)
    throw new InputError(
      place,
      `${quote(given)} is out of range`,
      `N is a percentage of the window: use ${kind}:0 to ${kind}:100.`,
    );
  return known(percent);
}

export function parsePolicies(given: readonly PolicyChoice[], threshold = DEFAULT_THRESHOLD): Policy[] {
  if (given.length === 0)
    throw new InputError('--policies', 'names no policy', `Give some, such as ${DEFAULT_POLICIES.join(',')}.`);
  const policies = given.map((choice) => parsePolicy(choice, '--policies', threshold));
  return [...new Map(policies.map((policy) => [policy.name, policy])).values()];
}

/** Whether a policy is written without its N, and so follows the threshold. */
export function takesThreshold(choice: PolicyChoice): boolean {
  return typeof choice === 'string' && typeof SPELLINGS.get(choice.trim().toLowerCase()) === 'function';
}

/** A client that has no `auto` is compared without it. */
export function defaultPolicies(client?: Client): readonly string[] {
  return !client || AUTO in client.policySettings ? DEFAULT_POLICIES : [EAGER.name, LAZY.name];
}

/** The policies that were given, or else the default ones. A threshold must change one of them. */
export function policyChoices<Choice extends PolicyChoice>(
  given: readonly Choice[] | undefined,
  hasThreshold: boolean,
  client?: Client,
): readonly (Choice | string)[] {
  const choices = given ?? (hasThreshold ? [EAGER.name, AUTO, LAZY.name] : defaultPolicies(client));
  if (hasThreshold && !choices.some(takesThreshold))
    throw new InputError('threshold', 'changes none of the policies', 'List a plain "auto" among the policies.');
  return choices;
}

/** Among policies that cost the same, the lowest is advised: one that cannot flip as servers come and go. */
export function plainnessOf({ kind }: Policy): number {
  const index = [...SPELLINGS.keys()].indexOf(kind);
  return index < 0 ? SPELLINGS.size : index;
}

export function planFor(scenario: Scenario, policy: Policy): Plan {
  return (scenario.toolset.model.supportsToolSearch || policy.worksAnywhere ? policy : EAGER).plan(scenario);
}
