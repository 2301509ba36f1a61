import type { Usage } from '../providers/prices.js';
import type { Components } from './plan.js';

export type RequestKind = 'call' | 'reply' | 'search' | 'compaction';

export interface LedgerRow extends Usage {
  /** From 1. A subagent's requests carry the turn of the call that started it. */
  readonly turn: number;
  readonly kind: RequestKind;
  /** `SERVER/TOOL`, for a call to or a search for a deferrable tool. */
  readonly tool?: string;
  /** 0 in the main conversation, 1 in a subagent, and so on. */
  readonly depth: number;
  readonly seconds: number;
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
}

/** The sums over many sessions. They outgrow small integers, which would slow every session if they shared its class. */
export class GrandTotals extends Totals {
  /** Field by field, because this runs once for every session of a sweep. */
  add(other: Totals): void {
    this.requests += other.requests;
    this.searches += other.searches;
    this.misses += other.misses;
    this.unfound += other.unfound;
    this.compactions += other.compactions;
    this.firstRequestTokens += other.firstRequestTokens;
    this.peakTokens += other.peakTokens;
    this.contextTokens += other.contextTokens;
    this.cacheWriteTokens += other.cacheWriteTokens;
    this.cacheReadTokens += other.cacheReadTokens;
    this.outputTokens += other.outputTokens;
    this.loadedTokens += other.loadedTokens;
    this.usd += other.usd;
  }

  dividedBy(count: number): Totals {
    return { ...this, ...Object.fromEntries(Object.entries(this).map(([key, total]) => [key, total / count])) };
  }
}

export interface Observer {
  onRequest?(row: LedgerRow): void;
  /** After the last request of a turn, counted from 0, in the main conversation. */
  onTurnEnd?(turn: number, components: Components, totals: Totals): void;
}

/** A session that cannot go on. */
export class Infeasible extends Error {}
