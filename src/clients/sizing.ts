// Sizes what a client sends. Text is counted, and a profile is looked up.

import { sort } from 'd3-array';
import { at, remembered } from '../base/collections.js';
import { ANY_RENDERING } from '../catalog/assumed-servers.js';
import {
  type CappedSize,
  hasText,
  type ProfiledTool,
  type RenderedSize,
  type Server,
  type TextTool,
} from '../catalog/catalog.js';
import {
  asEstimate,
  combineSizes,
  countTokens,
  type Encoding,
  isEstimated,
  measure,
  type Size,
  tokensIn,
} from '../tokens/size.js';
import { cutDefinition, instructionsBlock } from './caps.js';
import { renderingOf } from './clients.js';
import type { Client } from './records.js';
import type { Definition, Rendering } from './rendering.js';
import type { SentTool } from './sent-tools.js';

export interface ToolTokens {
  readonly tokens: number;
  /** Larger than `tokens` where a loaded description has a higher cap. */
  readonly loadedTokens: number;
  readonly nameTokens: number;
  readonly isEstimated: boolean;
  /** The length of its definition as compact JSON, which is seldom needed. */
  chars(): number;
}

const UNCAPPED = Number.POSITIVE_INFINITY;

/** The definition that a client sends up front, and once loaded. */
export function definitionsOf(
  tool: TextTool,
  sentName: string,
  client: Client,
): { upFront: Definition; loaded: Definition } {
  const whole = renderingOf(client).define(tool, sentName);
  const upFront = cutDefinition(whole, client.caps?.description ?? UNCAPPED);
  const loaded = cutDefinition(whole, client.caps?.loadedDescription ?? UNCAPPED);
  return { upFront, loaded: loaded.description === upFront.description ? upFront : loaded };
}

/**
 * A profile's size under a cap. Between the caps that it measured, the size is interpolated, and so an estimate.
 * @param text The size of the text that is cut.
 */
export function sizeAtCap({ whole, textChars, cuts = {} }: CappedSize, text: Size, cap = UNCAPPED): Size {
  const measured = cap >= textChars ? whole : cuts[cap];
  if (measured) return measured;
  const withoutText = combineSizes([whole, text], (all, own) => all - own);
  const known = Object.entries({ 0: withoutText, ...cuts, [textChars]: whole });
  const points = sort(
    known.map(([chars, size]) => ({ chars: Number(chars), size })),
    ({ chars }) => chars,
  );
  const index = points.findIndex(({ chars }) => chars > cap);
  const [below, above] = [at(points, index - 1), at(points, index)];
  const share = (cap - below.chars) / (above.chars - below.chars);
  return asEstimate(combineSizes([below.size, above.size], (low, high) => low + share * (high - low)));
}

/** A rendering that a profile did not measure: the frame around a definition, and the tool's own parts. */
function estimateRendering({ parts }: ProfiledTool, rendering: Rendering, sentName: string): RenderedSize {
  const frame = measure(rendering.define({ name: sentName, description: '.', inputSchema: {}, meta: {} }, sentName));
  const whole = combineSizes([frame, parts.description, parts.schema], (own, text, schema) => own + text + schema);
  return { name: measure(sentName), whole: asEstimate(whole), textChars: parts.description.chars ?? 0 };
}

/** Studies of several catalogs share most of their tools, so each tool's last few sizes are remembered. */
const sizeText = remembered((tool: TextTool, sentName: string, client: Client, encoding: Encoding): ToolTokens => {
  const { upFront, loaded } = definitionsOf(tool, sentName, client);
  const tokens = countTokens(upFront, encoding);
  return {
    tokens,
    loadedTokens: loaded === upFront ? tokens : countTokens(loaded, encoding),
    nameTokens: countTokens(sentName, encoding),
    isEstimated: false,
    chars: () => JSON.stringify(upFront).length,
  };
});

export function sizeTool(entry: SentTool, client: Client, encoding: Encoding): ToolTokens {
  const { server, tool, sentName } = entry;
  if (hasText(tool)) return sizeText(tool, sentName, client, encoding);
  const rendering = renderingOf(client);
  const measuredName = rendering.sentName(server.profiledAs ?? server.name, tool.name, false);
  const sizes =
    tool.sizes[rendering.name] ?? tool.sizes[ANY_RENDERING] ?? estimateRendering(tool, rendering, measuredName);
  const growth = (render: (name: string) => string | object): number =>
    sentName === measuredName
      ? 0
      : countTokens(render(sentName), encoding) - countTokens(render(measuredName), encoding);
  const [upFront, loaded] = [client.caps?.description, client.caps?.loadedDescription].map((cap) =>
    sizeAtCap(sizes, tool.parts.description, cap),
  ) as [Size, Size];
  const renamedTokens = growth((name) => ({ name }));
  return {
    tokens: tokensIn(upFront, encoding) + renamedTokens,
    loadedTokens: tokensIn(loaded, encoding) + renamedTokens,
    nameTokens: tokensIn(sizes.name, encoding) + growth(String),
    isEstimated: isEstimated(upFront, encoding),
    chars: () => (upFront.chars ?? 0) + sentName.length - measuredName.length,
  };
}

/** Undefined where the server has none, or the client sends none. */
export function instructionTokensOf(server: Server, { caps }: Client, encoding: Encoding): number | undefined {
  const { name, profiledAs = name, instructions } = server;
  if (instructions === undefined || !caps) return undefined;
  const blockTokens = (heading: string, text = ''): number =>
    countTokens(instructionsBlock(heading, text, caps.instructions), encoding);
  if (typeof instructions === 'string') return blockTokens(name, instructions);
  const renamedTokens = name === profiledAs ? 0 : blockTokens(name) - blockTokens(profiledAs);
  return tokensIn(sizeAtCap(instructions, instructions.whole, caps.instructions), encoding) + renamedTokens;
}
