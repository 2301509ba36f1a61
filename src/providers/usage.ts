// What a request is billed for.

/** The tokens that one request is billed for. `inputTokens` is the uncached part, as in the API. */
export interface BilledTokens {
  readonly inputTokens: number;
  readonly cacheWriteTokens: number;
  readonly cacheReadTokens: number;
  readonly outputTokens: number;
}

/** One pass of a model over a prompt. */
export interface Pass extends BilledTokens {
  readonly model: string;
  readonly hourWriteTokens: number;
  /** It ended in a search that the provider ran, so it is there only where tools are deferred. */
  readonly isSearch?: boolean;
}

/** What a response says of its own cost. */
export interface Billing {
  /** The last pass of the conversation's own model, whose input is the context. */
  usage: Pass;
  /** Any other passes that the response was billed for, such as an advisor's. */
  otherPasses: readonly Pass[];
  /** What changes its prices, each as `key=value`. */
  modifiers: readonly string[];
  webSearches: number;
  /** Its count of output was logged before the output was made. */
  hasPlaceholder: boolean;
}
