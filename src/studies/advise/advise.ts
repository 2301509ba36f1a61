import { range } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { formatCount, formatUsd, listSome } from '../../base/format.js';
import { atEachSize } from '../../catalog/assumed-servers.js';
import { type Catalog, toolKey } from '../../catalog/catalog.js';
import { resolveReference } from '../../catalog/references.js';
import { mcpName } from '../../catalog/sent-name.js';
import { warningsOn } from '../../clients/history.js';
import type { Saving } from '../../engine/statistics.js';
import type { Outcome } from '../../engine/trials.js';
import { isFeasible } from '../../engine/trials.js';
import { EAGER } from '../../policies/eager.js';
import { GATEWAY } from '../../policies/gateway.js';
import { LAZY } from '../../policies/lazy.js';
import { parsePolicy } from '../../policies/policies.js';
import { buildScenario } from '../../policies/scenario.js';
import { takesExactNames } from '../../search/search.js';
import type { Habits } from '../replay/habits.js';
import { type Assumed, assumedIn, describeMargin } from '../shared/assumptions.js';
import { type Bounds, boundsOf, contextOf, type ResultContext, withKnownPrices } from '../shared/context.js';
import { type Flip, guessesFor } from '../shared/guesses.js';
import { type PolicyResult, policyResult } from '../shared/policy-result.js';
import { type CurrentPolicy, resolveQuestion, type StudyOptions } from '../shared/question.js';
import { editorFor } from '../shared/verdict.js';
import { type Arrangement, Trier } from './arrangement.js';
import { type Change, priceSteps, routeBetween } from './changes.js';
import { hottestTools, MOST_TOOLS_ON_CURVE, withBestCache, withBestLoading } from './search.js';
import { unusedIn } from './unused.js';

/**
 * The changes are chosen on the sessions of this seed, and priced on those of the user's. So luck cannot inflate the
 * saving, and the advice does not move with `--seed`.
 */
const TUNING_SEED = 0xf4e5_7a11;
/** The matches per search that are tried where the user can choose them. */
const LIMITS_TRIED = [3, 5, 10];

export interface AdviseOptions extends StudyOptions {
  /** What one more round trip is worth to the user, on top of its tokens. */
  readonly roundTripUsd?: number;
  readonly maxOpeningTokens?: number;
}

export interface Advice extends ResultContext, Assumed, Pick<Habits, 'absentServers' | 'singleProjectServers'> {
  /** What to do: change to the best setup found, or keep the current one, which is the same, ties with it or beats it. Unknown for a client that is not modelled. */
  readonly decision: 'unknown' | 'change' | 'same' | 'tie' | 'beaten' | null;
  /** With `alwaysLoad`, the best setup found. Null where nothing fits the window and the cap. */
  readonly policy: string | null;
  readonly alwaysLoad: readonly string[];
  /** The search and the limit that go with that policy. Null where it defers nothing. */
  readonly deferral: { readonly search: string; readonly limit: number } | null;
  /** Each other plausible assumption under which the current setup would beat the advised one. */
  readonly flips: readonly Flip[];
  /** The way to it, the most gainful change first. */
  readonly changes: readonly Change[];
  /** Every change's lines. */
  readonly settings: readonly string[];
  readonly current: CurrentPolicy & {
    readonly alwaysLoad: readonly string[];
    readonly result: PolicyResult;
    readonly fits: boolean;
    readonly isNearCliff: boolean;
  };
  /** With every change made. All figures come from the sessions that `compare` uses, which the search did not see. */
  readonly advised: PolicyResult | null;
  /** Over the current setup, with round trips at their price. */
  readonly saving: Saving | null;
  /** The same in the bill alone. */
  readonly billSaving: Saving | null;
  /** A month's saving if the unknown servers are as small, or as large, as bundled ones are. */
  readonly savingRange: Bounds | null;
  /** Where the client cannot defer: what a gateway would save on top of the changes, if it clearly does. */
  readonly gateway: Saving | null;
  readonly roundTripUsd: number;
  /** What each pin gains over the same setup without it. */
  readonly pins: readonly { readonly server: string; readonly gain: Saving | null }[];
  /** Lazy with none, one, two and so on of the most used tools pinned, where the client can pin one tool. */
  readonly pinCurve: readonly {
    readonly pinned: number;
    readonly tool: string | null;
    readonly result: PolicyResult;
  }[];
  readonly unusedServers: readonly string[];
  /** Known only where usage is given tool by tool. */
  readonly unusedTools: readonly string[];
  /** How many past sessions the workload comes from. */
  readonly historySessions: number | null;
  readonly isUsageAssumed: boolean;
  readonly sessionsPerMonth: number;
}

