import { at, cached, unique } from '../../base/collections.js';
import { InputError } from '../../base/error.js';
import { listSome } from '../../base/format.js';
import { atEachSize } from '../../catalog/assumed-servers.js';
import { type Catalog, namesIn, toolKey } from '../../catalog/catalog.js';
import { mergeCatalogs } from '../../catalog/merge.js';
import { resolveReference } from '../../catalog/references.js';
import type { Setup } from '../../catalog/setup.js';
import { serverTools } from '../../clients/toolset.js';
import { type Estimate, pairedSaving } from '../../engine/statistics.js';
import { AUTO, flipPercent } from '../../policies/auto.js';
import { OVER_30 } from '../../policies/over-count.js';
import { type PolicyChoice, parsePolicies, parsePolicy, policyChoices } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario, type Scenario } from '../../policies/scenario.js';
import type { Options } from '../../settings/settings.js';
import { settingsWithin } from '../../settings/within.js';
import { type Assumed, assumedIn, describeMargin } from '../shared/assumptions.js';
import { type Bounds, boundsOf, contextOf, type ResultContext, withKnownPrices } from '../shared/context.js';
import { type PolicyResult, runPolicies } from '../shared/policy-result.js';
import { type CurrentPolicy, type Question, resolveQuestion, type StudyOptions } from '../shared/question.js';
import { costsOf } from '../shared/ranking.js';
import { prepareTestbed, type Testbed } from '../shared/testbed.js';
import { type Budget, overspend } from './budget.js';
import { compareFindability, type Findability } from './findability.js';
import { changedServers, stepsBetween } from './steps.js';
import { OPPOSITE, uncertainChanges, withSizes } from './uncertain.js';

export interface WhatIfOptions extends StudyOptions {
  /** The policies that the budget and the text go by, in place of the one in force. */
  readonly policies?: readonly PolicyChoice[];
  /** Each side draws on all of its own tools, so that sessions use what is added. */
  readonly useAdded?: boolean;
  readonly budget?: Budget;
}

export interface PolicyChange {
  readonly policy: string;
  readonly before: PolicyResult;
  readonly after: PolicyResult;
  /** The change takes this policy across its threshold. */
  readonly flips: boolean;
  /** What the change adds to the first request. The ends differ where a server is unknown. */
  readonly addedTokens: Bounds;
  /** What the change adds to a month's bill. Null where a side cannot run. */
  readonly addedUsdPerMonth: Estimate | null;
  /** Where there are unknown servers: that figure if they are as small, or as large, as bundled ones are. */
  readonly addedUsdRange: Bounds | null;
  /** At some size of the unknown servers, the change takes this `auto` across its threshold. */
  readonly mayFlip: boolean;
}

export interface WhatIf extends ResultContext, Assumed {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** The servers whose change cannot be sized. Only these make the result incomplete. */
  readonly unknownChange: readonly string[];
  readonly current: CurrentPolicy;
  readonly before: Pick<ResultContext, 'servers' | 'toolCount' | 'unknownServers'>;
  /** Each side under its own policy. */
  readonly inForce: PolicyChange;
  /** What changed, and what each step adds to those before it, under the policy in force. */
  readonly changes: readonly {
    readonly what: string;
    readonly tokens: number;
    readonly usdPerMonth: number | null;
    readonly isUncertain: boolean;
  }[];
  /** Both sides under each of several policies. */
  readonly policies: readonly PolicyChange[];
  /** The budget and the text go by `policies`, and not by `inForce`. */
  readonly goesByPolicies: boolean;
  /** What `auto` counts, as a percentage of the window: it defers at any N up to there. */
  readonly flipPercent: { readonly before: number; readonly after: number };
  readonly findability: Findability | null;
  readonly overBudget: readonly string[];
}

