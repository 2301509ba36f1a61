import { type CappedSizes, hasText, type Server } from '../catalog/catalog.js';
import { combineSizes, createMeasure, type Size, type Tokenizer } from '../tokens/size.js';
import { cutDefinition, instructionsBlock, MCP } from './anthropic/renderings.js';
import { sizeAtCap } from './capped-sizes.js';
import { renderingOf } from './clients.js';
import type { Client } from './records.js';
import type { SentTool } from './sent-tools.js';
import type { Definition } from './vendor.js';

export interface ToolSizes {
  readonly upFront: Size;
  readonly loaded: Size;
  readonly name: { readonly tokens: number; readonly chars: number };
}

export interface Sizes {
  readonly tools: readonly ToolSizes[];
  /** One for each server whose instructions are sent. */
  readonly instructions: readonly Size[];
  /** Whether a profile had to be read at a cap that it did not measure. */
  readonly isInterpolated: boolean;
}

const UNCAPPED = Number.POSITIVE_INFINITY;

/** The definition that a client sends up front, or once loaded. A profile has none. */
export function definitionsOf(
  { tool, sentName }: SentTool,
  client: Client,
): { upFront: Definition; loaded: Definition } | undefined {
  if (!hasText(tool)) return undefined;
  const whole = renderingOf(client).define(tool, sentName);
  const upFront = cutDefinition(whole, client.caps?.description ?? UNCAPPED);
  const loaded = cutDefinition(whole, client.caps?.loadedDescription ?? UNCAPPED);
  return { upFront, loaded: loaded.description === upFront.description ? upFront : loaded };
}

/** Sizes what a client sends. Text is counted, and a profile is looked up. */
export function sizeAll(
  sent: readonly SentTool[],
  servers: readonly Server[],
  client: Client,
  tokenizer: Tokenizer,
): Sizes {
  const sizeOf = createMeasure(tokenizer);
  let isInterpolated = false;
  const lookUp = (sizes: CappedSizes, cap = UNCAPPED): Size => {
    const found = sizeAtCap(sizes, cap);
    isInterpolated ||= found.isInterpolated;
    return found.size;
  };

  const { caps } = client;
  const tools = sent.map((entry): ToolSizes => {
    const { tool, sentName } = entry;
    if (hasText(tool)) {
      const definitions = definitionsOf(entry, client) as { upFront: Definition; loaded: Definition };
      const upFront = sizeOf(definitions.upFront);
      const loaded = definitions.loaded === definitions.upFront ? upFront : sizeOf(definitions.loaded);
      return { upFront, loaded, name: sizeOf(sentName) };
    }
    const { bare, mcp } = tool.nameTokens;
    const name = { tokens: sentName === tool.name ? bare : mcp, chars: sentName.length };
    if (renderingOf(client) === MCP)
      return { upFront: lookUp(tool.mcp, caps?.description), loaded: lookUp(tool.mcp, caps?.loadedDescription), name };

    const whole = lengthen(tool.bare, name.tokens - bare, sentName.length - tool.name.length);
    // A cut takes as much off the bare definition as it does off the rewritten one.
    const cutAt = (cap = UNCAPPED): Size =>
      cap < tool.mcp.textChars
        ? combineSizes([whole, lookUp(tool.mcp), lookUp(tool.mcp, cap)], (own, uncut, cut) => own - uncut + cut)
        : whole;
    return { upFront: cutAt(caps?.description), loaded: cutAt(caps?.loadedDescription), name };
  });

  const instructions = servers.flatMap(({ name, instructions: given }) => {
    if (given === undefined || !caps) return [];
    const cap = caps.instructions;
    return typeof given === 'string' ? sizeOf(instructionsBlock(name, given, cap)) : lookUp(given, cap);
  });
  return { tools, instructions, isInterpolated };
}

/** The size of a definition whose name has grown. An exact count grows by as many tokens. */
export function lengthen(size: Size, tokens: number, chars: number): Size {
  if (tokens === 0 && chars === 0) return size;
  const grown = combineSizes([size, { tokens, spacedTokens: tokens, chars, bytes: chars }], (own, more) => own + more);
  const exact =
    size.exact &&
    Object.fromEntries(Object.entries(size.exact).map(([generation, count]) => [generation, count + tokens]));
  return { ...grown, exact };
}
