import { hasText, type Server, type Tool } from '../catalog/catalog.js';
import type { SentTool } from './sent-tools.js';
import type { ToolTokens } from './sizing.js';

/** Each name in the list is followed by a line break. */
export const LINE_BREAK_TOKENS = 1;

/** A tool that can be deferred, with its sizes in the toolset's encoding. They can be getters, which a spread drops. */
export interface SizedTool extends ToolTokens {
  /** Its index in `Toolset.tools`. */
  readonly id: number;
  readonly server: string;
  readonly name: string;
  readonly sentName: string;
  readonly role: 'mcp' | 'deferrable' | 'resources';
  /** Its line in the list of names. Zero where the baseline's first message already holds it. */
  readonly lineTokens: number;
  /** Pinned by its server's config or its own `_meta`. */
  readonly isPinned: boolean;
  readonly source: Tool;
  readonly owner?: Server;
}

/** A server's tool. It is counted when a size is first read, since `lint` and `search` read those of few tools. */
export class ServerTool implements SizedTool {
  readonly role = 'mcp';
  readonly server: string;
  readonly name: string;
  readonly sentName: string;
  readonly source: Tool;
  readonly owner: Server;
  private known: ToolTokens | undefined;
  private knownLine: number | undefined;

  constructor(
    readonly id: number,
    private readonly sent: SentTool,
    readonly isPinned: boolean,
    private readonly sizeOf: (sent: SentTool) => ToolTokens,
    private readonly lineOf?: (sent: SentTool) => number,
  ) {
    this.server = sent.server.name;
    this.name = sent.tool.name;
    this.sentName = sent.sentName;
    this.source = sent.tool;
    this.owner = sent.server;
  }

  private get size(): ToolTokens {
    this.known ??= this.sizeOf(this.sent);
    return this.known;
  }

  get tokens(): number {
    return this.size.tokens;
  }

  get loadedTokens(): number {
    return this.size.loadedTokens;
  }

  get nameTokens(): number {
    return this.size.nameTokens;
  }

  get lineTokens(): number {
    this.knownLine ??= this.lineOf?.(this.sent) ?? this.nameTokens + LINE_BREAK_TOKENS;
    return this.knownLine;
  }

  /** Text is counted exactly, so this need not count it. */
  get isEstimated(): boolean {
    return !hasText(this.source) && this.size.isEstimated;
  }

  chars(): number {
    return this.size.chars();
  }
}
