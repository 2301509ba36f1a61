// Past sessions, reduced to figures and names. Each vendor's transcripts are read into this.

/** The tokens that one request is billed for. `inputTokens` is the uncached part, as in the API. */
export interface BilledTokens {
  readonly inputTokens: number;
  readonly cacheWriteTokens: number;
  readonly cacheReadTokens: number;
  readonly outputTokens: number;
}

/** One billed request. It keeps figures and tool names, and none of the transcript's text. */
export interface Response {
  readonly model: string;
  readonly seconds: number;
  readonly startsTurn: boolean;
  readonly followsCompaction: boolean;
  usage: BilledTokens & { readonly hourWriteTokens: number };
  /** The tools that it called, searches included. */
  calls: readonly string[];
  /** The tools that its searches returned. */
  loads: readonly string[];
}

/** The main conversation of one file, or one subagent's. */
export interface Conversation {
  readonly sessionId: string | undefined;
  readonly isSubagent: boolean;
  version: string | undefined;
  /** The folder in which it ran. */
  project: string | undefined;
  /** The names that the client listed as deferred. */
  readonly listed: Set<string>;
  readonly responses: Response[];
}

export interface LineCounts {
  files: number;
  lines: number;
  /** Further lines of a response already seen, in any file. */
  repeated: number;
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
