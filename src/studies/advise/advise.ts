import { mean } from 'd3-array';
import { at } from '../../base/collections.js';
import { formatCount, formatUsd, listSome, plural } from '../../base/format.js';
import { mix } from '../../base/random.js';
import { type Catalog, type Setup, toolKey } from '../../catalog/catalog.js';
import { covers, resolveReference } from '../../catalog/references.js';
import { pairedSaving, type Saving } from '../../engine/statistics.js';
import { isFeasible, type Outcome, runTrials } from '../../engine/trials.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import type { Plan } from '../../policies/plan.js';
import { parsePolicy, planFor } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { pinsOf } from '../../policies/scenario.js';
import { type Options, resolveSettings } from '../../settings/settings.js';
import type { History } from '../../vendors/history.js';
import { serverTools } from '../../vendors/toolset.js';
import { type Habits, habitsIn } from '../replay/habits.js';
import { assumptionsOf, describeMargin } from '../shared/assumptions.js';
import { contextOf, type ResultContext } from '../shared/context.js';
import { currentSetup } from '../shared/current-setup.js';
import { type PolicyResult, policyResult } from '../shared/policy-result.js';
import { prepareTestbed, type Testbed } from '../shared/testbed.js';
import { pinSettingFor, settingFor } from '../shared/verdict.js';
import { cheapestPins } from './pin-search.js';

const FRESH_SEED_STREAM = 0xf4e5;

export interface AdviseOptions extends Options {
  /** The policy in use now. Without it, a captured catalog's, or else the client's default. */
  readonly current?: string;
  /** Past sessions, from which the usage is taken. */
  readonly history?: History;
  /** What one more round trip is worth to the user, on top of its tokens. */
  readonly roundTripUsd?: number;
  readonly maxOpeningTokens?: number;
}

export interface Advice extends ResultContext, Pick<Habits, 'absentServers' | 'singleProjectServers'> {
  /** What to do: change to the best setup found, or keep the current one, which is the same, ties with it or beats it. */
  readonly decision: 'change' | 'same' | 'tie' | 'beaten' | null;
  /** With `alwaysLoad`, the best setup found. Null where nothing fits the window and the cap. */
  readonly policy: string | null;
  readonly alwaysLoad: readonly string[];
  /** The lines to paste to get it. */
  readonly settings: readonly string[];
  readonly current: Setup & {
    readonly alwaysLoad: readonly string[];
    readonly result: PolicyResult;
    readonly fits: boolean;
  };
  /** The figures below come from sessions that the search did not see. */
  readonly advised: PolicyResult | null;
  /** Over the current setup, with round trips at their price. */
  readonly saving: Saving | null;
  /** The same in the bill alone. */
  readonly billSaving: Saving | null;
  readonly roundTripUsd: number;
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
  const {
    current: currentName,
    history,
    roundTripUsd = 0,
    maxOpeningTokens = Number.POSITIVE_INFINITY,
    ...rest
  } = options;
  const habits = history && habitsIn(history, catalog);
  const settings = resolveSettings(habits ? { ...rest, usage: habits.usage, toolsNeeded: undefined } : rest, catalog);
  const pinnedNow = [
    ...catalog.servers.flatMap(({ name, alwaysLoad }) => (alwaysLoad ? name : [])),
    ...settings.alwaysLoad.map((pin) => resolveReference(catalog, pin, '--always-load')),
  ];
  const unpinned = {
    ...catalog,
    servers: catalog.servers.map((server) => (server.alwaysLoad ? { ...server, alwaysLoad: undefined } : server)),
  };
  const tuning = prepareTestbed(unpinned, { ...settings, alwaysLoad: [] });
  const holdout = prepareTestbed(unpinned, { ...tuning.settings, seed: mix(settings.seed, FRESH_SEED_STREAM) >>> 0 });

  const planOf = ({ scenario }: Testbed, policy: Policy, pins: readonly string[]): Plan =>
    planFor({ ...scenario, pinned: pinsOf(scenario.toolset, pins) }, policy);
  const fits = (plan: Plan): boolean => !plan.infeasible && plan.openingTokens <= maxOpeningTokens;
  const costsOf = (outcome: Outcome, tripUsd = roundTripUsd): Float64Array | undefined =>
    isFeasible(outcome)
      ? outcome.samples.usd.map((usd, trial) => usd + tripUsd * at(outcome.samples.searches, trial))
      : undefined;
  const meanCosts = (plans: readonly Plan[]): number[] => {
    const outcomeOf = runTrials(plans.filter(fits), tuning);
    return plans.map(
      (plan) => (fits(plan) ? mean(costsOf(outcomeOf(plan)) ?? []) : undefined) ?? Number.POSITIVE_INFINITY,
    );
  };

