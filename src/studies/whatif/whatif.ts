import { at, unique } from '../../base/collections.js';
import { formatCount, formatPercent, formatUsd, listSome } from '../../base/format.js';
import { atEachSize } from '../../catalog/assumed-servers.js';
import { type Catalog, toolKey } from '../../catalog/catalog.js';
import { mergeCatalogs } from '../../catalog/merge.js';
import { resolveReference } from '../../catalog/references.js';
import { serverTools } from '../../clients/toolset.js';
import { type Estimate, pairedSaving } from '../../engine/statistics.js';
import { AUTO, flipPercent } from '../../policies/auto.js';
import { type PolicyChoice, parsePolicies, policyChoices } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { buildScenario } from '../../policies/scenario.js';
import type { Options } from '../../settings/settings.js';
import { settingsWithin } from '../../settings/within.js';
import { type Assumed, assumedIn, describeMargin } from '../shared/assumptions.js';
import { type Bounds, boundsOf, contextOf, type ResultContext } from '../shared/context.js';
import { type PolicyResult, runPolicies } from '../shared/policy-result.js';
import { type CurrentPolicy, resolveQuestion, type StudyOptions } from '../shared/question.js';
import { costsOf } from '../shared/ranking.js';
import { prepareTestbed, type Testbed } from '../shared/testbed.js';
import { compareFindability, type Findability } from './findability.js';

export interface WhatIfOptions extends StudyOptions {
  readonly policies?: readonly PolicyChoice[];
  /** Each side draws on all of its own tools, so that sessions use what is added. */
  readonly useAdded?: boolean;
  /** Limits on what the change adds, under every policy: tokens in the first request, percent of it, dollars a month. */
  readonly budget?: { readonly tokens?: number; readonly percent?: number; readonly usd?: number };
}

export interface PolicyChange {
  readonly policy: string;
  readonly before: PolicyResult;
  readonly after: PolicyResult;
  /** The change takes this `auto` across its threshold. */
  readonly flips: boolean;
  /** What the change adds to a month's bill. Null where a side cannot run. */
  readonly addedUsdPerMonth: Estimate | null;
  /** Where both sides have unknown servers: that figure if they are as small, or as large, as bundled ones are. */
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
  readonly policies: readonly PolicyChange[];
  /** What `auto` counts, as a percentage of the window: it defers at any N up to there. */
  readonly flipPercent: { readonly before: number; readonly after: number };
  readonly findability: Findability | null;
  readonly overBudget: readonly string[];
}

export function whatIf(older: Catalog, newer: Catalog, options: WhatIfOptions = {}): WhatIf {
  const { policies: given, useAdded = false, budget = {}, ...rest } = options;
  // Captured settings change sizes, so both sides have the same ones.
  const setup = newer.setup ?? older.setup;
  const [before, after] = [
    { ...older, setup },
    { ...newer, setup },
  ];
  const { settings, current } = resolveQuestion(after, rest);
  const scenario = buildScenario(after, { ...settings, alwaysLoad: [] });
  const choices = policyChoices(given, rest.threshold !== undefined, scenario.toolset.client);
  const policies = parsePolicies(given ? choices : [...choices, current.policy], settings.threshold);
  const keysOf = (catalog: Catalog): string[] =>
    serverTools(buildScenario(catalog, { ...settings, alwaysLoad: [] }).toolset).map(toolKey);
  const afterKeys = new Set(keysOf(after));
  const shared = new Set(keysOf(before).filter((key) => afterKeys.has(key)));

  const both = mergeCatalogs([before, after]);
  const prepare = (catalog: Catalog, assumedSize = settings.assumedSize): Testbed => {
    const own = settingsWithin(settings, catalog, both);
    // With nothing to draw on before a first server is added, that side's sessions use no server tools.
    const toolsNeeded =
      useAdded && catalog === before && own.toolsNeeded !== undefined
        ? Math.min(own.toolsNeeded, keysOf(before).length)
        : own.toolsNeeded;
    return prepareTestbed(catalog, {
      ...own,
      assumedSize,
      toolsNeeded,
      queriesFrom: before,
      needsFrom: useAdded ? undefined : shared,
    });
  };
  const [earlier, later] = [prepare(before), prepare(after)];
  const unknownChange = unknownChanges(before, after);
  const { typical, ends } = atEachSize(
    (size) => compareSides(prepare(before, size), prepare(after, size), policies),
    () => after.missing.length > 0 && unknownChange.length === 0,
  );
  const changes = typical.map((change, index) =>
    withRange(
      change,
      ends.map((end) => at(end, index)),
    ),
  );

  const [first, second] = [contextOf(earlier.scenario), contextOf(later.scenario)];
  const unshared = useAdded ? [] : unsharedUsage(settings, both, shared);
  return {
    ...second,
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
    policies: changes,
    flipPercent: { before: flipPercent(earlier.scenario), after: flipPercent(later.scenario) },
    findability: compareFindability(earlier.scenario, later.scenario, shared),
    overBudget: unknownChange.length > 0 ? [] : changes.flatMap((change) => overspend(change, budget)),
    ...assumedIn(later, [
      useAdded ? 'sessions use all the tools of their side' : 'both sides do the same work',
      ...describeMargin(changes.map((change) => change.after)),
    ]),
  };
}

