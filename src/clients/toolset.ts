import { group, sum } from 'd3-array';
import { remembered, unique } from '../base/collections.js';
import { listSome } from '../base/format.js';
import { asText } from '../base/values.js';
import { isAssumed } from '../catalog/assumed-servers.js';
import type { Catalog } from '../catalog/catalog.js';
import { safeName } from '../catalog/sent-name.js';
import { matcherOf, type Setup } from '../catalog/setup.js';
import type { Model } from '../providers/model-record.js';
import type { Tokenizer } from '../tokens/size.js';
import { combineSizes, type Encoding, encodingOf, isClaudes, isEstimated, NO_SIZE, tokensIn } from '../tokens/size.js';
import { baselineFor } from './baseline.js';
import { countedRendering, setupFor } from './clients.js';
import { type Frame, frameOf, layOutTool } from './laid-out.js';
import type { Baseline, BuiltinTool, Client } from './records.js';
import type { Rendering } from './rendering.js';
import { type DroppedTool, type SentTool, sentTools } from './sent-tools.js';
import { LINE_BREAK_TOKENS, ServerTool, type SizedTool } from './sized-tool.js';
import { instructionTokensOf, sizeTool, type ToolTokens } from './sizing.js';

/** The server name under which scripts and reports refer to a client's own tools. */
export const BUILTIN = 'builtin';

/** A catalog as one client sends it to one model. From here on there are only numbers. */
export interface Toolset {
  readonly catalog: Catalog;
  /** The catalog's setup, if it is this client's. */
  readonly setup: Setup | undefined;
  /** The lines that denied built-ins no longer take in the list of names. */
  readonly deniedLineTokens: number;
  readonly client: Client;
  readonly model: Model;
  readonly tokenizer: Tokenizer;
  readonly encoding: Encoding;
  readonly rendering: Rendering;
  readonly baseline: Baseline;
  /** The client's deferrable built-ins, then the servers' tools. */
  readonly tools: readonly SizedTool[];
  readonly dropped: readonly DroppedTool[];
  readonly preambleTokens: number;
  readonly instructionTokens: number;
  /** By server, where the client groups tools so. */
  readonly frames: ReadonlyMap<string, Frame> | undefined;
  readonly warnings: readonly string[];
}

const NO_BASELINE = { systemTokens: NO_SIZE, firstMessageTokens: { eager: NO_SIZE, lazy: NO_SIZE }, builtinTools: [] };

function sizeBuiltin(
  { name, role, tokens: size, loadedTokens = size, nameTokens }: BuiltinTool,
  id: number,
  encoding: Encoding,
  isPinned: boolean,
  words = '',
): SizedTool {
  const tokens = tokensIn(size, encoding);
  return {
    id,
    server: BUILTIN,
    name,
    sentName: name,
    role: role as SizedTool['role'],
    tokens,
    loadedTokens: tokensIn(loadedTokens, encoding),
    nameTokens: tokensIn(nameTokens, encoding),
    isEstimated: isEstimated(size, encoding),
    chars: () => size.chars ?? 0,
    lineTokens: role === 'resources' ? tokensIn(nameTokens, encoding) + LINE_BREAK_TOKENS : 0,
    isPinned,
    source: { name, description: words, inputSchema: {}, meta: {} },
  };
}

