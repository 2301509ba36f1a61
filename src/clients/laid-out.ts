// Sizes for a rendering that writes tools in a form of its own. Text is counted, and a profile is looked up.

import { remembered } from '../base/collections.js';
import { ANY_RENDERING, isAssumed } from '../catalog/assumed-servers.js';
import { hasText, type Server, type TextTool } from '../catalog/catalog.js';
import { CHARS_PER_TOKEN, countTokens, type Encoding, tokensIn } from '../tokens/size.js';
import type { OwnTexts, Rendering } from './rendering.js';
import type { SentTool } from './sent-tools.js';
import type { ToolTokens } from './sizing.js';

/** A server's own text: with its tools up front, with those that a search finds, and in the list of servers. */
export interface Frame {
  readonly upFront: number;
  readonly found: number;
  readonly listed: number;
}

export function frameOf(server: Server, rendering: Rendering, encoding: Encoding): Frame {
  const texts = rendering.texts as OwnTexts;
  const { name, profiledAs = name, instructions, laidOut } = server;
  const count = (own: string, text?: string): number[] =>
    texts.server(own, text).map((part) => countTokens(part, encoding));
  const bare = count(name, typeof instructions === 'string' ? instructions : undefined);
  const measured = laidOut?.[rendering.name];
  const unmeasured = typeof instructions === 'object' ? tokensIn(instructions.whole, encoding) : 0;
  const before = measured && count(profiledAs);
  const [upFront = 0, found = 0, listed = 0] = bare.map((tokens, index) =>
    measured ? (measured[index] ?? 0) + tokens - (before?.[index] ?? 0) : tokens + (index < 2 ? unmeasured : 0),
  );
  return { upFront, found, listed };
}

const countTool = remembered((tool: TextTool, sentName: string, texts: OwnTexts, encoding: Encoding) =>
  texts.tool(tool, sentName).map((text) => countTokens(text, encoding)),
);

export function layOutTool({ server, tool, sentName }: SentTool, rendering: Rendering, encoding: Encoding): ToolTokens {
  const texts = rendering.texts as OwnTexts;
  const blank = { name: tool.name, description: '', inputSchema: {}, meta: {} };
  const measured = hasText(tool) ? countTool(tool, sentName, texts, encoding) : tool.laidOut?.[rendering.name];
  // A profile without this rendering has the tool's size as JSON, which is near it.
  const near = hasText(tool)
    ? 0
    : tokensIn((tool.sizes[ANY_RENDERING] ?? Object.values(tool.sizes)[0])?.whole, encoding);
  const measuredName = rendering.sentName(server.profiledAs ?? server.name, tool.name, false);
  const growth = (index: number): number =>
    hasText(tool) || measuredName === sentName
      ? 0
      : (countTool(blank, sentName, texts, encoding)[index] ?? 0) -
        (countTool(blank, measuredName, texts, encoding)[index] ?? 0);
  const [tokens, loadedTokens] = [0, 1].map((index) => (measured?.[index] ?? near) + growth(index)) as [number, number];
  return {
    tokens,
    loadedTokens,
    nameTokens: hasText(tool)
      ? countTokens(sentName, encoding)
      : tokensIn(Object.values(tool.sizes)[0]?.name, encoding),
    isEstimated: !measured && !isAssumed(tool),
    chars: () => Math.round(tokens * CHARS_PER_TOKEN),
  };
}
