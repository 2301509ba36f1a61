import { mean } from 'd3-array';
import { at } from '../base/collections.js';
import { formatCount, formatUsd, plural } from '../base/format.js';
import { mix } from '../base/random.js';
import { type Catalog, type Setup, toolKey } from '../catalog/catalog.js';
import { covers, resolveReference } from '../catalog/references.js';
import { serverTools } from '../providers/toolset.js';
import { type Plan, planFor } from '../simulation/plan.js';
import { EAGER, LAZY, type Policy, parsePolicy } from '../simulation/policy.js';
import { pinsOf } from '../simulation/scenario.js';
import { isFeasible, type Outcome, runTrials } from '../simulation/trials.js';
import { currentSetup } from './compare.js';
import { assumptionsOf, contextOf, type ResultContext } from './context.js';
import { cheapestPins } from './pin-search.js';
import { type PolicyResult, policyResult } from './policy-result.js';
import { type Options, resolveSettings } from './settings.js';
import { pairedSaving, type Saving } from './statistics.js';
import { prepareStudy, type Study } from './study.js';
import { settingFor } from './verdict.js';

const FRESH_SEED_STREAM = 0xf4e5;

export interface AdviseOptions extends Options {
  /** The policy in use now. Without it, a captured catalog's, or else the client's default. */
  readonly current?: string;
  /** What one more round trip is worth to the user, on top of its tokens. */
  readonly roundTripUsd?: number;
  readonly maxOpeningTokens?: number;
}

export interface Advice extends ResultContext {
  /** Null where nothing fits the window and the cap. */
  readonly policy: string | null;
  readonly alwaysLoad: readonly string[];
  readonly setting: string | null;
  readonly current: Setup & {
    readonly alwaysLoad: readonly string[];
    readonly result: PolicyResult;
    readonly fits: boolean;
  };
  /** The figures below come from sessions that the search did not see. */
  readonly advised: PolicyResult | null;
  /** Over the current setup, with round trips at their price. */
  readonly saving: Saving | null;
  /** What each pin gains over the same setup without it. */
  readonly pins: readonly { readonly server: string; readonly gain: Saving | null }[];
  readonly unusedServers: readonly string[];
  /** Known only where usage is given tool by tool. */
  readonly unusedTools: readonly string[];
  readonly sessionsPerMonth: number;
  readonly assumptions: readonly string[];
}

