import { group } from 'd3-array';
import { at, cached, remembered } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import { clientOf, setupFor } from '../../clients/clients.js';
import { meanOf, pairedSaving, type Saving } from '../../engine/statistics.js';
import { type Outcome, runTrials } from '../../engine/trials.js';
import type { Plan } from '../../policies/plan.js';
import { planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario } from '../../policies/scenario.js';
import type { Options, Settings } from '../../settings/settings.js';
import { settingsWithin } from '../../settings/within.js';
import { costsOf, missesTooOften } from '../shared/ranking.js';
import { prepareTestbed, type Testbed } from '../shared/testbed.js';

/** Everything about a setup that advice can change. */
export interface Arrangement {
  readonly policy: Policy;
  /** Each a `SERVER` or `SERVER/TOOL`. */
  readonly pins: readonly string[];
  readonly search: Settings['search'];
  readonly limit: number;
  readonly cache: string;
  readonly removedServers: readonly string[];
  /** By sent name. */
  readonly deniedTools: readonly string[];
}

export interface Limits {
  readonly roundTripUsd: number;
  readonly maxOpeningTokens: number;
}

const reduced = remembered((catalog: Catalog, product: string, removed: string, denied: string): Catalog => {
  const [servers, tools] = [removed, denied].map((list) => JSON.parse(list)) as [string[], string[]];
  if (servers.length + tools.length === 0) return catalog;
  const own = setupFor(catalog, { product }) ?? { ...catalog.setup, client: product, policy: '', reason: '' };
  return {
    ...catalog,
    servers: catalog.servers.filter(({ name }) => !servers.includes(name)),
    missing: catalog.missing.filter(({ name }) => !servers.includes(name)),
    setup: { ...own, denied: [...(own.denied ?? []), ...tools] },
  };
});

/** Plays any arrangement of one catalog on one seed's sessions. */
export class Trier {
  private readonly testbeds = new Map<string, Testbed>();
  private readonly outcomes = new Map<string, Outcome>();

  /** @param catalog Without the pins that the user can change. */
  constructor(
    private readonly catalog: Catalog,
    private readonly settings: Settings,
    readonly limits: Limits,
  ) {}

  testbedOf({ cache, removedServers, deniedTools }: Arrangement): Testbed {
    const lists = [removedServers, deniedTools].map((list) => JSON.stringify(list)) as [string, string];
    return cached(this.testbeds, cache + lists, () => {
      const catalog = reduced(this.catalog, clientOf(this.settings.client).product, ...lists);
      return prepareTestbed(
        catalog,
        settingsWithin({ ...this.settings, cache, alwaysLoad: [] }, catalog, this.catalog),
      );
    });
  }

  planOf(arrangement: Arrangement): Plan {
    const { toolset, settings } = this.testbedOf(arrangement).scenario;
    const { search, limit } = arrangement;
    const pins = arrangement.pins.filter(
      (pin) => !arrangement.removedServers.some((name) => pin === name || pin.startsWith(`${name}/`)),
    );
    return planFor(
      buildScenario(toolset.catalog, { ...settings, search, limit, alwaysLoad: pins }),
      arrangement.policy,
    );
  }

  fits(arrangement: Arrangement): boolean {
    const { infeasible, openingTokens } = this.planOf(arrangement);
    return !infeasible && openingTokens <= this.limits.maxOpeningTokens;
  }

  /** Arrangements that differ only in policy and pins share their sessions, so they are best run together. */
  outcomesOf(arrangements: readonly Arrangement[]): Outcome[] {
    const keyOf = (arrangement: Arrangement): string =>
      JSON.stringify({ ...arrangement, pins: arrangement.pins.toSorted() });
    const fresh = arrangements.filter((arrangement) => !this.outcomes.has(keyOf(arrangement)));
    for (const [testbed, own] of group(fresh, (arrangement) => this.testbedOf(arrangement))) {
      const plans = own.map((arrangement) => this.planOf(arrangement));
      const outcomeOf = runTrials(plans, testbed);
      for (const [index, plan] of plans.entries()) this.outcomes.set(keyOf(at(own, index)), outcomeOf(plan));
    }
    return arrangements.map((arrangement) => this.outcomes.get(keyOf(arrangement)) as Outcome);
  }

  /** The mean bill, with round trips at their price. Infinite where it does not fit, or too many sessions miss a tool. */
  meanCostsOf(arrangements: readonly Arrangement[]): number[] {
    const fitting = arrangements.filter((arrangement) => this.fits(arrangement));
    const outcomes = this.outcomesOf(fitting);
    return arrangements.map((arrangement) => {
      const outcome = outcomes[fitting.indexOf(arrangement)];
      const costs = outcome && !missesTooOften(outcome) ? costsOf(outcome, this.limits.roundTripUsd) : undefined;
      return costs ? meanOf(costs) : Number.POSITIVE_INFINITY;
    });
  }

  /** The same catalog and limits under other settings. */
  with(change: Options): Trier {
    return new Trier(this.catalog, { ...this.settings, ...change }, this.limits);
  }

  /** Whether a change saves more than chance could, or mends a setup that cannot be advised. */
  gains(from: Arrangement, to: Arrangement, fewestPercent = 0): boolean {
    const [before, after] = this.meanCostsOf([from, to]);
    if (!Number.isFinite(before) || !Number.isFinite(after)) return Number.isFinite(after);
    const { percent } = this.saving(from, to) as Saving;
    return (percent.low ?? percent.mean) > fewestPercent;
  }

  saving(from: Arrangement, to: Arrangement, roundTripUsd = this.limits.roundTripUsd): Saving | null {
    const [before, after] = this.outcomesOf([from, to]).map((outcome) => costsOf(outcome, roundTripUsd));
    return before && after ? pairedSaving(before, after) : null;
  }
}