/** A catalog without the pins that its user can change, and those pins. */
function separatePins(catalog: Catalog, ownsToolPins: boolean): { unpinned: Catalog; pins: string[] } {
  const pins: string[] = [];
  const servers = catalog.servers.map((server) => {
    const isOwn = server.alwaysLoad && !server.isFromPlugin;
    const pinned = ownsToolPins ? server.tools.filter(({ alwaysLoad }) => alwaysLoad) : [];
    pins.push(...(isOwn ? [server.name] : []), ...pinned.map(({ name }) => toolKey({ server: server.name, name })));
    const tools = pinned.length > 0 ? server.tools.map((tool) => ({ ...tool, alwaysLoad: undefined })) : server.tools;
    return { ...server, alwaysLoad: isOwn ? undefined : server.alwaysLoad, tools };
  });
  return { unpinned: pins.length > 0 ? { ...catalog, servers } : catalog, pins };
}

/** The changes that would make a setup cheaper, each priced, and all simulated together. */
export function advise(catalog: Catalog, options: AdviseOptions = {}): Advice {
  const { roundTripUsd = 0, maxOpeningTokens = Number.POSITIVE_INFINITY, ...rest } = options;
  const { settings, current, habits } = resolveQuestion(catalog, rest);
  const scenario = buildScenario(catalog, settings);
  const editor = editorFor(scenario);
  const { unpinned, pins } = separatePins(catalog, editor?.pinTools !== undefined);
  const now: Arrangement = {
    policy: parsePolicy(current.policy),
    pins: unique([...pins, ...settings.alwaysLoad.map((pin) => resolveReference(catalog, pin, '--always-load'))]),
    search: typeof settings.search === 'object' ? settings.search : scenario.search.name,
    limit: settings.limit,
    cache: settings.cache,
    removedServers: [],
    deniedTools: [],
  };
  const trier = new Trier(unpinned, settings, { roundTripUsd, maxOpeningTokens });
  // A search from rankings has answers only for the queries of the user's seed.
  const tuner = scenario.search.hasFixedQueries ? trier : trier.with({ seed: TUNING_SEED });
  const testbed = trier.testbedOf(now);

  const unused = unusedIn(testbed, habits);
  const isSure = (name: string): boolean => editor !== undefined && (habits?.neverUsed.has(name) ?? true);
  const deniable = [
    ...unused.tools.filter(({ server, name }) => isSure(mcpName(server, name))).map(({ sentName }) => sentName),
    ...unused.builtins,
  ];
  const trimmed = {
    ...now,
    removedServers: unused.servers.filter(isSure),
    deniedTools: editor?.denyTools ? deniable : [],
  };
  const isUsageAssumed = !settings.usage && !settings.script;
  const isFree = (name: 'search' | 'limit'): boolean => editor?.choosesSearch === true && rest[name] === undefined;
  const freedom = {
    editor,
    addsPins: !isUsageAssumed,
    searches: isFree('search') ? scenario.toolset.client.searches : [now.search],
    limits: isFree('limit') && !takesExactNames(scenario.search) ? LIMITS_TRIED : [now.limit],
  };
  const chosen = withBestLoading(tuner, trimmed, freedom);
  const recached =
    editor?.cache && (rest.cache ?? rest.workload?.cache) === undefined ? withBestCache(tuner, chosen) : chosen;
  const wanted = recached === chosen ? chosen : withBestLoading(tuner, recached, freedom);
  const isPossible = tuner.fits(wanted) && tuner.outcomesOf([wanted]).every(isFeasible);
  const { steps, end: best } =
    isPossible && editor ? routeBetween(tuner, now, wanted, editor, current) : { steps: [], end: wanted };

  const resultOf = (arrangement: Arrangement): PolicyResult => {
    const [outcome, eager] = trier.outcomesOf([arrangement, { ...now, policy: EAGER }]) as [Outcome, Outcome];
    return policyResult(testbed, arrangement.policy, trier.planOf(arrangement), outcome, eager);
  };
  const bestPins = best.policy === EAGER ? [] : best.pins;
  const withouts = bestPins.map((pin) => ({ ...best, pins: bestPins.filter((other) => other !== pin) }));
  const hottest = (isUsageAssumed ? [] : hottestTools(testbed, editor)).slice(0, MOST_TOOLS_ON_CURVE);
  const curve = range(hottest.length && hottest.length + 1).map((count) => ({
    ...best,
    policy: LAZY,
    pins: hottest.slice(0, count),
  }));
  trier.outcomesOf([now, best, { ...now, policy: EAGER }, ...withouts, ...curve]);

  const changes = priceSteps(trier, now, steps);
  const bestPlan = trier.planOf(best);
  const flips = (steps.length > 0 ? guessesFor(scenario, [bestPlan]) : []).flatMap((guess): Flip[] =>
    tuner.with({ [guess.setting]: guess.value }).gains(best, now)
      ? [{ ...guess, best: now.policy.name, search: scenario.search.name }]
      : [],
  );
  const saving = isPossible ? trier.saving(now, best) : null;
  const status = {
    fits: Number.isFinite(tuner.meanCostsOf([now])[0]),
    isNearCliff: now.policy.isNearCliff?.(scenario) ?? false,
  };
  const { typical, ends } = atEachSize(
    (assumedSize) => (assumedSize === 'typical' ? trier : trier.with({ assumedSize })).saving(now, best, 0),
    () => isPossible && catalog.missing.length > 0,
  );
  const context = contextOf(scenario);
  const result = resultOf(now);
  const behindGateway = { ...best, policy: GATEWAY, pins: [] };
  const gainsByGateway = editor && scenario.toolset.client.searches.length === 0 && trier.gains(best, behindGateway, 1);
  return withKnownPrices<Advice>({
    ...context,
    gateway: gainsByGateway ? trier.saving(best, behindGateway) : null,
    warnings: [...context.warnings, ...(rest.history ? warningsOn(rest.history) : [])],
    notes: [
      ...(habits?.unknownServers.length
        ? [
            `These sessions used ${listSome(habits.unknownServers)}, which the catalog lacks. It may be one of yours under another name, so nothing is advised away.`,
          ]
        : []),
      ...context.notes,
    ],
    decision: !editor
      ? 'unknown'
      : isPossible
        ? decide(changes, status.fits ? tuner.saving(now, best) : null, status.isNearCliff)
        : null,
    policy: isPossible ? best.policy.name : null,
    alwaysLoad: bestPins,
    deferral: isPossible && bestPlan.deferred ? { search: bestPlan.scenario.search.name, limit: best.limit } : null,
    flips,
    changes,
    settings: changes.flatMap(({ lines }) => lines),
    current: { ...current, alwaysLoad: now.pins, result, ...status },
    advised: isPossible ? resultOf(best) : null,
    saving,
    billSaving: isPossible ? typical : null,
    savingRange:
      ends.length > 0
        ? boundsOf([typical, ...ends].map((own) => own && own.amount.mean * settings.sessionsPerMonth))
        : null,
    roundTripUsd,
    pins: withouts.map((without, index) => ({ server: at(bestPins, index), gain: trier.saving(without, best) })),
    pinCurve: curve.map((arrangement, pinned) => ({
      pinned,
      tool: hottest[pinned - 1] ?? null,
      result: resultOf(arrangement),
    })),
    unusedServers: unused.servers,
    unusedTools: unused.tools.map(toolKey),
    absentServers: habits?.absentServers ?? [],
    singleProjectServers: habits?.singleProjectServers ?? [],
    historySessions: habits?.sessions ?? null,
    isUsageAssumed,
    sessionsPerMonth: settings.sessionsPerMonth,
    ...assumedIn(testbed, [
      ...describeMargin([result]),
      ...(roundTripUsd > 0 ? [`${formatUsd(roundTripUsd)} a round trip`] : []),
      ...(Number.isFinite(maxOpeningTokens)
        ? [`an opening context of at most ${formatCount(maxOpeningTokens)} tokens`]
        : []),
    ]),
  });
}

/** @param saving Null where the current setup does not fit. */
function decide(changes: readonly Change[], saving: Saving | null, isNearCliff: boolean): Advice['decision'] {
  if (changes.length === 0) return 'same';
  if (!saving) return 'change';
  if (saving.isTie) return isNearCliff ? 'change' : (saving.amount.low ?? 0) > 0 ? 'tie' : 'beaten';
  return saving.amount.mean > 0 ? 'change' : 'beaten';
}
