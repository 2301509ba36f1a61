import { group, sum } from 'd3-array';
import { at, remembered } from '../base/collections.js';
import { listSome } from '../base/format.js';
import type { Catalog, Tool } from '../catalog/catalog.js';
import { definitionTokens, exactTokens, proseTokens, type TokenScale } from '../tokens/estimate.js';
import type { Tokenizer } from '../tokens/size.js';
import builtinWords from './anthropic/records/builtin-words.json' with { type: 'json' };
import { safeName } from './anthropic/renderings.js';
import { baselineFor } from './clients.js';
import type { Baseline, BuiltinTool, Client, Model } from './records.js';
import { type DroppedTool, sentTools } from './sent-tools.js';
import { sizeAll } from './sizing.js';

/** The server name under which scripts and reports refer to a client's own tools. */
export const BUILTIN = 'builtin';

/** A tool that can be deferred, with its sizes in the study's units. */
export interface SizedTool {
  /** Its index in `Toolset.tools`. */
  readonly id: number;
  readonly server: string;
  readonly name: string;
  readonly sentName: string;
  readonly role: 'mcp' | 'deferrable' | 'resources';
  readonly tokens: number;
  /** Larger than `tokens` where a loaded description has a higher cap. */
  readonly loadedTokens: number;
  readonly chars: number;
  readonly nameTokens: number;
  /** Its line in the list of names, unrounded. Zero where the baseline's first message already holds it. */
  readonly lineTokens: number;
  readonly isExact: boolean;
  /** Pinned by its server's config or its own `_meta`. */
  readonly isPinned: boolean;
  readonly source: Tool;
}

/** A catalog as one client sends it to one model. From here on there are only numbers. */
export interface Toolset {
  readonly catalog: Catalog;
  readonly client: Client;
  readonly model: Model;
  readonly units: TokenScale;
  readonly baseline: Baseline;
  /** The client's deferrable built-ins, then the servers' tools. */
  readonly tools: readonly SizedTool[];
  readonly dropped: readonly DroppedTool[];
  readonly preambleTokens: number;
  readonly instructionTokens: number;
  readonly warnings: readonly string[];
}

/** The distinct words of each deferrable built-in's description, so that it competes in a search. */
const BUILTIN_WORDS = new Map<string, string>(Object.entries(builtinWords));

const NO_BASELINE = {
  systemTokens: 0,
  firstMessageTokens: { eager: 0, lazy: 0 },
  reminderTokens: 0,
  loadNoteTokens: 0,
  builtinTools: [],
};

export function builtinTokens(tool: BuiltinTool, units: TokenScale): number {
  return definitionTokens({ ...tool, bytes: tool.chars }, units);
}

export function buildToolset(catalog: Catalog, client: Client, model: Model, tokenizer: Tokenizer): Toolset {
  const units = { tokenizer, generation: model.generation };
  const baseline: Baseline = baselineFor(client, model) ?? { model: model.id, ...NO_BASELINE };
  const { sent, dropped } = sentTools(catalog, client);
  const sizes = sizeAll(
    sent,
    catalog.servers.filter(({ name }) => !baseline.holdsInstructionsOf?.includes(safeName(name))),
    client,
    tokenizer,
  );
  const lineTokens = (name: { tokens: number; chars: number }): number =>
    proseTokens({ tokens: name.tokens + 1, chars: name.chars + 1 }, units);

  const hasResources = catalog.servers.some((server) => server.hasResources);
  const tools: SizedTool[] = [];
  for (const builtin of baseline.builtinTools) {
    const { name, role } = builtin;
    if (role !== 'deferrable' && !(role === 'resources' && hasResources)) continue;
    const tokens = builtinTokens(builtin, units);
    const nameSize = { tokens: builtin.nameTokens, chars: name.length };
    tools.push({
      id: tools.length,
      server: BUILTIN,
      name,
      sentName: name,
      role,
      tokens,
      loadedTokens: tokens,
      chars: builtin.chars,
      nameTokens: Math.round(proseTokens(nameSize, units)),
      lineTokens: role === 'resources' ? lineTokens(nameSize) : 0,
      isExact: false,
      isPinned: false,
      source: { name, description: BUILTIN_WORDS.get(name) ?? '', inputSchema: {}, meta: {} },
    });
  }
  for (const [index, { server, tool, sentName }] of sent.entries()) {
    const { upFront, loaded, name } = at(sizes.tools, index);
    const isUnpinned = server.alwaysLoad === false && client.serverCanUnpin;
    tools.push({
      id: tools.length,
      server: server.name,
      name: tool.name,
      sentName,
      role: 'mcp',
      tokens: definitionTokens(upFront, units),
      loadedTokens: definitionTokens(loaded, units),
      chars: upFront.chars,
      nameTokens: Math.round(proseTokens(name, units)),
      lineTokens: lineTokens(name),
      isExact: exactTokens(upFront, units) !== undefined,
      isPinned: server.alwaysLoad === true || (tool.alwaysLoad === true && !isUnpinned),
      source: tool,
    });
  }

  const heading = { tokens: sizes.instructions.length > 0 ? (client.instructionsHeadingTokens ?? 0) : 0 };
  const droppedNames = dropped.map(({ server, name, reason }) => `${server}/${name} (${reason})`);
  return {
    catalog,
    client,
    model,
    units,
    baseline,
    tools,
    dropped,
    preambleTokens: tokenizer === 'claude' ? model.preambleTokens : 0,
    instructionTokens: Math.round(sum([heading, ...sizes.instructions], (size) => proseTokens(size, units))),
    warnings: [
      ...(dropped.length > 0 ? [`${client.id} does not send ${listSome(droppedNames, 2)}.`] : []),
      ...(sizes.isInterpolated
        ? ['A profile was not measured at this description cap, so its sizes are estimates.']
        : []),
    ],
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
