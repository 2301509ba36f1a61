import { InputError, quote } from '../base/error.js';
import { listAll } from '../base/format.js';
import type { Client } from '../clients/records.js';
import { AUTO, auto } from './auto.js';
import { EAGER } from './eager.js';
import { GATEWAY } from './gateway.js';
import { LAZY } from './lazy.js';
import { OVER_30 } from './over-count.js';
import { OVERFLOW } from './overflow.js';
import type { Plan } from './plan.js';
import type { Policy, PolicyFamily } from './policy.js';
import type { Scenario } from './scenario.js';

export const DEFAULT_THRESHOLD = 10;
export const DEFAULT_POLICIES: readonly string[] = ['eager', 'auto:5', 'auto:10', 'lazy'];

/** Lets one study compare several clients, each as it comes. */
const AS_SHIPPED: Policy = {
  name: 'default',
  kind: 'default',
  description: 'is whatever the client does with nothing set',
  worksAnywhere: true,
  plan: (scenario) => planFor(scenario, parsePolicy(scenario.toolset.client.defaultPolicy)),
};

/** Every bundled policy. Of several that cost the same, the earliest is advised. */
const POLICIES: readonly (Policy | PolicyFamily)[] = [
  LAZY,
  EAGER,
  { kind: AUTO, at: auto },
  OVER_30,
  OVERFLOW,
  GATEWAY,
  AS_SHIPPED,
];
const ALIASES: Readonly<Record<string, string>> = { true: LAZY.kind, 'always-lazy': LAZY.kind, false: EAGER.kind };

const bundledAs = (spelling: string): Policy | PolicyFamily | undefined =>
  POLICIES.find(({ kind }) => kind === spelling || kind === ALIASES[spelling]);

export function isBundledPolicy({ kind }: Policy): boolean {
  return bundledAs(kind) !== undefined;
}

/** A policy's name, or a policy of the caller's own. */
export type PolicyChoice = string | Policy;

/** @param threshold The N of a plain `auto`. */
export function parsePolicy(given: PolicyChoice, place = '--policy', threshold = DEFAULT_THRESHOLD): Policy {
  if (typeof given !== 'string') return given;
  const [, kind = '', number] = /^([a-z][a-z\d-]*)(?::\s*(-?\d+(?:\.\d+)?)%?)?$/.exec(given.trim().toLowerCase()) ?? [];
  const known = bundledAs(kind);
  if (known && 'plan' in known && number === undefined) return known;
  if (!known || 'plan' in known)
    throw new InputError(
      place,
      `unknown policy ${quote(given)}`,
      `Use one of ${listAll(POLICIES.map((own) => ('at' in own ? `${own.kind}:N` : own.kind)))}.`,
    );
  const percent = number === undefined ? threshold : Number(number) + 0;
  if (percent < 0 || percent > 100)
    throw new InputError(
      place,
      `${quote(given)} is out of range`,
      `N is a percentage of the window: use ${kind}:0 to ${kind}:100.`,
    );
  return known.at(percent);
}

export function parsePolicies(given: readonly PolicyChoice[], threshold = DEFAULT_THRESHOLD): Policy[] {
  if (given.length === 0)
    throw new InputError('--policies', 'names no policy', `Give some, such as ${DEFAULT_POLICIES.join(',')}.`);
  const policies = given.map((choice) => parsePolicy(choice, '--policies', threshold));
  return [...new Map(policies.map((policy) => [policy.name, policy])).values()];
}

/** Whether a policy is written without its N, and so follows the threshold. */
export function takesThreshold(choice: PolicyChoice): boolean {
  return typeof choice === 'string' && 'at' in (bundledAs(choice.trim().toLowerCase()) ?? {});
}

/** Eager, and those of the usual policies that a client ships. One that cannot defer by itself gets a gateway. */
export function defaultPolicies(client?: Client): readonly string[] {
  if (!client) return DEFAULT_POLICIES;
  const shipped = [...DEFAULT_POLICIES, OVER_30.name].filter(
    (name) => name !== EAGER.name && parsePolicy(name).kind in client.policySettings,
  );
  return [EAGER.name, ...(shipped.length > 0 ? shipped : [GATEWAY.name])];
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
  const index = POLICIES.findIndex((policy) => policy.kind === kind);
  return index < 0 ? POLICIES.length : index;
}

export function planFor(scenario: Scenario, policy: Policy): Plan {
  return (scenario.toolset.model.supportsToolSearch || policy.worksAnywhere ? policy : EAGER).plan(scenario);
}
