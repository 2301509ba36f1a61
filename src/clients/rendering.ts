import type { JsonObject } from '../base/values.js';
import type { TextTool } from '../catalog/catalog.js';
import { mcpName } from '../catalog/sent-name.js';

/** A tool as it goes into a request. */
export interface Definition {
  readonly name: string;
  readonly description: string;
  readonly input_schema: JsonObject;
  readonly input_examples?: readonly unknown[];
}

/** How a client writes servers and tools into a request. */
export interface Rendering {
  readonly name: string;
  /** @param isShared Another server has a tool of this name too. */
  sentName(server: string, tool: string, isShared: boolean): string;
  /** The definition before any cut. */
  define(tool: TextTool, sentName: string): Definition;
  /** It changes names and flattens schemas to suit its provider's API. */
  readonly rewrites?: boolean;
  /** Set where the client writes tools in a form of its own. Without it, each tool is counted as its definition. */
  readonly texts?: {
    tool(tool: TextTool, sentName: string): readonly [upFront: string | object, found: string | object];
    server(name: string, instructions: string | undefined): readonly [upFront: string, found: string, listed: string];
    /** The server's own text comes with each tool that is found, and not once for each search. */
    readonly repeatsServer?: boolean;
  };
  /** The built-ins in this form, as a share of their recorded size. Assumed where it is given. */
  readonly builtinShare?: number;
  /** What a reader must know of counts in this form. */
  readonly note?: string;
}

export type OwnTexts = NonNullable<Rendering['texts']>;

/** The Messages API takes a tool as it is given. Only a name that two servers share needs a prefix. */
export const BARE: Rendering = {
  name: 'bare',
  sentName: (server, tool, isShared) => (isShared ? mcpName(server, tool) : tool),
  define: (tool, name) => ({
    name,
    description: tool.description,
    input_schema: tool.inputSchema,
    ...(tool.examples && { input_examples: tool.examples }),
  }),
};
