import type { Model } from '../providers/model-record.js';
import type { BilledTokens } from '../providers/usage.js';
import type { Totals } from './ledger.js';
import { priceTokens, type Rates } from './price.js';
import { secondsOfRequests } from './time.js';

/** Sums the tokens of requests that have the same rates, so that they are priced and timed once. */
export class Meter implements BilledTokens {
  inputTokens = 0;
  cacheWriteTokens = 0;
  cacheReadTokens = 0;
  outputTokens = 0;
  private requests = 0;

  /** @param isLong Whether its requests pay the rates for a long prompt. */
  constructor(
    private readonly rates: Rates,
    private readonly speed: Model['speed'],
    private readonly isLong: boolean,
  ) {}

  clear(): void {
    this.requests = this.inputTokens = this.cacheWriteTokens = this.cacheReadTokens = this.outputTokens = 0;
  }

  add(usage: BilledTokens): void {
    this.requests++;
    this.inputTokens += usage.inputTokens;
    this.cacheWriteTokens += usage.cacheWriteTokens;
    this.cacheReadTokens += usage.cacheReadTokens;
    this.outputTokens += usage.outputTokens;
  }

  chargeTo(totals: Totals): void {
    if (this.requests === 0) return;
    totals.contextTokens += this.inputTokens + this.cacheWriteTokens + this.cacheReadTokens;
    totals.cacheWriteTokens += this.cacheWriteTokens;
    totals.cacheReadTokens += this.cacheReadTokens;
    totals.outputTokens += this.outputTokens;
    totals.usd += priceTokens(this.rates, this, this.isLong);
    totals.outputUsd += priceTokens(
      this.rates,
      { inputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0, outputTokens: this.outputTokens },
      this.isLong,
    );
    totals.waitSeconds += secondsOfRequests(this.speed, this, this.requests);
  }
}
