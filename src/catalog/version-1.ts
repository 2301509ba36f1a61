// Version 1 of profiles and client records holds o200k counts alone. Claude's counts are estimated from them as such a
// file is read, by four constants that were fitted to the API's counter for each generation.

import * as z from 'zod/mini';
import { at, lazy } from '../base/collections.js';
import { validate, wholeNumber } from '../base/validate.js';
import type { Generation } from '../tokens/claude.js';
import { combineSizes, type Size } from '../tokens/size.js';
import type { CappedSize, Server } from './catalog.js';
import { serversSchemaWith } from './profile-format.js';

const FITS = {
  new: { perSpacedToken: 0.863, perByte: 0.157, perDefinition: 9.964, perProseToken: 1.541 },
  old: { perSpacedToken: 1.031, perByte: 0.007, perDefinition: 10.914, perProseToken: 1.078 },
};
const GENERATIONS = ['new', 'old'] as const;

interface OldSize {
  readonly tokens: number;
  /** o200k tokens of the JSON with a space after each separator. */
  readonly spacedTokens: number;
  readonly chars: number;
  readonly bytes?: number;
  /** Claude's own counts, from `count --exact`. */
  readonly exact?: Partial<Record<Generation, number>>;
}

export function definitionFromVersion1({ tokens, spacedTokens, chars, bytes = chars, exact = {} }: OldSize): Size {
  const count = (generation: Generation): number => {
    const { perSpacedToken, perByte, perDefinition } = FITS[generation];
    return exact[generation] ?? Math.round(spacedTokens * perSpacedToken + bytes * perByte + perDefinition);
  };
  const estimated = GENERATIONS.filter((generation) => exact[generation] === undefined);
  return { new: count('new'), old: count('old'), o200k: tokens, chars, estimated };
}

export function proseFromVersion1(tokens: number, chars?: number): Size {
  const [forNew, forOld] = GENERATIONS.map((generation) => Math.round(tokens * FITS[generation].perProseToken));
  return { new: forNew, old: forOld, o200k: tokens, chars, estimated: [...GENERATIONS] };
}

/** A text that was measured in Claude's old tokens. */
export function proseFromOldTokens(tokens: number): Size {
  const o200k = tokens / FITS.old.perProseToken;
  return { ...proseFromVersion1(o200k), old: tokens, o200k: Math.round(o200k), estimated: ['new', 'o200k'] };
}

const serversSchema = lazy(() => {
  const exact = z.optional(z.object({ new: z.optional(wholeNumber), old: z.optional(wholeNumber) }));
  const size = { tokens: wholeNumber, spacedTokens: wholeNumber, chars: wholeNumber, bytes: wholeNumber, exact };
  const capped = z.object({
    textChars: wholeNumber,
    sizes: z.array(z.object({ cap: wholeNumber, ...size })).check(z.minLength(1)),
  });
  const nameTokens = z.object({ bare: wholeNumber, mcp: wholeNumber });
  return serversSchemaWith({ nameTokens, bare: z.object(size), mcp: capped }, capped);
});

function cappedFrom(
  { textChars, sizes }: { textChars: number; sizes: readonly (OldSize & { cap: number })[] },
  convert: (size: OldSize) => Size,
): CappedSize {
  const cuts = Object.fromEntries(sizes.slice(0, -1).map((size) => [size.cap, convert(size)]));
  return { whole: convert(at(sizes, sizes.length - 1)), textChars, cuts };
}

export function serversFromVersion1(document: unknown, place: string): Server[] {
  return validate(serversSchema(), document, place).servers.map(({ instructions, tools, ...server }) => ({
    ...server,
    instructions: instructions && cappedFrom(instructions, ({ tokens, chars }) => proseFromVersion1(tokens, chars)),
    tools: tools.map(({ nameTokens, bare, mcp, ...tool }) => {
      const [whole, rewritten] = [definitionFromVersion1(bare), cappedFrom(mcp, definitionFromVersion1)];
      const name = proseFromVersion1(nameTokens.bare, tool.name.length);
      const sentName = proseFromVersion1(nameTokens.mcp, `mcp__${server.name}__${tool.name}`.length);
      const withoutText = rewritten.cuts?.[0] ?? rewritten.whole;
      const description = combineSizes([rewritten.whole, withoutText], (all, rest) => all - rest);
      const schema = combineSizes([whole, description, name], (all, text, own) => all - text - own);
      const cuts = Object.entries(rewritten.cuts ?? {}).map(([cap, cut]) => [
        cap,
        combineSizes([whole, rewritten.whole, cut], (own, uncut, shorter) => own - uncut + shorter),
      ]);
      return {
        ...tool,
        parts: { name, description, schema },
        sizes: {
          bare: { name, whole, textChars: mcp.textChars, cuts: Object.fromEntries(cuts) },
          mcp: { name: sentName, ...rewritten },
        },
      };
    }),
  }));
}
