import { formatCount } from '../base/format.js';
import type { Components } from '../policies/plan.js';
import type { BilledTokens } from '../providers/usage.js';

export type RequestKind = 'call' | 'reply' | 'search' | 'compaction';

export interface LedgerRow extends BilledTokens {
  /** From 1. A subagent's requests carry the turn of the call that started it. */
  readonly turn: number;
  readonly kind: RequestKind;
  /** `SERVER/TOOL`, for a call to or a search for a deferrable tool. */
  readonly tool?: string;
  /** 0 in the main conversation, 1 in a subagent, and so on. */
  readonly depth: number;
  /** When it starts, and how long it takes. */
  readonly seconds: number;
  readonly waitSeconds: number;
  readonly contextTokens: number;
  readonly components: Components;
  readonly usd: number;
}

/** The sums over one session. */
export class Totals {
  requests = 0;
  searches = 0;
  /** Searches that did not return the tool they were for. */
  misses = 0;
  /** Needs that no attempt found. */
  unfound = 0;
  /** 1 if any need was not found. */
  failed = 0;
  compactions = 0;
  firstRequestTokens = 0;
  peakTokens = 0;
  /** Every request's whole context, cached or not. */
  contextTokens = 0;
  cacheWriteTokens = 0;
  cacheReadTokens = 0;
  outputTokens = 0;
  /** Definitions that searches brought in. */
  loadedTokens = 0;
  usd = 0;
  /** The part of `usd` that is for output. */
  outputUsd = 0;
  /** The time that its requests took. */
  waitSeconds = 0;
}

/** The totals that are kept up during a session. Its tokens, dollars and seconds are added at its end. */
export type Counts = Pick<Totals, 'requests' | 'searches' | 'compactions'>;

export interface Observer {
  onRequest?(row: LedgerRow): void;
  /** After the last request of a turn, counted from 0, in the main conversation. Both objects go on changing. */
  onTurnEnd?(turn: number, components: Components, counts: Counts): void;
}

/** A session that cannot go on. */
export class Infeasible extends Error {}

export interface SessionOptions {
  readonly searchSeed?: number;
  /** From 0 to 1. The session starts warm if this is under the warm share. */
  readonly warmDraw?: number;
  readonly observer?: Observer;
  /** What is cached at the start, where that is known. */
  readonly warmTokens?: number;
  /** By step, what the cache holds however long the pause was, where that is known. Infinity keeps all that it had. */
  readonly reads?: readonly (number | undefined)[];
}

export function overflowIn(turn: number, contextTokens: number, windowTokens: number): Infeasible {
  const [needed, window] = [contextTokens, windowTokens].map(formatCount);
  return new Infeasible(`a request in turn ${turn + 1} needs ${needed} tokens, and the window holds ${window}`);
}
