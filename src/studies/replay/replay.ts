import { extent, greatest, groups, least, permute, range, rollup, sort, sum } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { listAll, listSome, plural } from '../../base/format.js';
import { atEachSize, withAssumedServers } from '../../catalog/assumed-servers.js';
import { type Catalog, catalogOf, renameServer, type Server } from '../../catalog/catalog.js';
import type { History, LineCounts } from '../../clients/history.js';
import { type Conversation, warningsOn } from '../../clients/history.js';
import { EAGER } from '../../policies/eager.js';
import { defaultPolicies, type PolicyChoice, parsePolicies, plainnessOf } from '../../policies/policies.js';
import type { Model } from '../../providers/model-record.js';
import { type Bounds, boundsOf } from '../shared/context.js';
import { identityOfPolicy, type PolicyIdentity } from '../shared/policy-result.js';
import { type Bill, billOf, modelFinder } from './bill.js';
import { inCatalogsNames } from './habits.js';
import { identitiesIn, KnownServers, withListedTools } from './identities.js';
import { SetupFinder } from './past-setup.js';
import { type Replayed, replaySegment, type SegmentResult, segmentsOf } from './segment.js';
import { FEWEST_SESSIONS, type ServerUse, serverUses, sessionKey, sessionsOf, sessionsPerMonthOf } from './uses.js';

export interface ReplayOptions {
  /** The user's own servers. */
  readonly catalog?: Catalog;
  /** By a server's name in the transcripts, the server that it is. */
  readonly identities?: Readonly<Record<string, Server>>;
  /** Dollars are then only a measure of usage. */
  readonly subscription?: boolean;
  /** Servers to fall back on where a transcript has one with the same tools. */
  readonly bundled?: readonly Server[];
  readonly policies?: readonly PolicyChoice[];
  /** Records for models that toolsim does not know, or knows at other prices. */
  readonly models?: readonly Model[];
  /** Leaves the cache to the clock, as a forecast must, and ignores the hits and misses that really happened. */
  readonly isBlind?: boolean;
}

export interface ReplayedPolicy extends PolicyIdentity {
  /** An eager session does not list its servers, so deferring may save more than it shows. */
  readonly status: 'estimate' | 'upper-bound' | 'unknown';
  readonly requests: number | null;
  readonly sessionInputTokens: number | null;
  /** The bill, and what this policy would have changed. */
  readonly usd: number | null;
  /** If the unknown tools are as small, or as large, as bundled ones. Null where all are sized. */
  readonly usdRange: Bounds | null;
  /** Against the sessions as they ran. */
  readonly addedSeconds: number | null;
}

/** The part of a history that is one project's or one person's, or began in one month. */
export interface ReplayedPart {
  readonly name: string;
  readonly sessions: number;
  /** Null where none of its models has a price. */
  readonly billedUsd: number | null;
  readonly toolsUsd: number | null;
  /** In the order of `policies`. */
  readonly usd: readonly (number | null)[];
}

export interface Replay {
  readonly sessions: number;
  readonly lines: LineCounts;
  readonly billed: Bill;
  /** The dates of the first request and the last. */
  readonly period: { readonly from: string; readonly to: string } | null;
  /** The bill of 30 days, at the pace of these sessions. */
  readonly usdPerMonth: number | null;
  /** What the bill would have been lower by without any deferrable tool. */
  readonly toolsUsd: number | null;
  /** If the unknown tools are as small, or as large, as bundled ones. Null where all are known. */
  readonly toolsUsdRange: Bounds | null;
  /** Some eager sessions may have had servers that they never named, so tools cost at least that much. */
  readonly mayHideServers: boolean;
  /** The part of `toolsUsd` that is no one server's: the client's deferrable built-ins, and its means of searching. */
  readonly builtinsUsd: number | null;
  /** The policy that would have cost least, and what it would have saved. */
  readonly best: { readonly policy: string; readonly savedUsd: number } | null;
  readonly isSubscription: boolean;
  /** The simulation of the policy that really ran, against the bill. Null where no model is known. */
  readonly actual: {
    readonly policies: readonly string[];
    readonly usd: number;
    readonly inputUsd: number;
    readonly inputErrorPercent: number;
    readonly errorPercent: number;
  } | null;
  readonly policies: readonly ReplayedPolicy[];
  readonly projects: readonly ReplayedPart[];
  readonly months: readonly ReplayedPart[];
  readonly sources: readonly ReplayedPart[];
  /** `usd` is what the bill would have been lower by without that server's definitions, names and instructions. */
  readonly servers: readonly (ServerUse & { readonly usd: number | null; readonly isEstimated: boolean })[];
  readonly unsizedServers: readonly string[];
  /** The catalog's servers that some session did not have. `policies` counts them in every session, and `actual` does not. */
  readonly addedServers: readonly string[];
  readonly incomplete: boolean;
  readonly notes: readonly string[];
  /** How the tools were sized. */
  readonly details: readonly string[];
  readonly warnings: readonly string[];
}

