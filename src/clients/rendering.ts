import type { JsonObject } from '../base/values.js';
import type { TextTool } from '../catalog/catalog.js';
import { mcpName } from '../catalog/sent-name.js';
import { BILLED_NOTE, BILLED_SHARE, billedFunction } from '../providers/openai/typescript.js';
import type { Encoding } from '../tokens/size.js';
import type { SentTool } from './sent-tools.js';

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
    tool(tool: TextTool, sentName: string): readonly [upFront: string | object, found?: string | object];
    /** The parts of a server's `Frame`. Those that are left out are empty. */
    server(
      name: string,
      instructions: string | undefined,
    ): readonly [upFront?: string, found?: string, listed?: string, deferred?: string];
    /** The counts that a profile keeps: by default o200k's. With none, a tool's plain size and its frame are near enough. */
    readonly encodings?: readonly Encoding[];
    /** The server's own text comes with each tool that is found, and not once for each search. */
    readonly repeatsServer?: boolean;
  };
  /** A deferred tool's entry in the list, where that is not its sent name on a line. */
  listTokens?(sent: SentTool, encoding: Encoding): number;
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

/** The counts to keep of a form that Claude is sent. */
export const EVERY_ENCODING: readonly Encoding[] = ['o200k', 'new', 'old'];

/** Makes a rendering in which a tool is one definition, however it is loaded, and a server may have texts of its own. */
export function withTexts(rendering: Rendering, texts: Partial<OwnTexts>): Rendering {
  return {
    ...rendering,
    texts: { tool: (tool, name) => [asFunction(rendering.define(tool, name))], server: () => [], ...texts },
  };
}

/** A definition as the APIs other than Anthropic's spell it. */
export function asFunction({ name, description, input_schema: parameters }: Definition): {
  name: string;
  description: string;
  parameters: JsonObject;
} {
  return { name, description, parameters };
}

/** The same tools in the form in which OpenAI bills them. */
export function asBilledByOpenAi(name: string, rendering: Rendering): Rendering {
  const tool: OwnTexts['tool'] = (own, sentName) => [
    billedFunction(sentName, own.description, rendering.define(own, sentName).input_schema),
  ];
  return withTexts({ ...rendering, name, builtinShare: BILLED_SHARE, note: BILLED_NOTE }, { ...rendering.texts, tool });
}
