// Past sessions, reduced to figures and names. Each vendor's transcripts are read into this.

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

/** One billed request. It keeps figures and tool names, and none of the transcript's text. */
export interface Response extends Billing {
  readonly model: string;
  readonly seconds: number;
  /** When its last line was written. */
  endSeconds: number;
  readonly startsTurn: boolean;
  readonly followsCompaction: boolean;
  /** The tools that it called, searches included. */
  calls: readonly string[];
  /** The server tools whose calls gave an error. */
  failedCalls: readonly string[];
  /** The tools that its searches returned. */
  loads: readonly string[];
}

/** The main conversation of one file, or one subagent's. */
export interface Conversation {
  readonly sessionId: string | undefined;
  readonly isSubagent: boolean;
  /** It comes from an app's own log of API responses, and not from a client's transcript. */
  readonly isFromApi: boolean;
  version: string | undefined;
  /** The folder in which it ran. */
  project: string | undefined;
  /** The names that the client listed as deferred. */
  readonly listed: Set<string>;
  readonly responses: Response[];
  /** In a fork, the responses that count for its original. */
  readonly inherited?: readonly Response[];
}

export interface LineCounts {
  files: number;
  lines: number;
  /** Further lines of a response already seen, in any file. */
  repeated: number;
  /** Lines of an unknown type that hold usage, and so may be missing from the bill. */
  unknownType: number;
  /** Not JSON, as the last line of a session still running can be. */
  unreadable: number;
}

export interface History {
  readonly conversations: readonly Conversation[];
  readonly counts: Readonly<LineCounts>;
}

export function contextTokensOf({ usage }: Response): number {
  return usage.inputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
}