/** A catalog whose tools are this much larger than a request cannot have been in it. */
const MOST_OVERSIZE = 0.1;

/** What past sessions were billed, and what they would have cost under each policy. */
export function replay(past: History, options: ReplayOptions = {}): Replay {
  const { catalog = catalogOf([]), bundled = [], identities = {}, isBlind } = options;
  const others = [Object.entries(identities).map(([name, server]) => renameServer(server, name)), bundled];
  const known = new KnownServers([catalog.servers, ...others]);
  const history = withListedTools(past, known);
  const isFromApi = history.conversations.every(({ client }) => client.isOwnApp);
  const policies = parsePolicies(
    options.policies ??
      greatest(
        unique(history.conversations.map(({ client }) => client)).map(defaultPolicies),
        ({ length }) => length,
      ) ??
      [],
  );
  const modelOf = modelFinder(options.models);
  const responses = history.conversations.flatMap((conversation) => conversation.responses);
  const billed = billOf(responses, modelOf);
  const segments = segmentsOf(history, modelOf);
  const dependsOnSize = ({ unknown, unknownTools }: SegmentResult): boolean =>
    catalog.missing.length + unknown.length + unknownTools.length > 0;
  const typical: SegmentResult[] = [];
  const { typical: results, ends } = atEachSize(
    (size) => {
      const finder = new SetupFinder(withAssumedServers(catalog, size).servers, others, history.seen, size);
      return segments.map((segment, index) => {
        const known = typical[index];
        const result = known && !dependsOnSize(known) ? known : replaySegment(segment, finder, policies, isBlind);
        typical[index] ??= result;
        return result;
      });
    },
    (all) => all.some(dependsOnSize),
  );
  const named = (key: 'unknown' | 'unknownTools' | 'added'): string[] =>
    unique(results.flatMap((result) => result[key])).sort();
  const unsizedServers = unique([...named('unknown'), ...catalog.missing.map(({ name }) => name)]).sort();
  const unknownTools = named('unknownTools');

  const eager = results.filter(
    ({ policy }, index) => policy === 'eager' && !at(segments, index).evidence.conversation.sent,
  );
  // An eager session names only the servers that it calls.
  const mayHideServers = eager.some(
    ({ spareTokens, unknown }) => unknown.length > 0 || (catalog.servers.length === 0 && spareTokens > 0),
  );
  const isMisfit =
    isFromApi &&
    (catalog.servers.length === 0 ||
      eager.some(({ spareTokens, recordedTokens }) => -spareTokens > MOST_OVERSIZE * recordedTokens));
  const statuses = policies.map(({ kind }): ReplayedPolicy['status'] => {
    if (results.length === 0 || (isMisfit && results.some(({ policy }) => policy !== kind))) return 'unknown';
    return mayHideServers && kind !== EAGER.kind ? 'upper-bound' : 'estimate';
  });
  const change = (of: readonly SegmentResult[], index: number, key: keyof Replayed): number =>
    sum(of, (result) => at(result.policies, index)[key] - result.actual[key]);
  const actual = (key: keyof Replayed): number => sum(results, (result) => result.actual[key]);
  // Further passes and web searches are not simulated, and are the same under every policy.
  const beside = (key: 'usd' | 'inputUsd'): number =>
    sum(responses, (response) => {
      if (response.otherPasses.length + response.webSearches === 0) return 0;
      const simulated = {
        ...response,
        otherPasses: response.otherPasses.filter(({ isSearch }) => isSearch),
        webSearches: 0,
      };
      return (billOf([response], modelOf)[key] ?? 0) - (billOf([simulated], modelOf)[key] ?? 0);
    });
  const [usd, inputUsd] = [
    actual('usd') + beside('usd'),
    sum(results, (result) => result.inputUsd) + beside('inputUsd'),
  ];

  const isPriced = results.length > 0 && !isMisfit;
  const toolsUsdOf = (of: readonly SegmentResult[]): number | null =>
    isPriced ? sum(of, ({ toolsUsd }) => toolsUsd) : null;
  const resultsOf = rollup(
    range(segments.length),
    (indexes) => permute(results, indexes),
    (index) => at(segments, index).evidence.conversation,
  );
  const bills = new Map(
    history.conversations.map((conversation) => [conversation, billOf(conversation.responses, modelOf).usd]),
  );
  const partsBy = (nameOf: (conversation: Conversation) => string | undefined): ReplayedPart[] =>
    groups(history.conversations, nameOf).map(([name = 'unknown', own]) => {
      const replayed = own.flatMap((conversation) => resultsOf.get(conversation) ?? []);
      const billedUsd = own.every((conversation) => bills.get(conversation) === null)
        ? null
        : sum(own, (conversation) => bills.get(conversation));
      return {
        name,
        sessions: unique(own.map(sessionKey)).length,
        billedUsd,
        toolsUsd: billedUsd === null ? null : toolsUsdOf(replayed),
        usd: statuses.map((status, index) =>
          status === 'unknown' || billedUsd === null ? null : billedUsd + change(replayed, index, 'usd'),
        ),
      };
    });
  const byBill = (parts: ReplayedPart[]): ReplayedPart[] => sort(parts, ({ billedUsd }) => -(billedUsd ?? 0));
  const identified = identitiesIn(history, known);
  const nameOf = (sent: string): string => identified.get(sent)?.name ?? sent;
  const serverUsd = rollup(
    results.flatMap((result) => [...result.serverUsd]),
    (own) => sum(own, ([, saved]) => saved),
    ([name]) => nameOf(name),
  );
  const estimated = new Set([...unsizedServers, ...unknownTools.map((key) => key.replace(/\/.*/, ''))].map(nameOf));
  const toolsUsd = toolsUsdOf(results);
  const changes = policies.map((_, index) =>
    at(statuses, index) === 'unknown' ? undefined : change(results, index, 'usd'),
  );
  const best = least(
    range(policies.length).filter((index) => changes[index] !== undefined),
    (a, b) =>
      (at(changes, a) as number) - (at(changes, b) as number) ||
      plainnessOf(at(policies, a)) - plainnessOf(at(policies, b)),
  );
  const [from, to] = extent(responses, ({ seconds }) => seconds).map((seconds) => dateOf(seconds));
  const sizedFrom = unique(results.flatMap((result) => result.sizedFrom)).filter((server) => bundled.includes(server));
  const sessions = sessionsOf(history);
  const perMonth = sessionsPerMonthOf(sessions);

  return {
    sessions: sessions.length,
    lines: history.counts,
    billed,
    period: from && to ? { from, to } : null,
    usdPerMonth:
      perMonth && billed.usd !== null && sessions.length >= FEWEST_SESSIONS
        ? (billed.usd * perMonth) / sessions.length
        : null,
    toolsUsd,
    toolsUsdRange: ends.length > 0 ? boundsOf([results, ...ends].map(toolsUsdOf)) : null,
    mayHideServers: mayHideServers && !isFromApi,
    builtinsUsd: toolsUsd === null ? null : Math.max(0, toolsUsd - sum(serverUsd.values())),
    best: best === undefined ? null : { policy: at(policies, best).name, savedUsd: -(changes[best] as number) },
    isSubscription: options.subscription ?? false,
    actual:
      billed.usd && billed.inputUsd
        ? {
            policies: unique(results.map(({ policy }) => policy)),
            usd,
            inputUsd,
            inputErrorPercent: 100 * (inputUsd / billed.inputUsd - 1),
            errorPercent: 100 * (usd / billed.usd - 1),
          }
        : null,
    policies: policies.map((policy, index) => {
      const status = at(statuses, index);
      const ifKnown = (figure: number): number | null => (status === 'unknown' ? null : figure);
      const costIn = (of: readonly SegmentResult[]): number | null =>
        ifKnown((billed.usd ?? 0) + change(of, index, 'usd'));
      return {
        ...identityOfPolicy(policy),
        status,
        requests: ifKnown(sum(results, (result) => at(result.policies, index).requests)),
        sessionInputTokens: ifKnown(sum(results, (result) => at(result.policies, index).contextTokens)),
        usd: costIn(results),
        usdRange: ends.length > 0 ? boundsOf([results, ...ends].map(costIn)) : null,
        addedSeconds: ifKnown(change(results, index, 'waitSeconds')),
      };
    }),
    projects: byBill(partsBy(({ project }) => project)),
    months: sort(
      partsBy(({ responses: [first] }) => dateOf(first?.seconds)?.slice(0, 7)),
      ({ name }) => name,
    ),
    sources: history.conversations.some(({ source }) => source) ? byBill(partsBy(({ source }) => source)) : [],
    servers: sort(
      serverUses(isFromApi ? inCatalogsNames(history, catalog) : sessions, nameOf).map((use) => ({
        ...use,
        usd: isPriced ? (serverUsd.get(use.server) ?? null) : null,
        isEstimated: estimated.has(use.server),
      })),
      (use) => -(use.usd ?? 0),
    ),
    unsizedServers,
    addedServers: named('added'),
    incomplete: billed.unpriced.length + billed.unknownModifiers.length > 0 || isMisfit,
    notes: [
      ...notesOnBill(billed),
      isMisfit && 'Incomplete: to price another policy, give the tools that these requests sent as --catalog.',
      mayHideServers &&
        !isFromApi &&
        'A session that sent every tool up front names only the servers that it called, so tools may have cost more than shown.',
    ].filter((note) => note !== false),
    details: [
      unsizedServers.length > 0 &&
        `The sizes of ${listAll(unsizedServers)} are estimated from typical tools. To measure them, run toolsim capture and give its file as --catalog.`,
      unknownTools.length > 0 && `Not in their server's profile, and so estimated: ${listAll(unknownTools)}.`,
      sizedFrom.length > 0 &&
        `Sized from bundled profiles: ${sizedFrom.map(({ name, source }) => `${name} ${source?.version ?? ''}`.trim()).join(', ')}.`,
      !isFromApi &&
        'Built-ins take the sizes of the nearest recorded client, and any that it lacks count as nothing. Compactions stay where they happened; transcripts do not hold their cost.',
    ].filter((note) => note !== false),
    warnings: [...catalog.warnings, ...warningsOn(history)],
  };
}

function dateOf(seconds = Number.NaN): string | undefined {
  return new Date(1000 * seconds).toJSON()?.slice(0, 10);
}

function notesOnBill({ unpriced, unknownModifiers, placeholders }: Bill): (string | false)[] {
  return [
    ...unpriced.map(
      ({ model, requests }) =>
        `Incomplete: ${model} is unpriced, so its ${plural(requests, 'request')} add tokens but no dollars. Give its record with --model-file.`,
    ),
    unknownModifiers.length > 0 &&
      `Incomplete: the price of ${listSome(unknownModifiers, 5)} is not known, so the standard one is used.`,
    placeholders > 0 &&
      `Older clients did not log the output of ${plural(placeholders, 'request')}, so the real bill was higher.`,
  ];
}