/** The best policy and pins. `auto` is never a candidate: it is either lazy, or eager with a list of names to pay for. */
export function advise(catalog: Catalog, options: AdviseOptions = {}): Advice {
  const { current: currentName, roundTripUsd = 0, maxOpeningTokens = Number.POSITIVE_INFINITY, ...rest } = options;
  const settings = resolveSettings(rest);
  const pinnedNow = [
    ...catalog.servers.flatMap(({ name, alwaysLoad }) => (alwaysLoad ? name : [])),
    ...settings.alwaysLoad.map((pin) => resolveReference(catalog, pin, '--always-load')),
  ];
  const unpinned = {
    ...catalog,
    servers: catalog.servers.map((server) => (server.alwaysLoad ? { ...server, alwaysLoad: undefined } : server)),
  };
  const search = prepareStudy(unpinned, { ...settings, alwaysLoad: [] });
  const check = prepareStudy(unpinned, { ...search.settings, seed: mix(settings.seed, FRESH_SEED_STREAM) >>> 0 });

  const planOf = ({ scenario }: Study, policy: Policy, pins: readonly string[]): Plan =>
    planFor({ ...scenario, pinned: pinsOf(scenario.toolset, pins) }, policy);
  const fits = (plan: Plan): boolean => !plan.infeasible && plan.openingTokens <= maxOpeningTokens;
  const costsOf = (outcome: Outcome): Float64Array | undefined =>
    isFeasible(outcome)
      ? outcome.samples.usd.map((usd, trial) => usd + roundTripUsd * at(outcome.samples.searches, trial))
      : undefined;
  const meanCosts = (plans: readonly Plan[]): number[] => {
    const outcomeOf = runTrials(plans.filter(fits), search);
    return plans.map(
      (plan) => (fits(plan) ? mean(costsOf(outcomeOf(plan)) ?? []) : undefined) ?? Number.POSITIVE_INFINITY,
    );
  };

  const used = search.needs?.servers ?? catalog.servers.map(({ name }) => name);
  const lazyPins = cheapestPins(used, (sets) => meanCosts(sets.map((pins) => planOf(search, LAZY, pins))));
  const lazyPlan = planOf(search, LAZY, lazyPins);
  const [lazyCost, eagerCost] = meanCosts([lazyPlan, planOf(search, EAGER, [])]) as [number, number];
  const [policy, pins] = eagerCost < lazyCost || !lazyPlan.deferred ? [EAGER, []] : [LAZY, lazyPins];
  const isPossible = Number.isFinite(Math.min(lazyCost, eagerCost));

  const setup = currentSetup(search.scenario, currentName) ?? {
    policy: search.scenario.toolset.client.auto ? LAZY.name : EAGER.name,
    reason: "assumed: the client's default",
  };
  const currentPolicy = parsePolicy(setup.policy);
  const [advised, now, eager] = [
    planOf(check, policy, pins),
    planOf(check, currentPolicy, pinnedNow),
    planOf(check, EAGER, []),
  ];
  const withouts = pins.map((server) => ({
    server,
    plan: planOf(
      check,
      LAZY,
      pins.filter((other) => other !== server),
    ),
  }));
  const outcomeOf = runTrials([advised, now, eager, ...withouts.map(({ plan }) => plan)], check);
  const savingOver = (plan: Plan): Saving | null => {
    const [reference, candidate] = [costsOf(outcomeOf(plan)), costsOf(outcomeOf(advised))];
    return isPossible && reference && candidate ? pairedSaving(reference, candidate) : null;
  };

  return {
    ...contextOf(search.scenario),
    policy: isPossible ? policy.name : null,
    alwaysLoad: pins,
    setting: isPossible ? settingFor(policy, advised) : null,
    current: {
      ...setup,
      alwaysLoad: pinnedNow,
      result: policyResult(check, currentPolicy, now, outcomeOf(now), outcomeOf(eager)),
      fits: fits(now),
    },
    advised: isPossible ? policyResult(check, policy, advised, outcomeOf(advised), outcomeOf(eager)) : null,
    saving: savingOver(now),
    pins: withouts.map(({ server, plan }) => ({ server, gain: savingOver(plan) })),
    ...unusedOf(search, used),
    sessionsPerMonth: settings.sessionsPerMonth,
    assumptions: [
      ...(settings.usage ? [] : ['every server is used equally often (assumed; give --usage or --transcripts)']),
      ...assumptionsOf(search),
      ...(roundTripUsd > 0 ? [`${formatUsd(roundTripUsd)} a round trip`] : []),
      ...(Number.isFinite(maxOpeningTokens)
        ? [`an opening context of at most ${formatCount(maxOpeningTokens)} tokens`]
        : []),
      `${plural(settings.sessionsPerMonth, 'session')} a month`,
    ],
  };
}

function unusedOf(
  { settings, scenario }: Study,
  used: readonly string[],
): Pick<Advice, 'unusedServers' | 'unusedTools'> {
  const { catalog } = scenario.toolset;
  if (!settings.usage) return { unusedServers: [], unusedTools: [] };
  const references = new Set(
    Object.entries(settings.usage).flatMap(([reference, rate]) =>
      rate > 0 ? resolveReference(catalog, reference, '--usage') : [],
    ),
  );
  return {
    unusedServers: catalog.servers.map(({ name }) => name).filter((name) => !used.includes(name)),
    unusedTools: serverTools(scenario.toolset)
      .filter((tool) => used.includes(tool.server) && !covers(references, tool))
      .map(toolKey),
  };
}
