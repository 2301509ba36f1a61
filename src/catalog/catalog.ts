import { unique } from '../base/collections.js';
import type { JsonObject } from '../base/values.js';
import type { Size } from '../tokens/size.js';
import type { RequestFacts } from './request.js';
import type { Setup } from './setup.js';

/** Word to frequency, in alphabetical order. */
export type WordCounts = Readonly<Record<string, number>>;

/** A searchable field: its text, or in a profile its words alone. */
export type Field = string | WordCounts;

export interface Argument {
  readonly name: string;
  readonly description: Field;
}

/** Traits for which some clients drop the tool. */
export const FAULTS = [
  'root-union',
  'argument-name',
  'unknown-type',
  'typeless-schema',
  'tuple-items',
  'app-only',
] as const;
export type Fault = (typeof FAULTS)[number];

/** The size of something whose text a client may cut. */
export interface CappedSize {
  readonly whole: Size;
  /** The length of the text that a cap applies to. */
  readonly textChars: number;
  /** Its size at each shorter cap that was measured. */
  readonly cuts?: Readonly<Record<string, Size>>;
}

/** A tool in one rendering. */
export interface RenderedSize extends CappedSize {
  /** Of the name under which it is sent. */
  readonly name: Size;
}

/** By the name of a rendering that has a form of its own, the tokens of each of its texts, in each encoding that it keeps. */
export type LaidOut = Readonly<Record<string, readonly number[]>>;

interface ToolBase {
  readonly name: string;
  readonly alwaysLoad?: boolean;
  /** `_meta["anthropic/maxResultSizeChars"]`, where it is a positive number. */
  readonly maxResultChars?: number;
}

export interface TextTool extends ToolBase {
  readonly description: string;
  readonly searchHint?: string;
  readonly title?: string;
  readonly outputSchema?: JsonObject;
  /** A request's `input_examples`. */
  readonly examples?: readonly unknown[];
  /** In a request it has both `defer_loading` and `cache_control`. */
  readonly isDeferredAndCached?: boolean;
  readonly inputSchema: JsonObject;
  /** The dump gives none, so `inputSchema` is an empty one. */
  readonly hasNoSchema?: boolean;
  readonly meta: JsonObject;
}

export interface ProfiledTool extends ToolBase {
  readonly description: WordCounts;
  readonly searchHint?: WordCounts;
  readonly arguments: readonly { readonly name: string; readonly description: WordCounts }[];
  readonly faults?: readonly Fault[];
  /** The words of its title and of its top-level arguments' names. */
  readonly headings?: WordCounts;
  readonly laidOut?: LaidOut;
  /** It is made up, for an unknown server. */
  readonly isAssumed?: boolean;
  /** The tool's own name, description and schema, from which a rendering that was not measured is estimated. */
  readonly parts: { readonly name: Size; readonly description: Size; readonly schema: Size };
  /** By the name of the rendering. */
  readonly sizes: Readonly<Record<string, RenderedSize>>;
}

export type Tool = TextTool | ProfiledTool;

export interface Source {
  readonly package?: string;
  readonly version?: string;
  readonly capturedAt?: string;
  /** Credit for a dump that somebody else made. */
  readonly credit?: string;
  /** The dump was taken from a repository, so the server may have instructions that it lacks. */
  readonly isSecondHand?: boolean;
  /** Why the dump may be partial or old. */
  readonly note?: string;
}

export interface ServerOptions {
  /** The tools that are left in read-only mode. */
  readonly readOnly?: readonly string[];
  readonly toolsets?: Readonly<Record<string, readonly string[]>>;
  /** By option, the tools that go when it is given. */
  readonly drops?: Readonly<Record<string, readonly string[]>>;
  /** Options that add tools which the profile lacks, and options that narrow its tools in a way that it does not know. */
  readonly adds?: readonly string[];
  readonly narrows?: readonly string[];
  /** The bundled profile that has every one of its toolsets. */
  readonly whole?: string;
}

/** The tools that a config's entry lets through. */
export interface ToolFilter {
  readonly includeTools?: readonly string[];
  readonly excludeTools: readonly string[];
}

