import { unique } from '../base/collections.js';
import {
  type CappedSize,
  type Catalog,
  hasText,
  type ProfiledTool,
  type Server,
  type Tool,
} from '../catalog/catalog.js';
import { argumentsOf, faultsOf } from '../catalog/schema.js';
import { countWords } from '../catalog/words.js';
import { measure } from '../tokens/size.js';
import { spacedJson } from '../tokens/tool-line.js';
import { cutDefinition, instructionsBlock } from './anthropic/renderings.js';
import { CLIENT_IDS, findClient, RENDERINGS } from './clients.js';

export const PROFILE_NOTICE =
  'A profile holds no sentences, but it still reveals tool names, argument names and vocabulary.';

/**
 * Reduces a catalog to figures: its sizes under every bundled client, and the words that search needs.
 * @param extraCaps Further description caps to measure.
 */
export function profileCatalog(catalog: Catalog, extraCaps: readonly number[] = []): Catalog {
  const bundledCaps = CLIENT_IDS.flatMap((id) => Object.values(findClient(id).caps ?? {}));
  const caps = unique([...bundledCaps, ...extraCaps, catalog.setup?.descriptionCap ?? []].flat());

  const measureCaps = (textChars: number, cut: (cap: number) => string | object): CappedSize => {
    const cuts = caps.filter((cap) => cap < textChars).map((cap) => [cap, measure(cut(cap))]);
    return { whole: measure(cut(textChars)), textChars, cuts: cuts.length > 0 ? Object.fromEntries(cuts) : undefined };
  };

  const profileTool = (server: string, tool: Tool): ProfiledTool => {
    if (!hasText(tool)) return tool;
    const faults = faultsOf(tool);
    const sizes = RENDERINGS.map((rendering) => {
      const name = rendering.sentName(server, tool.name, false);
      const definition = rendering.define(tool, name);
      const capped = measureCaps(definition.description.length, (cap) => cutDefinition(definition, cap));
      return [rendering.name, { name: measure(name), ...capped }];
    });
    return {
      name: tool.name,
      alwaysLoad: tool.alwaysLoad,
      maxResultChars: tool.maxResultChars,
      faults: faults.length > 0 ? faults : undefined,
      parts: {
        name: measure(tool.name),
        description: measure(tool.description),
        schema: measure(spacedJson(tool.inputSchema)),
      },
      sizes: Object.fromEntries(sizes),
      description: countWords(tool.description),
      searchHint: tool.searchHint === undefined ? undefined : countWords(tool.searchHint),
      arguments: argumentsOf(tool).map(({ name, description }) => ({
        name,
        description: countWords(description as string),
      })),
    };
  };

  const servers = catalog.servers.map((server): Server => {
    const { profiledAs: name = server.name, instructions, tools } = server;
    const sizes =
      typeof instructions === 'string'
        ? measureCaps(instructions.length, (cap) => instructionsBlock(name, instructions, cap))
        : instructions;
    return { ...server, instructions: sizes, tools: tools.map((tool) => profileTool(name, tool)) };
  });
  return { ...catalog, servers };
}