  const used = tuning.needs?.servers ?? catalog.servers.map(({ name }) => name);
  const lazyPins = cheapestPins(used, (sets) => meanCosts(sets.map((pins) => planOf(tuning, LAZY, pins))));
  const lazyPlan = planOf(tuning, LAZY, lazyPins);
  const [lazyCost, eagerCost] = meanCosts([lazyPlan, planOf(tuning, EAGER, [])]) as [number, number];
  const [policy, pins] = eagerCost < lazyCost || !lazyPlan.deferred ? [EAGER, [] as string[]] : [LAZY, lazyPins];
  const isPossible = Number.isFinite(Math.min(lazyCost, eagerCost));

  const setup = currentSetup(tuning.scenario, currentName) ?? {
    policy: habits ? (habits.wasDeferring ? LAZY : EAGER).name : tuning.scenario.toolset.client.defaultPolicy,
    reason: habits ? 'as the latest of these sessions shows' : "assumed: the client's default",
  };
  const currentPolicy = parsePolicy(setup.policy);
  const [advised, now, eager] = [
    planOf(holdout, policy, pins),
    planOf(holdout, currentPolicy, pinnedNow),
    planOf(holdout, EAGER, []),
  ];
  const withouts = pins.map((server) => ({
    server,
    plan: planOf(
      holdout,
      LAZY,
      pins.filter((other) => other !== server),
    ),
  }));
  const outcomeOf = runTrials([advised, now, eager, ...withouts.map(({ plan }) => plan)], holdout);
  const savingOver = (plan: Plan, tripUsd?: number): Saving | null => {
    const [reference, candidate] = [plan, advised].map((side) => costsOf(outcomeOf(side), tripUsd));
    return isPossible && reference && candidate ? pairedSaving(reference, candidate) : null;
  };

  const resultOf = (own: Policy, plan: Plan): PolicyResult =>
    policyResult(holdout, own, plan, outcomeOf(plan), outcomeOf(eager));
  const current = { ...setup, alwaysLoad: pinnedNow, result: resultOf(currentPolicy, now), fits: fits(now) };
  const saving = savingOver(now);
  const isSame = policy.name === setup.policy && advised.upFront.every((value, id) => value === now.upFront[id]);
  const unpins = policy === EAGER ? [] : pinnedNow.filter((pin) => !pins.includes(pin));
  const context = contextOf(tuning.scenario);
  return {
    ...context,
    warnings: [
      ...context.warnings,
      ...(habits?.unknownServers.length
        ? [`These sessions used ${listSome(habits.unknownServers)}, which the catalog lacks.`]
        : []),
    ],
    decision: !isPossible ? null : isSame ? 'same' : decide(current.fits ? saving : null),
    policy: isPossible ? policy.name : null,
    alwaysLoad: pins,
    settings: isPossible
      ? [
          settingFor(policy, advised) ?? [],
          pins.map((pin) => pinSettingFor(pin, advised)),
          unpins.map((pin) => `no pin on ${pin}`),
        ].flat()
      : [],
    current,
    advised: isPossible ? resultOf(policy, advised) : null,
    saving,
    billSaving: savingOver(now, 0),
    roundTripUsd,
    pins: withouts.map(({ server, plan }) => ({ server, gain: savingOver(plan) })),
    ...unusedOf(tuning, used),
    absentServers: habits?.absentServers ?? [],
    singleProjectServers: habits?.singleProjectServers ?? [],
    sessionsPerMonth: settings.sessionsPerMonth,
    assumptions: [
      ...(settings.usage ? [] : ['every server is used equally often (assumed; give --usage or --transcripts)']),
      ...assumptionsOf(tuning),
      ...describeMargin([current.result]),
      ...(roundTripUsd > 0 ? [`${formatUsd(roundTripUsd)} a round trip`] : []),
      ...(Number.isFinite(maxOpeningTokens)
        ? [`an opening context of at most ${formatCount(maxOpeningTokens)} tokens`]
        : []),
      `${plural(settings.sessionsPerMonth, 'session')} a month`,
    ],
  };
}

/** @param saving Null where the current setup does not fit. */
function decide(saving: Saving | null): Advice['decision'] {
  if (!saving) return 'change';
  return saving.isTie ? 'tie' : saving.amount.mean > 0 ? 'change' : 'beaten';
}

function unusedOf(
  { settings, scenario }: Testbed,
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
