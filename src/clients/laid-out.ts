// Sizes for a rendering that writes tools in a form of its own. Text is counted, and a profile is looked up.

import { remembered } from '../base/collections.js';
import { ANY_RENDERING, isAssumed } from '../catalog/assumed-servers.js';
import { hasText, type LaidOut, type Server, type TextTool } from '../catalog/catalog.js';
import { CHARS_PER_TOKEN, countTokens, type Encoding, tokensIn } from '../tokens/size.js';
import { BARE, type OwnTexts, type Rendering } from './rendering.js';
import type { SentTool } from './sent-tools.js';
import type { ToolTokens } from './sizing.js';

/** A server's own text. */
export interface Frame {
  /** With its tools, where they are up front. */
  readonly upFront: number;
  /** With the tools that a search finds. */
  readonly found: number;
  /** In the list of what is deferred. */
  readonly listed: number;
  /** Among the tools, in place of those that are deferred. */
  readonly deferred: number;
}

export function encodingsOf(texts: OwnTexts): readonly Encoding[] {
  return texts.encodings ?? ['o200k'];
}

/** A profile keeps the counts of all texts in one encoding, and then in the next. */
function measuredIn(
  laidOut: LaidOut | undefined,
  { name, texts }: Rendering,
  encoding: Encoding,
): readonly number[] | undefined {
  const [counts, encodings] = [laidOut?.[name], encodingsOf(texts as OwnTexts)];
  const each = (counts?.length ?? 0) / encodings.length;
  const start = each * Math.max(0, encodings.indexOf(encoding));
  return counts?.slice(start, start + each);
}

export function frameOf(server: Server, rendering: Rendering, encoding: Encoding): Frame {
  const texts = rendering.texts as OwnTexts;
  const { name, profiledAs = name, instructions, laidOut } = server;
  const count = (own: string, text?: string): number[] =>
    texts.server(own, text).map((part = '') => countTokens(part, encoding));
  const measured = measuredIn(laidOut, rendering, encoding);
  // A profile without this rendering has only the size of the instructions. That is added to each part which holds them
  // whole, and a text too long for any list shows which parts do.
  const isUnmeasured = !measured && typeof instructions === 'object';
  const marker = 'x'.repeat(300);
  const holds = isUnmeasured ? texts.server(name, marker).map((part) => part?.includes(marker)) : [];
  const own = count(name, typeof instructions === 'string' ? instructions : isUnmeasured ? '.' : undefined);
  const before = measured && count(profiledAs);
  const [upFront = 0, found = 0, listed = 0, deferred = 0] = own.map((tokens, index) =>
    measured
      ? (measured[index] ?? 0) + tokens - (before?.[index] ?? 0)
      : tokens + (isUnmeasured && holds[index] ? tokensIn(instructions.whole, encoding) : 0),
  );
  return { upFront, found, listed, deferred };
}

/** A tool's size up front, and once found. */
const countTool = remembered((tool: TextTool, sentName: string, texts: OwnTexts, encoding: Encoding) =>
  texts.tool(tool, sentName).map((text = '') => countTokens(text, encoding)),
);

export function layOutTool({ server, tool, sentName }: SentTool, rendering: Rendering, encoding: Encoding): ToolTokens {
  const texts = rendering.texts as OwnTexts;
  const sized = (counts: readonly number[], isEstimated = false): ToolTokens => {
    const [tokens = 0, loadedTokens = tokens] = counts;
    return {
      tokens,
      loadedTokens,
      get nameTokens() {
        return countTokens(sentName, encoding);
      },
      isEstimated,
      chars: () => Math.round(tokens * CHARS_PER_TOKEN),
    };
  };
  if (hasText(tool)) return sized(countTool(tool, sentName, texts, encoding));

  const blank = { name: tool.name, description: '.', inputSchema: { type: 'object', properties: { a: {} } }, meta: {} };
  const frames = (name: string): readonly number[] => countTool(blank, name, texts, encoding);
  const measured = measuredIn(tool.laidOut, rendering, encoding);
  const measuredName = rendering.sentName(server.profiledAs ?? server.name, tool.name, false);
  if (measured && measuredName === sentName) return sized(measured);
  if (measured)
    return sized(
      measured.map((tokens, index) => tokens + (frames(sentName)[index] ?? 0) - (frames(measuredName)[index] ?? 0)),
    );
  // A profile without this rendering has the tool's plain size, to which this rendering's frame is added.
  const plain = tokensIn(
    (tool.sizes[ANY_RENDERING] ?? tool.sizes[BARE.name] ?? Object.values(tool.sizes)[0])?.whole,
    encoding,
  );
  if (isAssumed(tool)) return sized([plain]);
  const plainFrame = countTokens(BARE.define(blank, tool.name), encoding);
  return sized(
    frames(sentName).map((tokens) => plain + tokens - plainFrame),
    encodingsOf(texts).length > 0,
  );
}
