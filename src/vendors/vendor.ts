import type { JsonObject } from '../base/values.js';
import type { Server, TextTool } from '../catalog/catalog.js';
import type { Setup } from '../catalog/setup.js';
import type { Client, Model } from './records.js';

/** A tool as it goes into a request. */
export interface Definition {
  readonly name: string;
  readonly description: string;
  readonly input_schema: JsonObject;
}

/** How a client writes a server's tools into a request. */
export interface Rendering {
  readonly name: string;
  /** @param isShared Another server has a tool of this name too. */
  sentName(server: string, tool: string, isShared: boolean): string;
  /** The definition before any cut. */
  define(tool: TextTool, sentName: string): Definition;
  /** Whether it changes names and schemas to suit its vendor's API. */
  readonly rewrites: boolean;
}

/** The texts that count for a client that groups tools by server. */
export interface Layout {
  readonly name: string;
  /** Its built-ins in this form, as a share of their recorded size. Assumed where it is not 1. */
  readonly builtinShare: number;
  /** The server's own text comes with each tool that is found, and not once for each search. */
  readonly repeatsServer?: boolean;
  tool(tool: TextTool, sentName: string): readonly [upFront: string, found: string];
  server(name: string, instructions: string | undefined): readonly [upFront: string, found: string, listed: string];
}

/** Lines to merge into a file. */
export interface Edit {
  /** Null where the change is to the user's own code. */
  readonly file: string | null;
  readonly lines: readonly string[];
}

type NamedTool = { readonly server: string; readonly name: string; readonly sentName: string };

/** A policy that is to be set. */
export interface PolicyEdit {
  /** One of the client's `policySettings`. */
  readonly setting: string;
  readonly setup: Setup | undefined;
  /** The servers that it changes. */
  readonly servers: readonly Server[];
  /** How tools are then found, and which stay loaded. Undefined where nothing is deferred. */
  readonly deferral?: { readonly search: string; readonly limit: number; readonly pinned: readonly NamedTool[] };
}

/** How a user changes a product's setup. What it lacks cannot be changed, and so is never advised. */
export interface Editor {
  /** The user chooses the search, the limit and the pins together with the policy, in one edit. */
  readonly choosesSearch?: boolean;
  policy(change: PolicyEdit): Edit;
  pin(server: Server, isPinned: boolean): Edit;
  pinTools?(tools: readonly NamedTool[], isPinned: boolean): Edit;
  removeServers(servers: readonly Server[], setup: Setup | undefined): Edit;
  denyTools?(tools: readonly NamedTool[], setup: Setup | undefined): Edit;
  cache?(lifetime: string, setup: Setup | undefined): Edit;
}

export interface Vendor {
  /** By product. */
  readonly editors: Readonly<Record<string, Editor>>;
  readonly models: readonly Model[];
  /** Newest first. */
  readonly clients: readonly Client[];
  readonly renderings: readonly Rendering[];
  readonly layouts?: readonly Layout[];
  /** The id that a name stands for, as the vendor and its clouds spell names, and any window that it asks for. */
  readModelName(name: string): { readonly id: string; readonly windowTokens?: number };
}
