import { sort } from 'd3-array';
import { at, unique } from '../base/collections.js';
import {
  type CappedSizes,
  type Catalog,
  hasText,
  type ProfiledTool,
  type Server,
  type Tool,
} from '../catalog/catalog.js';
import { argumentsOf, faultsOf } from '../catalog/schema.js';
import { countWords } from '../catalog/words.js';
import { countO200k } from '../tokens/o200k.js';
import { createMeasure } from '../tokens/size.js';
import { BARE, cutDefinition, instructionsBlock, MCP, mcpName } from './anthropic/renderings.js';
import { CLIENT_IDS, findClient } from './clients.js';
import { lengthen } from './sizing.js';

export const PROFILE_NOTICE =
  'A profile holds no sentences, but it still reveals tool names, argument names and vocabulary.';

/**
 * Reduces a catalog to figures: its sizes under every bundled client, and the words that search needs.
 * @param extraCaps Further description caps to measure.
 */
export function profileCatalog(catalog: Catalog, extraCaps: readonly number[] = []): Catalog {
  const sizeOf = createMeasure();
  const bundledCaps = CLIENT_IDS.flatMap((id) => Object.values(findClient(id).caps ?? {}));
  const caps = sort(unique([0, ...bundledCaps, ...extraCaps, catalog.setup?.descriptionCap ?? 0]));

  const measureCaps = (textChars: number, cut: (cap: number) => string | object): CappedSizes => ({
    textChars,
    sizes: [...caps.filter((cap) => cap < textChars), textChars].map((cap) => ({ cap, ...sizeOf(cut(cap)) })),
  });

  const profileTool = (server: string, tool: Tool): ProfiledTool => {
    if (!hasText(tool)) return tool;
    const definition = MCP.define(tool, mcpName(server, tool.name));
    const faults = faultsOf(tool);
    return {
      name: tool.name,
      alwaysLoad: tool.alwaysLoad,
      maxResultChars: tool.maxResultChars,
      faults: faults.length > 0 ? faults : undefined,
      nameTokens: { bare: sizeOf(tool.name).tokens, mcp: sizeOf(definition.name).tokens },
      bare: sizeOf(BARE.define(tool, tool.name)),
      mcp: measureCaps(definition.description.length, (cap) => cutDefinition(definition, cap)),
      description: countWords(tool.description),
      searchHint: tool.searchHint === undefined ? undefined : countWords(tool.searchHint),
      arguments: argumentsOf(tool).map(({ name, description }) => ({
        name,
        description: countWords(description as string),
      })),
    };
  };

  const servers = catalog.servers.map((server): Server => {
    const { name, instructions, tools } = server;
    const sizes =
      typeof instructions === 'string'
        ? measureCaps(instructions.length, (cap) => instructionsBlock(name, instructions, cap))
        : instructions;
    return { ...server, instructions: sizes, tools: tools.map((tool) => profileTool(name, tool)) };
  });
  return { ...catalog, servers };
}

/** A server under another name, which is part of every tool's name and so of its size. */
export function renameServer(server: Server, name: string): Server {
  if (name === server.name) return server;
  const nameTokens = countO200k(server.tools.map((tool) => mcpName(name, tool.name)));
  const chars = name.length - server.name.length;
  const tools = server.tools.map((tool, index): Tool => {
    if (hasText(tool)) return tool;
    const mcp = at(nameTokens, index);
    const sizes = tool.mcp.sizes.map((size) => ({
      cap: size.cap,
      ...lengthen(size, mcp - tool.nameTokens.mcp, chars),
    }));
    return { ...tool, nameTokens: { ...tool.nameTokens, mcp }, mcp: { ...tool.mcp, sizes } };
  });
  return { ...server, name, tools };
}