export function whatIf(older: Catalog, newer: Catalog, options: WhatIfOptions = {}): WhatIf {
  const { policies: given, useAdded = false, budget = {}, ...rest } = options;
  // A side with no settings of its own takes the other's, since they change sizes.
  const before = { ...older, setup: older.setup ?? newer.setup };
  const after = { ...newer, setup: newer.setup ?? older.setup };
  const questions = new Map<Setup | undefined, Question>();
  const questionOf = ({ setup }: Catalog): Question =>
    cached(questions, setup, () => resolveQuestion({ ...after, setup }, rest));
  const { settings, current } = questionOf(after);
  const unpriced = settings.unpriced ?? questionOf(before).settings.unpriced ?? null;

  const plainScenario = (catalog: Catalog): Scenario =>
    buildScenario(catalog, { ...questionOf(catalog).settings, alwaysLoad: [] });
  const choices = policyChoices(given, rest.threshold !== undefined, plainScenario(after).toolset.client);
  const policies = parsePolicies(given ? choices : [...choices, current.policy], settings.threshold);
  const changed = changedServers(before, after);
  const unknownChange = uncertainChanges(before, after, changed);
  const keysOf = (catalog: Catalog): string[] =>
    serverTools(plainScenario(catalog).toolset).flatMap((tool) =>
      unknownChange.includes(tool.server) ? [] : toolKey(tool),
    );
  const [beforeKeys, afterKeys] = [keysOf(before), new Set(keysOf(after))];
  const shared = new Set(beforeKeys.filter((key) => afterKeys.has(key)));

  const both = mergeCatalogs([before, after]);
  const prepare = (catalog: Catalog, assumedSize = settings.assumedSize, changedSize = assumedSize): Side => {
    const { settings: whole, current: inForce } = questionOf(catalog);
    const own = settingsWithin(whole, catalog, both);
    // With nothing to draw on before a first server is added, that side's sessions use no server tools.
    const toolsNeeded =
      useAdded && catalog !== after && own.toolsNeeded !== undefined
        ? Math.min(own.toolsNeeded, keysOf(catalog).length)
        : own.toolsNeeded;
    const testbed = prepareTestbed(withSizes(catalog, unknownChange, changedSize ?? 'typical'), {
      ...own,
      assumedSize,
      toolsNeeded,
      queriesFrom: before,
      needsFrom: useAdded ? undefined : shared,
    });
    return { testbed, policy: parsePolicy(inForce.policy) };
  };
  const { typical, ends } = atEachSize(
    (size) => compareSides(prepare(before, size, OPPOSITE[size]), prepare(after, size), policies),
    () => before.missing.length + after.missing.length + unknownChange.length > 0,
  );
  const [inForce, ...byPolicy] = typical.map((change, index) =>
    withRange(
      change,
      ends.map((end) => at(end, index)),
    ),
  ) as [PolicyChange, ...PolicyChange[]];

  const steps = stepsBetween(before, after, changed);
  if (unpriced && budget.usd !== undefined && steps.length > 0)
    throw new InputError('--budget-usd', unpriced, 'Use --budget-tokens, or give --from for another client.');
  const between = steps.slice(0, -1).map(({ catalog }) => {
    const { testbed, policy } = prepare(catalog);
    return at(runPolicies([testbed], [policy]), 0).result;
  });
  const results = [inForce.before, ...between, inForce.after];
  const changes = steps.map(({ what, servers }, index) => {
    const [was, is] = [at(results, index), at(results, index + 1)];
    return {
      what,
      tokens: is.firstRequestTokens - was.firstRequestTokens,
      usdPerMonth: was.usdPerMonth === null || is.usdPerMonth === null ? null : is.usdPerMonth - was.usdPerMonth,
      isUncertain: servers.some((name) => unknownChange.includes(name)),
    };
  });

  const [earlier, later] = [prepare(before).testbed, prepare(after).testbed];
  const [first, second] = [contextOf(earlier.scenario), contextOf(later.scenario)];
  const unshared = useAdded ? [] : unsharedUsage(settings, both, shared);
  return withKnownPrices<WhatIf>({
    ...second,
    unpriced,
    added: namesIn(after).filter((name) => !namesIn(before).includes(name)),
    removed: namesIn(before).filter((name) => !namesIn(after).includes(name)),
    unknownChange,
    unknownServers: [
      ...new Map([...first.unknownServers, ...second.unknownServers].map((server) => [server.name, server])).values(),
    ],
    incomplete: unknownChange.length > 0,
    current,
    notes: unique([
      ...(unshared.length > 0
        ? [
            `The usage of ${listSome(unshared)} is left out, so that both sides do the same work. --use-added counts it.`,
          ]
        : []),
      ...second.notes,
      ...first.notes.filter((note) => !before.notes?.includes(note)),
    ]),
    warnings: unique([...before.warnings, ...earlier.scenario.toolset.warnings, ...second.warnings]),
    before: { servers: first.servers, toolCount: first.toolCount, unknownServers: first.unknownServers },
    inForce,
    changes,
    policies: byPolicy,
    goesByPolicies: given !== undefined,
    flipPercent: { before: flipPercent(earlier.scenario), after: flipPercent(later.scenario) },
    findability: compareFindability(earlier.scenario, later.scenario, shared),
    overBudget: (given ? byPolicy : [inForce]).flatMap((change) => overspend(change, budget)),
    ...assumedIn(later, [
      useAdded ? 'sessions use all the tools of their side' : 'both sides do the same work',
      ...describeMargin(byPolicy.map((change) => change.after)),
    ]),
  });
}

