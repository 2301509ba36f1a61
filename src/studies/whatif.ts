import { at, unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { formatCount, formatPercent, formatUsd, plural } from '../base/format.js';
import { type Catalog, toolKey } from '../catalog/catalog.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { removeFromCatalog } from '../catalog/references.js';
import { serverTools } from '../providers/toolset.js';
import { planFor } from '../simulation/plan.js';
import { DEFAULT_POLICIES, EAGER, type Policy } from '../simulation/policy.js';
import { buildScenario } from '../simulation/scenario.js';
import { straddles } from '../simulation/threshold.js';
import { runTrials } from '../simulation/trials.js';
import { parsePolicies } from './compare.js';
import { assumptionsOf, contextOf, type ResultContext } from './context.js';
import { compareFindability, type Findability } from './findability.js';
import { type PolicyResult, policyResult } from './policy-result.js';
import { renameServer } from './profile.js';
import { type Options, resolveSettings } from './settings.js';
import { prepareStudy, type Study } from './study.js';
import { settingsWithin } from './within.js';

export interface WhatIfOptions extends Options {
  readonly policies?: readonly string[];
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
  /** On either side, the token estimate's error band straddles the threshold. */
  readonly isNearThreshold: boolean;
}

export interface WhatIf extends ResultContext {
  readonly before: Pick<ResultContext, 'servers' | 'toolCount'>;
  readonly policies: readonly PolicyChange[];
  readonly findability: Findability | null;
  readonly overBudget: readonly string[];
  readonly assumptions: readonly string[];
}

/** A catalog with servers added, and with servers or tools removed. */
export function changeCatalog(
  catalog: Catalog,
  change: { readonly add?: Catalog; readonly remove?: readonly string[] },
): Catalog {
  const kept = removeFromCatalog(catalog, change.remove ?? [], '--remove');
  const repeated = change.add?.servers.find(({ name }) => kept.servers.some((server) => server.name === name));
  if (repeated)
    throw new InputError('--add', `${repeated.name} is there already`, 'To compare two versions of it, use --against.');
  return change.add ? mergeCatalogs([kept, change.add]) : kept;
}

/** Two dumps of one server are often named after their files. The older then takes the newer's name. */
export function alignVersions(older: Catalog, newer: Catalog): Catalog {
  if (older.servers.length !== 1 || newer.servers.length !== 1) return older;
  return { ...older, servers: [renameServer(at(older.servers, 0), at(newer.servers, 0).name)] };
}

export function whatIf(before: Catalog, after: Catalog, options: WhatIfOptions = {}): WhatIf {
  const { policies: names = DEFAULT_POLICIES, useAdded = false, budget = {}, ...rest } = options;
  const settings = resolveSettings(rest);
  const policies = parsePolicies(names, settings.threshold);
  const keysOf = (catalog: Catalog): string[] =>
    serverTools(buildScenario(catalog, { ...settings, alwaysLoad: [] }).toolset).map(toolKey);
  const afterKeys = new Set(keysOf(after));
  const shared = new Set(keysOf(before).filter((key) => afterKeys.has(key)));

  const both = mergeCatalogs([before, after]);
  const prepare = (catalog: Catalog): Study => {
    const own = settingsWithin(settings, catalog, both);
    // With nothing to draw on before a first server is added, that side's sessions use no server tools.
    const toolsNeeded =
      useAdded && catalog === before && own.toolsNeeded !== undefined
        ? Math.min(own.toolsNeeded, keysOf(before).length)
        : own.toolsNeeded;
    return prepareStudy(catalog, { ...own, toolsNeeded, needsFrom: useAdded ? undefined : shared });
  };
  const [earlier, later] = [prepare(before), prepare(after)];
  const [earlierResults, laterResults] = [resultsOf(earlier, policies), resultsOf(later, policies)];
  const changes = policies.map((policy, index): PolicyChange => {
    const [was, is] = [at(earlierResults, index), at(laterResults, index)];
    return {
      policy: policy.name,
      before: was,
      after: is,
      flips: policy.kind === 'auto' && was.deferred !== is.deferred,
      isNearThreshold: [earlier, later].some((study) => straddles(study.scenario, policy)),
    };
  });

  const [first, second] = [contextOf(earlier.scenario), contextOf(later.scenario)];
  return {
    ...second,
    incomplete: first.incomplete || second.incomplete,
    notes: unique([...first.notes, ...second.notes]),
    warnings: unique([...before.warnings, ...earlier.scenario.toolset.warnings, ...second.warnings]),
    before: { servers: first.servers, toolCount: first.toolCount },
    policies: changes,
    findability: compareFindability(earlier.scenario, later.scenario, shared),
    overBudget: changes.flatMap((change) => overspend(change, budget)),
    assumptions: [
      useAdded ? 'sessions use all the tools of their side' : 'both sides do the same work',
      ...assumptionsOf(later),
      `${plural(settings.sessionsPerMonth, 'session')} a month`,
    ],
  };
}

function resultsOf(study: Study, policies: readonly Policy[]): PolicyResult[] {
  const eager = planFor(study.scenario, EAGER);
  const plans = policies.map((policy) => planFor(study.scenario, policy));
  const outcomeOf = runTrials([eager, ...plans], study);
  return plans.map((plan, index) => policyResult(study, at(policies, index), plan, outcomeOf(plan), outcomeOf(eager)));
}

function overspend({ policy, before, after }: PolicyChange, budget: NonNullable<WhatIfOptions['budget']>): string[] {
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
    ...(after.infeasible === null && before.infeasible === null
      ? check(after.usdPerMonth - before.usdPerMonth, budget.usd, formatUsd, 'a month')
      : []),
  ];
}
