import { greatest, group, max, mean, median, pairs, rollups, sum } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { type Catalog, catalogOf, type Server } from '../../catalog/catalog.js';
import { canRun, findClient } from '../../clients/clients.js';
import { type Conversation, contextTokensOf, type History, type Response } from '../../clients/history.js';
import { DEFAULT_CLIENT } from '../../clients/products.js';
import { buildScenario } from '../../policies/scenario.js';
import type { Model } from '../../providers/model-record.js';
import { cacheLifetime, lookUpModel, NO_CACHE } from '../../providers/providers.js';
import type { Options } from '../../settings/settings.js';
import { withDefaults } from '../../settings/settings.js';
import { fitDistribution } from '../../workload/distribution.js';
import { billOf, lifetimeOf, modelFinder } from './bill.js';
import { SetupFinder } from './past-setup.js';
import { segmentsOf, setupOfSegment } from './segment.js';
import { FEWEST_SESSIONS, serverOf, sessionsOf, sessionsPerMonthOf } from './uses.js';

const rounded = (value: number | undefined, decimals = 0): number | undefined =>
  value === undefined || !Number.isFinite(value) ? undefined : Number(value.toFixed(decimals));

function requestsPerTurn({ responses }: Conversation): number[] {
  const turns: number[] = [];
  for (const { startsTurn } of responses)
    turns.push(startsTurn || turns.length === 0 ? 1 : (turns.pop() as number) + 1);
  return turns;
}

function varianceOf(values: readonly number[]): number {
  const middle = mean(values) as number;
  return mean(values, (value) => (value - middle) ** 2) ?? 0;
}

/** Turns and their lengths, such that a session's number of requests has the observed mean and variance. */
function fitLengths(main: readonly Conversation[]): Options {
  const lengths = main.map(({ responses }) => responses.length);
  const observed = main.flatMap(requestsPerTurn);
  const turns = Math.max(1, Math.round(observed.length / main.length));
  const perTurn = observed.map((requests) => (requests * observed.length) / main.length / turns);
  const unexplained = Math.max(0, varianceOf(lengths) - turns * varianceOf(perTurn));
  return {
    turns,
    turnSpread: rounded(Math.sqrt(unexplained) / (mean(lengths) as number), 2),
    requestsPerTurn: fitDistribution(perTurn),
  };
}

/** The share of the cached tokens that a request lost although it came inside the lifetime. */
function fitMissRate(steps: readonly (readonly [Response, Response])[], ttlSeconds: number): number | undefined {
  const inside = steps.filter(
    ([before, after]) =>
      !after.followsCompaction && (!after.startsTurn || after.seconds - before.seconds <= ttlSeconds),
  );
  const held = ([before, after]: readonly [Response, Response]): number =>
    Math.min(...[before, after].map(({ usage }) => usage.cacheReadTokens + usage.cacheWriteTokens));
  return rounded(sum(inside, (step) => Math.max(0, held(step) - step[1].usage.cacheReadTokens)) / sum(inside, held), 4);
}

/** Whether a conversation lay idle where today's client would have compacted it, and was not compacted. */
function outlastsIdleCompaction([before, after]: readonly [Response, Response]): boolean {
  const rule = findClient(DEFAULT_CLIENT).idleCompaction;
  return (
    rule !== undefined &&
    after.seconds - before.seconds > rule.afterSeconds &&
    contextTokensOf(after) >= rule.fromTokens
  );
}

