import type { JsonObject } from '../base/values.js';
import type { Size } from '../tokens/size.js';

/** Word to frequency, in alphabetical order. */
export type WordCounts = Readonly<Record<string, number>>;

/** A searchable field: its text, or in a profile its words alone. */
export type Field = string | WordCounts;

export interface Argument {
  readonly name: string;
  readonly description: Field;
}

/** Traits of a schema for which some clients drop the tool. */
export const FAULTS = ['root-union', 'argument-name', 'unknown-type', 'typeless-schema'] as const;
export type Fault = (typeof FAULTS)[number];

/** The size of something whose text a client may cut, at each cap that was measured. */
export interface CappedSizes {
  /** The length of the text that the cap applies to. */
  readonly textChars: number;
  /** In rising order of cap, from 0 to `textChars`. */
  readonly sizes: readonly (Size & { readonly cap: number })[];
}

interface ToolBase {
  readonly name: string;
  readonly alwaysLoad?: boolean;
  /** `_meta["anthropic/maxResultSizeChars"]`, where it is a positive number. */
  readonly maxResultChars?: number;
}

export interface TextTool extends ToolBase {
  readonly description: string;
  readonly searchHint?: string;
  readonly inputSchema: JsonObject;
  /** The dump gives none, so `inputSchema` is an empty stand-in. */
  readonly hasNoSchema?: boolean;
  readonly meta: JsonObject;
}

export interface ProfiledTool extends ToolBase {
  readonly description: WordCounts;
  readonly searchHint?: WordCounts;
  readonly arguments: readonly { readonly name: string; readonly description: WordCounts }[];
  readonly faults?: readonly Fault[];
  /** o200k tokens of the name under each way of naming. */
  readonly nameTokens: { readonly bare: number; readonly mcp: number };
  /** The definition as given, under its bare name. */
  readonly bare: Size;
  /** The definition as Claude Code rewrites it. */
  readonly mcp: CappedSizes;
}

export type Tool = TextTool | ProfiledTool;

export interface Source {
  readonly package?: string;
  readonly version?: string;
  readonly capturedAt?: string;
  /** Credit for a dump that somebody else made. */
  readonly credit?: string;
}

export interface Server {
  readonly name: string;
  readonly source?: Source;
  readonly hasResources: boolean;
  /** True pins every tool. False overrules the tools' own pins. */
  readonly alwaysLoad?: boolean;
  /** Where the user's client is configured to start it. */
  readonly scope?: 'user' | 'project';
  /** Holds the tools of a client's request that belong to no server, and so may be its built-ins. */
  readonly isRestOfRequest?: boolean;
  readonly instructions?: string | CappedSizes;
  readonly tools: readonly Tool[];
}

/** What the user's environment and settings really give. */
export interface Setup {
  readonly policy: string;
  readonly reason: string;
  /** True where no value of ENABLE_TOOL_SEARCH would change it. */
  readonly forced?: boolean;
  /** Where they name a model that is known. */
  readonly model?: string;
  readonly descriptionCap?: number;
  readonly maxResultTokens?: number;
}

export interface MissingServer {
  readonly name: string;
  readonly reason: string;
}

export interface Catalog {
  readonly servers: readonly Server[];
  /** Servers that belong here but could not be sized. Any result is then incomplete. */
  readonly missing: readonly MissingServer[];
  readonly setup?: Setup;
  /** What a reader of any result should know about where the servers came from. */
  readonly notes?: readonly string[];
  readonly warnings: readonly string[];
}

export function hasText(tool: Tool): tool is TextTool {
  return typeof tool.description === 'string';
}

/** `SERVER/TOOL`, by which flags, scripts and reports identify a tool. */
export function toolKey(tool: { readonly server: string; readonly name: string }): string {
  return `${tool.server}/${tool.name}`;
}

export function catalogOf(servers: readonly Server[]): Catalog {
  return { servers, missing: [], warnings: [] };
}