export function buildToolset(catalog: Catalog, client: Client, model: Model, tokenizer: Tokenizer): Toolset {
  const encoding = encodingOf(tokenizer, model.generation);
  const setup = setupFor(catalog, client);
  const isDenied = matcherOf(setup?.denied);
  const isKept = matcherOf(setup?.pinned);
  const recorded: Baseline = baselineFor(client, model) ?? { model: model.id, ...NO_BASELINE };
  const rendering = countedRendering(client, tokenizer);
  const { texts, builtinShare } = rendering;
  const builtinTools = recorded.builtinTools
    .filter(({ name, needsServer }) => !isDenied(name) && (!needsServer || catalog.servers.length > 0))
    .map((tool) =>
      builtinShare ? { ...tool, tokens: combineSizes([tool.tokens], (tokens) => tokens * builtinShare) } : tool,
    );
  const baseline = { ...recorded, builtinTools };
  const frames = texts && new Map(catalog.servers.map((server) => [server.name, frameOf(server, rendering, encoding)]));
  const deniedLineTokens = sum(recorded.builtinTools, ({ name, role, nameTokens }) =>
    role === 'deferrable' && isDenied(name) ? tokensIn(nameTokens, encoding) + LINE_BREAK_TOKENS : 0,
  );
  const { sent, dropped } = sentTools(catalog, client);
  const hasResources = catalog.servers.some((server) => server.hasResources);
  const tools = baseline.builtinTools
    .filter(({ role }) => role === 'deferrable' || (role === 'resources' && hasResources))
    .map((builtin, id) =>
      sizeBuiltin(builtin, id, encoding, isKept(builtin.name), asText(client.builtinWords?.[builtin.name])),
    );
  const sizeOf = (entry: SentTool): ToolTokens => {
    if (!texts) return sizeTool(entry, client, encoding);
    const size = layOutTool(entry, rendering, encoding);
    const repeated = texts.repeatsServer ? (frames?.get(entry.server.name)?.found ?? 0) : 0;
    return repeated > 0 ? { ...size, loadedTokens: size.loadedTokens + repeated } : size;
  };
  const lineOf = rendering.listTokens && ((entry: SentTool): number => rendering.listTokens?.(entry, encoding) ?? 0);
  for (const entry of sent) {
    const { server, tool } = entry;
    const isUnpinned = server.alwaysLoad === false && client.serverCanUnpin;
    const isPinned = server.alwaysLoad === true || (tool.alwaysLoad === true && !isUnpinned && !client.ignoresToolPins);
    tools.push(new ServerTool(tools.length, entry, isPinned || isKept(entry.sentName), sizeOf, lineOf));
  }

  const instructions = catalog.servers
    .filter(({ name }) => !baseline.holdsInstructionsOf?.includes(safeName(name)))
    .flatMap((server) => instructionTokensOf(server, client, encoding) ?? []);
  const droppedNames = dropped.map(({ server, name, reason }) => `${server}/${name} (${reason})`);
  const estimated = unique(tools.filter((tool) => tool.role === 'mcp' && tool.isEstimated).map(({ server }) => server));
  return {
    catalog,
    setup,
    deniedLineTokens,
    client,
    model,
    tokenizer,
    encoding,
    baseline,
    tools,
    dropped,
    rendering,
    frames: texts?.repeatsServer
      ? new Map([...(frames ?? [])].map(([name, frame]) => [name, { ...frame, found: 0 }]))
      : frames,
    preambleTokens: isClaudes(encoding) ? model.preambleTokens : 0,
    instructionTokens:
      instructions.length > 0
        ? sum(instructions, (tokens) => tokens + tokensIn(client.instructionsFrameTokens, encoding)) +
          tokensIn(client.instructionsHeadingTokens, encoding)
        : 0,
    warnings: [
      dropped.length > 0 && `${client.id} does not send ${listSome(droppedNames, 2)}.`,
      estimated.length > 0 &&
        `The sizes of ${listSome(estimated)} are estimates: the profile was not measured for this client or cap. Save it again from its dump.`,
    ].filter((warning) => warning !== false),
  };
}

/** The tools that are not built-ins: all of them, or one server's. */
export function serverTools(toolset: Toolset, server?: string): SizedTool[] {
  return (server === undefined ? toolset.tools : toolsOf(toolset, server)).filter(({ role }) => role === 'mcp');
}

const toolsByServer = remembered((tools: readonly SizedTool[]) => group(tools, (tool) => tool.server));

export function toolsOf(toolset: Toolset, server: string): readonly SizedTool[] {
  return toolsByServer(toolset.tools).get(server) ?? [];
}

/** The servers' tools whose definitions are known. */
export function knownTools(toolset: Toolset): SizedTool[] {
  return serverTools(toolset).filter(({ source }) => !isAssumed(source));
}

/** How many of the client's own tools are sent under every policy. */
export function coreToolCount({ baseline }: Toolset): number {
  return baseline.builtinTools.filter(({ role }) => role === 'core').length;
}
