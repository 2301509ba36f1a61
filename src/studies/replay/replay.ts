import { sum } from 'd3-array';
import { at, cached, unique } from '../../base/collections.js';
import { formatCount, listSome, plural } from '../../base/format.js';
import { type Catalog, catalogOf, type Server } from '../../catalog/catalog.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { DEFAULT_POLICIES, type PolicyChoice, parsePolicies } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import type { History, LineCounts, Response } from '../../vendors/history.js';
import { lookUpModel } from '../../vendors/models.js';
import type { Model } from '../../vendors/records.js';
import { identityOfPolicy, type PolicyIdentity } from '../shared/policy-result.js';
import { type Bill, billOf } from './bill.js';
import { evidenceIn } from './evidence.js';
import { type ServerUse, serverUses, sessionsOf } from './habits.js';
import { SetupFinder } from './past-setup.js';
import { type Replayed, replaySegment, type Segment, type SegmentResult } from './segment.js';

export interface ReplayOptions {
  /** The user's own servers. */
  readonly catalog?: Catalog;
  /** Servers to fall back on where a transcript has one of exactly the same name. */
  readonly bundled?: readonly Server[];
  readonly policies?: readonly PolicyChoice[];
  /** Records for models that toolsim does not know, or knows at other prices. */
  readonly models?: readonly Model[];
}

export interface ReplayedPolicy extends PolicyIdentity {
  /** With a server unsized, what it adds up front or to the threshold's count is not known. */
  readonly status: 'estimate' | 'lower-bound' | 'upper-bound' | 'unknown';
  readonly requests: number | null;
  readonly sessionInputTokens: number | null;
  readonly usd: number | null;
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
  } | null;
  readonly policies: readonly ReplayedPolicy[];
  readonly servers: readonly ServerUse[];
  readonly unsizedServers: readonly string[];
  /** The catalog's servers that some session did not have. `policies` counts them in every session, and `actual` does not. */
  readonly addedServers: readonly string[];
  readonly incomplete: boolean;
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

/** What past sessions were billed, and what they would have cost under each policy. */
export function replay(history: History, options: ReplayOptions = {}): Replay {
  const { catalog = catalogOf([]), bundled = [], policies: names = DEFAULT_POLICIES } = options;
  const policies = parsePolicies(names);
  const models = new Map<string, Model | null>();
  const modelOf = (id: string): Model | undefined =>
    cached(models, id, () => lookUpModel(id, options.models ?? []) ?? lookUpModel(id) ?? null) ?? undefined;
  const billed = billOf(
    history.conversations.flatMap(({ responses }) => responses),
    modelOf,
  );

  const finder = new SetupFinder(catalog.servers, bundled);
  const results = segmentsOf(history, modelOf).map((segment) => replaySegment(segment, finder, policies));
  // An eager session names only the servers that it calls.
  const mayHideServers =
    catalog.servers.length === 0 && results.some(({ policy, hasSpareRoom }) => policy === 'eager' && hasSpareRoom);
  const unsizedServers = unique([
    ...results.flatMap(({ unsized }) => unsized),
    ...catalog.missing.map(({ name }) => name),
  ]).sort();
  const total = (pick: (result: SegmentResult) => Replayed, key: keyof Replayed): number =>
    sum(results, (result) => pick(result)[key]);
  const inputUsd = total(({ actual }) => actual, 'inputUsd');
  const sizedFromBundled = unique(results.flatMap(({ sizedFrom }) => sizedFrom)).filter((server) =>
    bundled.includes(server),
  );
  const addedServers = unique(results.flatMap(({ added }) => added)).sort();
  const sessions = sessionsOf(history);

  return {
    sessions: sessions.length,
    lines: history.counts,
    billed,
    actual: billed.inputUsd
      ? {
          policies: unique(results.map(({ policy }) => policy)),
          usd: total(({ actual }) => actual, 'usd'),
          inputUsd,
          inputErrorPercent: 100 * (inputUsd / billed.inputUsd - 1),
        }
      : null,
    policies: policies.map((policy, index) => {
      const status = statusOf(policy, results, catalog.missing.length > 0, mayHideServers);
      const figure = (key: keyof Replayed): number | null =>
        status === 'unknown' ? null : total((result) => at(result.policies, index), key);
      return {
        ...identityOfPolicy(policy),
        status,
        requests: figure('requests'),
        sessionInputTokens: figure('contextTokens'),
        usd: figure('usd'),
      };
    }),
    servers: serverUses(sessions),
    unsizedServers,
    addedServers,
    incomplete: unsizedServers.length > 0 || billed.unpriced.length > 0,
    notes: [
      unsizedServers.length > 0 &&
        `Incomplete: there are no definitions for ${listSome(unsizedServers, 5)}. Run toolsim capture, and pass its file as --catalog.`,
      ...billed.unpriced.map(
        ({ model, requests }) =>
          `Incomplete: ${model} is unpriced, so its ${plural(requests, 'request')} add tokens but no dollars. Give its record with --model-file.`,
      ),
      mayHideServers &&
        'An eager session names only the servers that it calls, so lazy may save more. Give all of yours as --catalog.',
      sizedFromBundled.length > 0 &&
        `Sized from the bundled profile of the same name: ${sizedFromBundled.map(({ name, source }) => `${name} ${source?.version ?? ''}`.trim()).join(', ')}.`,
      'Built-ins take the sizes of the nearest recorded client, and any that it lacks count as nothing. Compactions stay where they happened; transcripts do not hold their cost.',
    ].filter((note) => note !== false),
    warnings: [...catalog.warnings, ...skippedLines(history.counts)],
  };
}

function skippedLines({ unknownType, unreadable }: LineCounts): string[] {
  return unknownType + unreadable > 0
    ? [`Skipped ${plural(unknownType, 'line')} of unknown type and ${formatCount(unreadable)} cut short or unreadable.`]
    : [];
}

/** An unsized server is in the bill of the policy that ran, and missing from the other. */
function statusOf(
  { kind }: Policy,
  results: readonly SegmentResult[],
  hasMissing: boolean,
  mayHideServers: boolean,
): ReplayedPolicy['status'] {
  const open = results.filter(({ unsized }) => hasMissing || unsized.length > 0);
  if (results.length === 0) return 'unknown';
  if (kind === EAGER.kind) return open.length > 0 ? 'lower-bound' : 'estimate';
  if (open.length === 0 && !mayHideServers) return 'estimate';
  if (kind !== LAZY.kind) return 'unknown';
  return mayHideServers || open.some(({ policy }) => policy !== 'lazy') ? 'upper-bound' : 'estimate';
}

function segmentsOf(history: History, modelOf: (id: string) => Model | undefined): Segment[] {
  return evidenceIn(history).flatMap((evidence) => {
    const runs: Response[][] = [];
    for (const response of evidence.conversation.responses) {
      const run = runs.at(-1);
      if (run && at(run, 0).model === response.model) run.push(response);
      else runs.push([response]);
    }
    return runs.flatMap((responses) => {
      const model = modelOf(at(responses, 0).model);
      return model ? { responses, model, evidence } : [];
    });
  });
}