/** The workload settings that a history gives. */
export function fitWorkload(
  history: History,
  {
    catalog,
    bundled = [],
    models,
  }: { readonly catalog?: Catalog; readonly bundled?: readonly Server[]; readonly models?: readonly Model[] } = {},
): Options {
  const modelOf = modelFinder(models);
  const [subagents, own] = [true, false].map((wanted) =>
    history.conversations.filter(({ isSubagent }) => isSubagent === wanted),
  ) as [Conversation[], Conversation[]];
  const all = own.length > 0 ? own : subagents;
  // A workload is one client's: the one that ran the most sessions.
  const main = greatest(group(all, ({ client }) => client.product).values(), ({ length }) => length) as Conversation[];
  const responses = main.flatMap((conversation) => conversation.responses);
  const steps = main.flatMap((conversation) => pairs(conversation.responses));
  const between = (select: (before: Response, after: Response) => number | undefined): number[] =>
    steps.flatMap(([before, after]) => select(before, after) ?? []).filter((value) => value >= 0);
  const pauses = (startsTurn: boolean): number[] =>
    between((before, after) => (after.startsTurn === startsTurn ? after.seconds - before.seconds : undefined));
  const costs = rollups(
    responses,
    (part) => billOf(part, modelOf).usd ?? 0,
    ({ model }) => modelOf(model),
  );
  const { client } = main.at(-1) as Conversation;
  const model = greatest(
    costs.filter(([own]) => own && canRun(client, own)),
    ([, usd]) => usd,
  )?.[0];
  const cache = lifetimeOf(responses, model);
  const finder = new SetupFinder(catalog?.servers ?? [], [bundled], history.seen);
  const sessions = sessionsOf(history);
  const perMonth = sessions.length >= FEWEST_SESSIONS ? sessionsPerMonthOf(sessions) : undefined;
  const openings = segmentsOf({ ...history, conversations: main }, modelOf)
    .filter(
      (segment) =>
        !segment.evidence.conversation.inherited && segment.responses[0] === segment.evidence.conversation.responses[0],
    )
    .map((segment) => setupOfSegment(segment, finder).spareTokens);
  const largest = max(responses, contextTokensOf) as number;
  const isFromApi = main.every(({ client }) => client.isOwnApp);
  return {
    client: client.product === DEFAULT_CLIENT ? undefined : client.product,
    sessionsPerMonth: perMonth && Math.max(1, Math.round(perMonth)),
    model: model && (lookUpModel(model.id) === model ? model.id : model),
    preset: isFromApi ? 'chat' : 'coding',
    // Sessions that grew past today's line were not compacted there.
    compactAt:
      model && largest > buildScenario(catalogOf([]), withDefaults({ client, model })).compactAtTokens
        ? largest
        : undefined,
    keepsIdleContext: steps.some(outlastsIdleCompaction) || undefined,
    // Without the catalog, an app's tools could not be told from its other text.
    overhead: isFromApi && !catalog?.servers.length ? undefined : rounded(Math.max(0, mean(openings) ?? 0)),
    ...fitLengths(main),
    toolsNeeded: rounded(
      isFromApi
        ? mean(main, (conversation) => unique(conversation.responses.flatMap(({ calls }) => calls)).length)
        : mean(sessions, ({ calls }) => unique(calls).length),
      2,
    ),
    builtinSearches: isFromApi
      ? undefined
      : rounded(responses.filter(({ loads }) => loads.some((name) => !serverOf(name))).length / main.length, 2),
    subagents: rounded(own.length && subagents.length / own.length, 2),
    subagentRequests: fitDistribution(subagents.map((conversation) => conversation.responses.length)),
    growthTokens: fitDistribution(
      between((before, after) =>
        after.followsCompaction ? undefined : Math.max(0, contextTokensOf(after) - contextTokensOf(before)),
      ),
    ),
    outputTokens: fitDistribution(
      responses.flatMap(({ usage, hasPlaceholder }) => (hasPlaceholder ? [] : usage.outputTokens)),
    ),
    // What matters of a wait is whether it outlasts the cache, and one long one would decide a mean.
    pauseSeconds: fitDistribution(pauses(true), 'quantiles'),
    requestSeconds: rounded(median(pauses(false))),
    cache,
    missRate: model && fitMissRate(steps, cacheLifetime(model, cache).ttlSeconds),
    warmShare:
      cache === NO_CACHE
        ? undefined
        : rounded(
            mean(main, (conversation) => Number(at(conversation.responses, 0).usage.cacheReadTokens > 0)),
            2,
          ),
  };
}
