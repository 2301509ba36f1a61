import { least, min, sort, sum } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { meanOf, pairedSaving } from '../../engine/statistics.js';
import { isFeasible, type Outcome } from '../../engine/trials.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { Plan } from '../../policies/plan.js';
import { isBundledPolicy, plainnessOf, planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { shipsSearch } from '../../policies/scenario.js';
import { isUsersOwn } from '../../search/searches.js';

// Picks the best of some rows. Every verdict and every piece of advice comes from here.

/** A row is not advised if more of its sessions than this miss a tool, while another row stays within it. */
export const MOST_MISSING_SHARE = 0.05;

export interface Contender {
  readonly policy: Policy;
  readonly plan: Plan;
  readonly outcome: Outcome<unknown>;
  /** The same sessions with vague queries, where its search takes words. */
  readonly ifVague?: Outcome;
}

export interface Ranked<Row extends Contender = Contender> {
  readonly best: Row;
  /** The cheapest row that can be advised, and those that tie with it. */
  readonly tied: readonly Row[];
}

/** Whether the user can really have a row: their client ships it or one that behaves alike, or it is their own work. */
export function canBeSet({ policy, plan }: Pick<Contender, 'policy' | 'plan'>): boolean {
  const { scenario } = plan;
  if (policy.worksAnywhere || !isBundledPolicy(policy)) return true;
  return (
    shippedTwinOf(policy, plan) !== undefined &&
    (!plan.deferred || shipsSearch(scenario) || isUsersOwn(scenario.search))
  );
}

/** The policy itself where the client ships it, or else a shipped one that comes to the same plan. */
export function shippedTwinOf(policy: Policy, { scenario, key }: Plan): Policy | undefined {
  const isShipped = ({ kind }: Policy): boolean => Object.hasOwn(scenario.toolset.client.policySettings, kind);
  return isShipped(policy)
    ? policy
    : [EAGER, LAZY].find((plain) => isShipped(plain) && planFor(scenario, plain).key === key);
}

export function missesTooOften(outcome: Outcome<unknown>): boolean {
  return isFeasible(outcome) && outcome.means.failed > MOST_MISSING_SHARE;
}

/** Each trial's bill, with a price on each search where the user gives one. Undefined where no session can run. */
export function costsOf(outcome: Outcome<unknown>, usdPerSearch = 0): Float64Array | undefined {
  if (!isFeasible(outcome)) return undefined;
  const { usd, searches } = outcome.samples;
  return usdPerSearch === 0 ? usd : usd.map((own, trial) => own + usdPerSearch * at(searches, trial));
}

/** The cheapest of the rows that seldom miss a tool, first, and its ties. If all miss often, those that miss least. */
function cheapestOf<Row>(rows: readonly Row[], outcomeOf: (row: Row) => Outcome<unknown>, usdPerSearch: number): Row[] {
  const priced = rows.flatMap((row) => {
    const outcome = outcomeOf(row);
    return isFeasible(outcome)
      ? { row, missing: outcome.means.failed, costs: costsOf(outcome, usdPerSearch) as Float64Array }
      : [];
  });
  const mostMissing = Math.max(MOST_MISSING_SHARE, min(priced, ({ missing }) => missing) ?? 0);
  const ordered = sort(
    priced.filter(({ missing }) => missing <= mostMissing),
    ({ costs }) => meanOf(costs),
  );
  return ordered.filter(({ costs }) => pairedSaving(costs, at(ordered, 0).costs).isTie).map(({ row }) => row);
}

/**
 * Ranks the rows that the user can have on the bill. What the user has now wins a tie, unless a small change in the tools would flip it. Two
 * searches also tie if vague queries would reverse their order, and that tie goes to the one that misses less.
 * Undefined where nothing can run.
 */
export function rank<Row extends Contender>(
  all: readonly Row[],
  current?: Row,
  usdPerSearch = 0,
): Ranked<Row> | undefined {
  const real = all.filter((row) => row === current || canBeSet(row));
  const rows = real.some(({ outcome }) => isFeasible(outcome)) ? real : all;
  const plainTies = cheapestOf(rows, ({ outcome }) => outcome, usdPerSearch);
  const [cheapest] = plainTies;
  if (!cheapest) return undefined;
  const searching = cheapest.ifVague ? rows.filter((row) => row.ifVague && !missesTooOften(row.outcome)) : [];
  const vagueTies = cheapestOf(searching, ({ ifVague }) => ifVague as Outcome, usdPerSearch);
  const tied = unique([...plainTies, ...(vagueTies.includes(cheapest) ? [] : vagueTies)]);

  const isSafe = ({ policy, plan }: Row): boolean => !policy.isNearCliff?.(plan.scenario);
  if (current && tied.includes(current) && isSafe(current)) return { best: current, tied };
  const missesOf =
    (name: 'failed' | 'misses') =>
    (row: Row): number =>
      sum([row.outcome, row.ifVague], (outcome) => (outcome && isFeasible(outcome) ? outcome.means[name] : 0));
  const [winner = cheapest] = sort(
    tied.filter((row) => searching.includes(row)),
    missesOf('failed'),
    missesOf('misses'),
  );
  const twins = tied.filter(({ outcome }) => outcome === winner.outcome);
  const choices = [twins.filter(isSafe), tied.filter(isSafe), twins].find(({ length }) => length > 0) ?? [];
  return { best: least(choices, ({ policy }) => plainnessOf(policy)) as Row, tied };
}
