import { group, sum } from 'd3-array';
import { at } from '../base/collections.js';
import { withAssumedServers } from '../catalog/assumed-servers.js';
import type { Catalog } from '../catalog/catalog.js';
import { knownTools } from '../clients/toolset.js';
import { priceRequest, ratesOf } from '../engine/price.js';
import { parsePolicy } from '../policies/policies.js';
import { buildScenario } from '../policies/scenario.js';
import { NO_CACHE } from '../providers/providers.js';
import type { BilledTokens } from '../providers/usage.js';
import type { Settings } from '../settings/settings.js';
import { settingsWithin } from '../settings/within.js';
import { assumedIn, describeUnits } from './shared/assumptions.js';
import { contextOf, type ResultContext, withKnownPrices } from './shared/context.js';
import { runPolicies } from './shared/policy-result.js';
import { type CurrentPolicy, resolveQuestion, type StudyOptions } from './shared/question.js';
import { prepareTestbed } from './shared/testbed.js';

/** 100 sessions of about 80 requests, as the default workload has. */
export const DEFAULT_MONTHLY_REQUESTS = 8000;

export interface CountOptions extends StudyOptions {
  /** Requests a month. */
  readonly requests?: number;
}

export interface ToolCount {
  readonly server: string;
  readonly name: string;
  readonly tokens: number;
  /** Of `totalTokens`, from 0 to 1. */
  readonly share: number;
  /** Why the client does not send it. */
  readonly dropped?: string;
}

export interface Count extends Omit<ResultContext, 'servers'> {
  /** The definitions, as the client sends them up front. */
  readonly totalTokens: number;
  /** The model's preamble, sent once however many tools there are. */
  readonly overheadTokens: number;
  /** The servers' instructions, which are sent under every policy. */
  readonly instructionTokens: number;
  readonly servers: readonly {
    readonly name: string;
    readonly tools: number;
    readonly tokens: number;
    readonly share: number;
  }[];
  readonly tools: readonly ToolCount[];
  /** What the definitions and the preamble cost if sent with every request: never cached, and always read from the cache. */
  readonly monthly: { readonly requests: number; readonly uncachedUsd: number; readonly cachedUsd: number };
  /** What the servers add to this user's month, under the policy in force. Null without a setup, history or workload. */
  readonly added: {
    readonly policy: string;
    readonly usdPerMonth: number;
    readonly billUsdPerMonth: number;
    readonly assumes: string;
  } | null;
  readonly assumptions: readonly string[];
}

export function count(catalog: Catalog, options: CountOptions = {}): Count {
  const { requests = DEFAULT_MONTHLY_REQUESTS, ...rest } = options;
  const { settings, current } = resolveQuestion(catalog, rest);
  const isUsersOwn = options.requests === undefined && Boolean(catalog.setup ?? rest.history ?? rest.workload);
  const scenario = buildScenario(catalog, settings);
  const { toolset } = scenario;
  const sent = knownTools(toolset);
  const totalTokens = sum(sent, (tool) => tool.tokens);
  const overheadTokens = sent.length > 0 ? toolset.preambleTokens : 0;
  const shareOf = (tokens: number): number => (totalTokens > 0 ? tokens / totalTokens : 0);
  const byServer = group(sent, ({ server }) => server);

  const tokens = totalTokens + overheadTokens;
  const rates = ratesOf(toolset.model, NO_CACHE, settings.batch);
  const monthlyUsd = (kind: keyof BilledTokens): number =>
    requests *
    priceRequest(rates, { inputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: 0, [kind]: tokens });
  // Where the client adds nothing of its own, the definitions must reach the cache's minimum by themselves.
  const isCacheable =
    tokens + scenario.fixed.systemTokens + scenario.fixed.coreTokens >= toolset.model.cacheMinimumTokens;
  const context = contextOf(scenario);
  return withKnownPrices<Count>({
    ...context,
    notes:
      isCacheable || tokens === 0
        ? context.notes
        : [...context.notes, "These definitions alone are under the model's cache minimum, so they are not cached."],
    totalTokens,
    overheadTokens,
    instructionTokens: toolset.instructionTokens,
    servers: context.servers.map((name) => {
      const tools = byServer.get(name) ?? [];
      const own = sum(tools, (tool) => tool.tokens);
      return { name, tools: tools.length, tokens: own, share: shareOf(own) };
    }),
    tools: [
      ...sent.map(({ server, name, tokens }) => ({ server, name, tokens, share: shareOf(tokens) })),
      ...toolset.dropped.map(({ server, name, reason }) => ({ server, name, tokens: 0, share: 0, dropped: reason })),
    ],
    monthly: {
      requests,
      uncachedUsd: monthlyUsd('inputTokens'),
      cachedUsd: monthlyUsd(isCacheable ? 'cacheReadTokens' : 'inputTokens'),
    },
    added: isUsersOwn && !settings.unpriced ? addedToMonth(catalog, settings, current) : null,
    assumptions: describeUnits(toolset),
  });
}

/** The month that `compare` gives, less the same month with no servers. */
function addedToMonth(catalog: Catalog, settings: Settings, { policy }: CurrentPolicy): Count['added'] {
  const bare = { ...catalog, servers: [], missing: [] };
  const testbeds = [
    prepareTestbed(catalog, settings),
    prepareTestbed(
      bare,
      settingsWithin({ ...settings, capsNeeds: true }, bare, withAssumedServers(catalog, 'typical')),
    ),
  ];
  const [bill, without] = testbeds.map(
    (testbed) => at(runPolicies([testbed], [parsePolicy(policy)]), 0).result.usdPerMonth,
  );
  if (typeof bill !== 'number' || typeof without !== 'number') return null;
  return {
    policy,
    usdPerMonth: bill - without,
    billUsdPerMonth: bill,
    assumes: assumedIn(at(testbeds, 0)).mainAssumptions,
  };
}