function compareSides(earlier: Testbed, later: Testbed, policies: readonly Policy[]): PolicyChange[] {
  const [earlierRuns, laterRuns] = [runPolicies([earlier], policies), runPolicies([later], policies)];
  return policies.map((policy, index) => {
    const [was, is] = [at(earlierRuns, index), at(laterRuns, index)];
    const [before, after] = [was, is].map(({ outcome }) =>
      costsOf(outcome)?.map((usd) => usd * later.settings.sessionsPerMonth),
    );
    return {
      policy: policy.name,
      before: was.result,
      after: is.result,
      flips: policy.kind === AUTO && was.result.deferred !== is.result.deferred,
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
    addedUsdRange: boundsOf(all.map(({ addedUsdPerMonth }) => addedUsdPerMonth?.mean ?? null)),
    mayFlip: typical.before.kind === AUTO && states.length > 1,
  };
}

function namesIn({ servers, missing }: Catalog): string[] {
  return [...servers, ...missing].map(({ name }) => name);
}

/** A server that is unknown, or only bounded, in the same way on both sides is no part of the change. */
function unknownChanges(before: Catalog, after: Catalog): string[] {
  const [was, is] = [before, after].map(
    ({ servers, missing }) =>
      new Map([
        ...missing.map(
          ({ name, launchHash, toolCount, alwaysLoad }) => [name, [launchHash, toolCount, alwaysLoad].join()] as const,
        ),
        ...servers.flatMap(({ name, doubt }) =>
          doubt && doubt.kind !== 'guess' ? [[name, doubt.reason] as const] : [],
        ),
      ]),
  ) as [Map<string, string>, Map<string, string>];
  const isOnBothSides = (name: string): boolean => [before, after].every((side) => namesIn(side).includes(name));
  const isMissing = (name: string): boolean =>
    [...before.missing, ...after.missing].some((server) => server.name === name);
  return unique([...was.keys(), ...is.keys()]).filter(
    (name) => was.get(name) !== is.get(name) && (isMissing(name) || isOnBothSides(name)),
  );
}

/** The references in the usage that name nothing which both sides have. */
function unsharedUsage({ usage = {} }: Options, both: Catalog, shared: ReadonlySet<string>): string[] {
  return Object.keys(usage).filter((reference) => {
    const resolved = resolveReference(both, reference, '--usage');
    return !shared.has(resolved) && ![...shared].some((key) => key.startsWith(`${resolved}/`));
  });
}

function overspend(
  { policy, before, after, addedUsdPerMonth }: PolicyChange,
  budget: NonNullable<WhatIfOptions['budget']>,
): string[] {
  const tokens = after.firstRequestTokens - before.firstRequestTokens;
  const check = (
    amount: number,
    most: number | undefined,
    format: (value: number) => string,
    unit: string,
  ): string[] =>
    most !== undefined && amount > most
      ? [`${policy} adds ${format(amount)} ${unit}, over the budget of ${format(most)}.`]
      : [];
  const hasBudget = Object.values(budget).some((most) => most !== undefined);
  return [
    ...(hasBudget && after.infeasible && !before.infeasible ? [`${policy} becomes infeasible.`] : []),
    ...check(tokens, budget.tokens, formatCount, 'tokens to the first request'),
    ...check((100 * tokens) / before.firstRequestTokens, budget.percent, formatPercent, 'to the first request'),
    ...(addedUsdPerMonth ? check(addedUsdPerMonth.mean, budget.usd, formatUsd, 'a month') : []),
  ];
}
