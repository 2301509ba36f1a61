import { groups, permute, range, sort, sum } from 'd3-array';
import { at, cached, unique } from '../../base/collections.js';
import { listSome, plural } from '../../base/format.js';
import { atEachSize, withAssumedServers } from '../../catalog/assumed-servers.js';
import { type Catalog, catalogOf, type Server } from '../../catalog/catalog.js';
import type { History, LineCounts } from '../../clients/history.js';
import { warningsOn } from '../../clients/history.js';
import { EAGER } from '../../policies/eager.js';
import { defaultPolicies, type PolicyChoice, parsePolicies } from '../../policies/policies.js';
import type { Model } from '../../providers/model-record.js';
import { lookUpModel } from '../../providers/providers.js';
import { type Bounds, boundsOf } from '../shared/context.js';
import { identityOfPolicy, type PolicyIdentity } from '../shared/policy-result.js';
import { type Bill, billOf, type ModelFinder } from './bill.js';
import { SetupFinder } from './past-setup.js';
import { type Replayed, replaySegment, type Segment, type SegmentResult, segmentsOf } from './segment.js';
import { type ServerUse, serverUses, sessionsOf } from './uses.js';

export interface ReplayOptions {
  /** The user's own servers. */
  readonly catalog?: Catalog;
  /** Servers to fall back on where a transcript has one of the same name. */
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

/** The part of a history that is in one project, or began in one month. */
export interface ReplayedPart {
  readonly name: string;
  readonly sessions: number;
  readonly billedUsd: number;
  /** In the order of `policies`. */
  readonly usd: readonly (number | null)[];
}

export interface Replay {
  readonly sessions: number;
  readonly lines: LineCounts;
  readonly billed: Bill;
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
  readonly servers: readonly ServerUse[];
  readonly unsizedServers: readonly string[];
  /** The catalog's servers that some session did not have. `policies` counts them in every session, and `actual` does not. */
  readonly addedServers: readonly string[];
  readonly incomplete: boolean;
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

/** The user's own records come before the bundled ones. */
export function modelFinder(own: readonly Model[] = []): ModelFinder {
  const models = new Map<string, Model | null>();
  return (id) => cached(models, id, () => lookUpModel(id, own) ?? lookUpModel(id) ?? null) ?? undefined;
}

/** A catalog whose tools are this much larger than a request cannot have been in it. */
const MOST_OVERSIZE = 0.1;

/** What past sessions were billed, and what they would have cost under each policy. */
export function replay(history: History, options: ReplayOptions = {}): Replay {
  const { catalog = catalogOf([]), bundled = [], isBlind } = options;
  const isFromApi = history.conversations.every(({ client }) => client.isOwnApp);
  const policies = parsePolicies(options.policies ?? defaultPolicies(history.conversations.at(-1)?.client));
  const modelOf = modelFinder(options.models);
  const responses = history.conversations.flatMap((conversation) => conversation.responses);
  const billed = billOf(responses, modelOf);
  const segments = segmentsOf(history, modelOf);
  const { typical: results, ends } = atEachSize(
    (size) => {
      const finder = new SetupFinder(withAssumedServers(catalog, size).servers, bundled, size);
      return segments.map((segment) => replaySegment(segment, finder, policies, isBlind));
    },
    (typical) =>
      catalog.missing.length > 0 ||
      typical.some(({ unknown, unknownTools }) => unknown.length + unknownTools.length > 0),
  );
  const named = (key: 'unknown' | 'unknownTools' | 'added'): string[] =>
    unique(results.flatMap((result) => result[key])).sort();
  const unsizedServers = unique([...named('unknown'), ...catalog.missing.map(({ name }) => name)]).sort();
  const unknownTools = named('unknownTools');

  const eager = results.filter(({ policy }) => policy === 'eager');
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
    sum(responses, (response) =>
      response.otherPasses.length + response.webSearches > 0
        ? (billOf([response], modelOf)[key] ?? 0) -
          (billOf([{ ...response, otherPasses: [], webSearches: 0 }], modelOf)[key] ?? 0)
        : 0,
    );
  const [usd, inputUsd] = [actual('usd') + beside('usd'), actual('inputUsd') + beside('inputUsd')];
  const bills = segments.map((segment) => billOf(segment.responses, modelOf).usd);
  const partsBy = (nameOf: (segment: Segment) => string): ReplayedPart[] =>
    groups(range(segments.length), (index) => nameOf(at(segments, index))).map(([name, indexes]) => {
      const own = permute(segments, indexes);
      const billedUsd = sum(permute(bills, indexes));
      return {
        name,
        sessions: unique(own.map(({ evidence: { conversation } }) => conversation.sessionId ?? conversation)).length,
        billedUsd,
        usd: statuses.map((status, index) =>
          status === 'unknown' ? null : billedUsd + change(permute(results, indexes), index, 'usd'),
        ),
      };
    });
  const sizedFrom = unique(results.flatMap((result) => result.sizedFrom)).filter((server) => bundled.includes(server));
  const sessions = sessionsOf(history);

  return {
    sessions: sessions.length,
    lines: history.counts,
    billed,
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
      const known = (figure: number): number | null => (status === 'unknown' ? null : figure);
      const costIn = (of: readonly SegmentResult[]): number | null =>
        known((billed.usd ?? 0) + change(of, index, 'usd'));
      return {
        ...identityOfPolicy(policy),
        status,
        requests: known(sum(results, (result) => at(result.policies, index).requests)),
        sessionInputTokens: known(sum(results, (result) => at(result.policies, index).contextTokens)),
        usd: costIn(results),
        usdRange: ends.length > 0 ? boundsOf([results, ...ends].map(costIn)) : null,
        addedSeconds: known(change(results, index, 'waitSeconds')),
      };
    }),
    projects: sort(
      partsBy(({ evidence }) => evidence.conversation.project ?? 'unknown'),
      ({ billedUsd }) => -billedUsd,
    ),
    months: sort(partsBy(monthOf), ({ name }) => name),
    servers: serverUses(sessions),
    unsizedServers,
    addedServers: named('added'),
    incomplete: unsizedServers.length + billed.unpriced.length + billed.unknownModifiers.length > 0 || isMisfit,
    notes: [
      ...notesOnBill(billed),
      isMisfit && 'Incomplete: to price another policy, give the tools that these requests sent as --catalog.',
      unsizedServers.length > 0 &&
        `Incomplete: there are no definitions for ${listSome(unsizedServers, 5)}, so their tools get a range from the bundled servers. Run toolsim capture, and pass its file as --catalog.`,
      unknownTools.length > 0 && `Not in their server's profile, and so given a range: ${listSome(unknownTools, 5)}.`,
      mayHideServers &&
        !isFromApi &&
        'An eager session names only the servers that it calls, so lazy may save more. Give all of yours as --catalog.',
      sizedFrom.length > 0 &&
        `Sized from the bundled profile of the same name: ${sizedFrom.map(({ name, source }) => `${name} ${source?.version ?? ''}`.trim()).join(', ')}.`,
      !isFromApi &&
        'Built-ins take the sizes of the nearest recorded client, and any that it lacks count as nothing. Compactions stay where they happened; transcripts do not hold their cost.',
    ].filter((note) => note !== false),
    warnings: [...catalog.warnings, ...warningsOn(history)],
  };
}

function monthOf({ responses }: Segment): string {
  const { seconds } = at(responses, 0);
  return (seconds > 0 && new Date(1000 * seconds).toJSON()?.slice(0, 7)) || 'unknown';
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
      `${plural(placeholders, 'request')} logged a placeholder for the output, so the real bill was higher. A saved workload leaves those counts out.`,
  ];
}
