// Past sessions, reduced to figures and names. Each client's logs are read into this.

import { sort, sum } from 'd3-array';
import { formatCount, plural } from '../base/format.js';
import type { JsonObject } from '../base/values.js';
import type { CappedSize, Tool } from '../catalog/catalog.js';
import type { Billing } from '../providers/usage.js';
import type { Client } from './records.js';

/** One billed request. It keeps figures and tool names, and none of the transcript's text. */
export interface Response extends Billing {
  readonly model: string;
  /** Since 1970. NaN where the log gives no time that can be read. */
  readonly seconds: number;
  /** When its last line was written. */
  endSeconds: number;
  startsTurn: boolean;
  readonly followsCompaction: boolean;
  /** The tools that it called, searches included. */
  calls: readonly string[];
  /** The server tools whose calls gave an error. */
  failedCalls: readonly string[];
  /** It did nothing but search for tools. */
  isOnlySearch?: boolean;
  /** The tools that its searches returned. */
  loads: readonly string[];
}

/** The main conversation of one file, or one subagent's. */
export interface Conversation {
  readonly sessionId: string | undefined;
  readonly isSubagent: boolean;
  /** The nearest record of the client that ran it, and that client's own version. */
  readonly client: Client;
  version?: string;
  /** The folder in which it ran. */
  project: string | undefined;
  /** The person or machine that it came from, where the user named several. */
  readonly source?: string;
  /** The names that the client listed as deferred. */
  readonly listed: Set<string>;
  /** The servers that it listed as deferred, where it lists no tools. */
  readonly listedServers?: ReadonlySet<string>;
  /** The names of the definitions in its requests, where the log holds them. */
  sent?: ReadonlySet<string>;
  /** The names that the client withdrew before the end. */
  withdrawn?: ReadonlySet<string>;
  /** The length of what the user typed before the first request. */
  firstPromptChars?: number;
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
  /** Not JSON, as the last line of a session still running can be, or with a usage that cannot be read. */
  unreadable: number;
}

/** What the logs show of servers. It is kept as sizes, so that none of its text can reach an output. */
export interface Seen {
  /** By sent name, the latest definition of each server's tool. */
  readonly tools: ReadonlyMap<string, Tool>;
  /** By the server's name as sent. */
  readonly instructions: ReadonlyMap<string, CappedSize>;
}

/** Reads one product's logs. */
export interface LogReader {
  startFile?(): void;
  /**
   * Takes a line, or gives false where it is not this product's.
   * @param folder The name of the file's folder.
   */
  add(line: JsonObject, folder: string): boolean;
  finish(): Conversation[];
  readonly seen?: Seen;
}

export interface History {
  readonly conversations: readonly Conversation[];
  readonly counts: Readonly<LineCounts>;
  readonly seen?: Seen;
  /** The files that gave nothing, each with the cause. */
  readonly skipped?: readonly string[];
}

export function contextTokensOf({ usage }: Response): number {
  return usage.inputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
}

/** Several histories as one. Where each has a name, its conversations are marked with it. */
export function mergeHistories(parts: readonly (readonly [name: string | undefined, History])[]): History {
  const histories = parts.map(([, history]) => history);
  const total = (key: keyof LineCounts): number => sum(histories, ({ counts }) => counts[key]);
  const conversations = parts.flatMap(([source, history]) => history.conversations.map((own) => ({ ...own, source })));
  return {
    conversations: sort(conversations, ({ responses }) => responses[0]?.seconds),
    counts: {
      files: total('files'),
      lines: total('lines'),
      repeated: total('repeated'),
      unknownType: total('unknownType'),
      unreadable: total('unreadable'),
    },
    seen: mergeSeen(histories),
    skipped: histories.flatMap(({ skipped = [] }) => skipped),
  };
}

export function mergeSeen(holders: readonly { readonly seen?: Seen }[]): Seen {
  return {
    tools: new Map(holders.flatMap(({ seen }) => [...(seen?.tools ?? [])])),
    instructions: new Map(holders.flatMap(({ seen }) => [...(seen?.instructions ?? [])])),
  };
}

/** The requests from one time, in seconds, up to another. */
export function historyBetween(history: History, since: number, until: number): History {
  const conversations = history.conversations.map(({ responses, inherited = [], ...rest }) => {
    const earlier = [...inherited, ...responses.filter(({ seconds }) => seconds < since)];
    const kept = responses.filter(({ seconds }) => seconds >= since && seconds < until);
    return { ...rest, responses: kept, inherited: earlier.length > 0 ? earlier : undefined };
  });
  return { ...history, conversations: conversations.filter(({ responses }) => responses.length > 0) };
}

/** What could not be read of a history. */
export function warningsOn({ counts: { unknownType, unreadable }, skipped = [], conversations }: History): string[] {
  const untimed = sum(
    conversations,
    ({ responses }) => responses.filter(({ seconds }) => Number.isNaN(seconds)).length,
  );
  return [
    ...skipped.map((files) => `Not seen: ${files}.`),
    unknownType + unreadable > 0 &&
      `Skipped ${plural(unknownType, 'line')} of unknown type and ${formatCount(unreadable)} cut short or unreadable.`,
    untimed > 0 &&
      `The time of ${plural(untimed, 'request')} cannot be read, so those say nothing of pauses or months. Write it like 2027-01-02T10:00:00Z.`,
  ].filter((warning) => warning !== false);
}
