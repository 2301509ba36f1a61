import { unique } from '../base/collections.js';
import {
  type CappedSize,
  type Catalog,
  hasText,
  type LaidOut,
  type ProfiledTool,
  type Server,
  type Tool,
} from '../catalog/catalog.js';
import { argumentsOf, faultsOf, headingsOf } from '../catalog/schema.js';
import { countWords } from '../catalog/words.js';
import { countTokens, measure } from '../tokens/size.js';
import { spacedJson } from '../tokens/tool-line.js';
import { cutDefinition, instructionsBlock } from './caps.js';
import { CLIENT_IDS, findClient, RENDERINGS } from './clients.js';
import { encodingsOf } from './laid-out.js';
import type { OwnTexts, Rendering } from './rendering.js';

export const PROFILE_NOTICE =
  'A profile holds no sentences, but it still reveals tool names, argument names and vocabulary.';

function layOut(textsIn: (texts: OwnTexts, rendering: Rendering) => readonly (string | object | undefined)[]): LaidOut {
  return Object.fromEntries(
    RENDERINGS.flatMap((rendering) => {
      const { name, texts } = rendering;
      const counts =
        texts &&
        encodingsOf(texts).flatMap((encoding) =>
          textsIn(texts, rendering).map((text = '') => countTokens(text, encoding)),
        );
      return counts?.length ? [[name, counts]] : [];
    }),
  );
}

/**
 * Reduces a catalog to figures: its sizes under every bundled client, and the words that search needs.
 * @param extraCaps Further description caps to measure.
 */
export function profileCatalog(catalog: Catalog, extraCaps: readonly number[] = []): Catalog {
  const bundledCaps = CLIENT_IDS.flatMap((id) => Object.values(findClient(id).caps ?? {}));
  const caps = unique([...bundledCaps, ...extraCaps, catalog.setup?.descriptionCap ?? []].flat());

  const plainRenderings = RENDERINGS.filter(({ texts }) => !texts).reverse();

  const measureCaps = (textChars: number, cut: (cap: number) => string | object): CappedSize => {
    const cuts = caps.filter((cap) => cap < textChars).map((cap) => [cap, measure(cut(cap))]);
    return { whole: measure(cut(textChars)), textChars, cuts: cuts.length > 0 ? Object.fromEntries(cuts) : undefined };
  };

  const profileTool = (server: string, tool: Tool): ProfiledTool => {
    if (!hasText(tool)) return tool;
    const faults = faultsOf(tool);
    const sizes = plainRenderings.map((rendering) => {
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
      laidOut: layOut((texts, { sentName }) => texts.tool(tool, sentName(server, tool.name, false))),
      headings: countWords(headingsOf(tool) as string),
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
    const own =
      typeof instructions === 'string'
        ? { words: countWords(instructions), laidOut: layOut((texts) => texts.server(name, instructions)) }
        : {};
    return { ...server, ...own, instructions: sizes, tools: tools.map((tool) => profileTool(name, tool)) };
  });
  return { ...catalog, servers };
}
