import type { JsonObject } from '../base/values.js';
import type { TextTool } from '../catalog/catalog.js';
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

export interface Vendor {
  readonly models: readonly Model[];
  /** Newest first. */
  readonly clients: readonly Client[];
  readonly renderings: readonly Rendering[];
  /** The id that a name stands for, as the vendor and its clouds spell names, and any window that it asks for. */
  readModelName(name: string): { readonly id: string; readonly windowTokens?: number };
}