export interface Server {
  readonly name: string;
  readonly source?: Source;
  /** The packages, images and URLs by which a config can name it. */
  readonly answersTo?: readonly string[];
  /** The name under which a profile was measured, where it has since been given another. */
  readonly profiledAs?: string;
  /** In a remembered profile, stands for the command or URL that it was captured from. */
  readonly launchHash?: number;
  readonly hasResources: boolean;
  /** True pins every tool. False overrules the tools' own pins. */
  readonly alwaysLoad?: boolean;
  /** How a bundled server's own options choose among its tools. */
  readonly options?: ServerOptions;
  /** Why these may not be the tools that the user gets. */
  readonly doubt?: { readonly kind: 'upper-bound' | 'lower-bound' | 'guess'; readonly reason: string };
  /** Undefined where the user has no entry to edit, as for a plugin's server. */
  readonly place?: EntryPlace;
  readonly isFromPlugin?: boolean;
  /** Already applied to `tools`. It is kept for a dump that takes this server's place. */
  readonly filter?: ToolFilter;
  /** Where the user's client is configured to start it. */
  readonly scope?: 'user' | 'project';
  /** Holds the tools of a client's request that belong to no server, and so may be its built-ins. */
  readonly isRestOfRequest?: boolean;
  /** A request lists its tools one by one, in no namespace. */
  readonly isUngrouped?: boolean;
  readonly instructions?: string | CappedSize;
  /** In a profile, the words of its instructions, and the size of its own text. */
  readonly words?: WordCounts;
  readonly laidOut?: LaidOut;
  readonly tools: readonly Tool[];
}

/** A server that belongs in a catalog, and whose definitions are not known. */
export interface UnknownServer {
  readonly name: string;
  readonly reason: string;
  /** How many tools it has, where the user or a transcript says. */
  readonly toolCount?: number;
  readonly alwaysLoad?: boolean;
  /** Its config's filter, for a dump that later sizes it. */
  readonly filter?: ToolFilter;
  /** What a transcript shows of it: every tool's name, and perhaps some definitions. */
  readonly seen?: Server;
  /** Stands for what it launches, so that a change to that can be noticed. */
  readonly launchHash?: number;
}

/** Where a server's entry is: the file as the user would type it, and the keys that lead to the entry. */
export interface EntryPlace {
  readonly file: string;
  readonly keys: readonly string[];
}

export interface Catalog {
  readonly servers: readonly Server[];
  /** Servers that belong here but could not be sized. Any result is then a range. */
  readonly missing: readonly UnknownServer[];
  /** The config's servers that are left out, because the latest session had no tools of them. */
  readonly unconnected?: readonly string[];
  readonly setup?: Setup;
  readonly request?: RequestFacts;
  /** What a reader of any result should know about where the servers came from. */
  readonly notes?: readonly string[];
  /** Which profiles stand for a config's servers. */
  readonly provenance?: readonly string[];
  readonly warnings: readonly string[];
}

export function hasText(tool: Tool): tool is TextTool {
  return typeof tool.description === 'string';
}

export function exposesTool(filter: ToolFilter | undefined, tool: string): boolean {
  return (filter?.includeTools?.includes(tool) ?? true) && !filter?.excludeTools.includes(tool);
}

/** `SERVER/TOOL`, by which flags, scripts and reports identify a tool. */
export function toolKey(tool: { readonly server: string; readonly name: string }): string {
  return `${tool.server}/${tool.name}`;
}

/** The names of a catalog's servers, those of unknown size included. */
export function namesIn({ servers, missing }: Pick<Catalog, 'servers' | 'missing'>): string[] {
  return unique([...servers, ...missing].map(({ name }) => name));
}

export function catalogOf(servers: readonly Server[]): Catalog {
  return { servers, missing: [], warnings: [] };
}

/** A server's name is part of its tools' names, so a profile remembers the one that its sizes are for. */
export function renameServer(server: Server, name: string): Server {
  return name === server.name ? server : { ...server, name, profiledAs: server.profiledAs ?? server.name };
}