/** One side of the comparison, and the policy in force there. */
interface Side {
  readonly testbed: Testbed;
  readonly policy: Policy;
}

/** The change under each side's own policy, and then under each of the others. */
function compareSides(earlier: Side, later: Side, others: readonly Policy[]): PolicyChange[] {
  const policies = [later.policy, ...others];
  const [earlierRuns, laterRuns] = [
    runPolicies([earlier.testbed], [earlier.policy, ...others]),
    runPolicies([later.testbed], policies),
  ];
  return policies.map((policy, index) => {
    const [was, is] = [at(earlierRuns, index), at(laterRuns, index)];
    const [before, after] = [was, is].map(({ outcome }) =>
      costsOf(outcome)?.map((usd) => usd * later.testbed.settings.sessionsPerMonth),
    );
    const tokens = is.result.firstRequestTokens - was.result.firstRequestTokens;
    return {
      policy: policy.name,
      addedTokens: { low: tokens, high: tokens },
      before: was.result,
      after: is.result,
      flips:
        (policy.kind === AUTO || policy === OVER_30) &&
        was.result.policy === policy.name &&
        was.result.deferred !== is.result.deferred,
      addedUsdPerMonth: before && after ? pairedSaving(after, before).amount : null,
      addedUsdRange: null,
      mayFlip: false,
    };
  });
}

/** @param ends The same change with the unknown servers small, and large. */
function withRange(typical: PolicyChange, ends: readonly PolicyChange[]): PolicyChange {
  if (ends.length === 0) return typical;
  const all = [typical, ...ends];
  const states = unique(all.flatMap(({ before, after }) => [before.deferred, after.deferred]));
  return {
    ...typical,
    addedTokens: boundsOf(all.map(({ addedTokens }) => addedTokens.high)) as Bounds,
    addedUsdRange: boundsOf(all.map(({ addedUsdPerMonth }) => addedUsdPerMonth?.mean ?? null)),
    mayFlip: typical.before.kind === AUTO && states.length > 1,
  };
}

/** The references in the usage that name nothing which both sides have. */
function unsharedUsage({ usage = {} }: Options, both: Catalog, shared: ReadonlySet<string>): string[] {
  return Object.keys(usage).filter((reference) => {
    const resolved = resolveReference(both, reference, '--usage');
    return !shared.has(resolved) && ![...shared].some((key) => key.startsWith(`${resolved}/`));
  });
}
