import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { VERSIONS, validate, wholeNumber } from '../base/validate.js';
import { isObject } from '../base/values.js';
import { sizeSchema } from '../tokens/size.js';
import { type Catalog, FAULTS, type Server, type UnknownServer, type WordCounts } from './catalog.js';
import { type Setup, setupSchema } from './setup.js';

export const PROFILE_FORMAT = 'toolsim-profile';
export const CATALOG_FORMAT = 'toolsim-catalog';

/** A word's frequency is expanded to index it, so it is bounded by what a real field could hold. */
const MOST_REPEATS = 1_000_000;

/** A profile's servers, with the given schemas for the sizes of a tool and of instructions. */
export function serversSchemaWith<Sizes extends z.core.$ZodLooseShape, Instructions extends z.ZodMiniType>(
  sizes: Sizes,
  instructions: Instructions,
) {
  const text = z.optional(z.string());
  const names = z.optional(z.array(z.string()));
  const lists = z.optional(z.record(z.string(), z.array(z.string())));
  // A record schema would check and copy each word by itself, which takes longer than the rest of a comparison.
  const words = z.custom<WordCounts>(
    (value) =>
      isObject(value) &&
      Object.values(value).every(
        (count) => Number.isInteger(count) && (count as number) >= 0 && (count as number) <= MOST_REPEATS,
      ),
    'expected a map of words to their frequencies',
  );
  const laidOut = z.optional(z.record(z.string(), z.array(wholeNumber)));
  const tool = z.object({
    name: z.string(),
    alwaysLoad: z.optional(z.boolean()),
    maxResultChars: z.optional(z.number()),
    faults: z.optional(z.array(z.enum(FAULTS))),
    ...sizes,
    description: words,
    searchHint: z.optional(words),
    headings: z.optional(words),
    laidOut,
    arguments: z.array(z.object({ name: z.string(), description: words })),
  });
  const server = z.object({
    name: z.string(),
    source: z.optional(
      z.object({
        package: text,
        version: text,
        capturedAt: text,
        isSecondHand: z.optional(z.boolean()),
        credit: text,
        note: text,
      }),
    ),
    answersTo: names,
    profiledAs: text,
    launchHash: z.optional(wholeNumber),
    options: z.optional(
      z.object({ readOnly: names, toolsets: lists, drops: lists, adds: names, narrows: names, whole: text }),
    ),
    doubt: z.optional(z.object({ kind: z.enum(['upper-bound', 'lower-bound', 'guess']), reason: z.string() })),
    place: z.optional(placeSchema()),
    isFromPlugin: z.optional(z.boolean()),
    hasResources: z.boolean(),
    alwaysLoad: z.optional(z.boolean()),
    scope: z.optional(z.enum(['user', 'project'])),
    isRestOfRequest: z.optional(z.boolean()),
    instructions: z.optional(instructions),
    words: z.optional(words),
    laidOut,
    tools: z.array(tool),
  });
  return z.object({ servers: z.array(server) });
}

const serversSchema = lazy(() => {
  const size = sizeSchema();
  const capped = {
    whole: size,
    textChars: wholeNumber,
    cuts: z.optional(z.record(z.string().check(z.regex(/^\d+$/)), size)),
  };
  const parts = z.object({ name: size, description: size, schema: size });
  return serversSchemaWith(
    { parts, sizes: z.record(z.string(), z.object({ name: size, ...capped })) },
    z.object(capped),
  );
});

const captureFactsSchema = lazy(() => {
  const missing = z.object({
    name: z.string(),
    reason: z.string(),
    toolCount: z.optional(wholeNumber),
    alwaysLoad: z.optional(z.boolean()),
  });
  return z.object({ missing: z._default(z.array(missing), []), setup: z.optional(setupSchema()) });
});

export const placeSchema = lazy(() => z.object({ file: z.string(), keys: z.array(z.string()) }));

export function parseProfiledServers(document: unknown, place: string): Server[] {
  return validate(serversSchema(), document, place).servers;
}

/** What `capture` records beside the servers, in a catalog or a profile. */
export function parseCaptureFacts(document: unknown, place: string): { missing: UnknownServer[]; setup?: Setup } {
  return validate(captureFactsSchema(), document, place);
}

/** The file for a catalog that holds figures only. Each tool has a line, so that versions compare well. */
export function formatProfile({ servers, missing, setup }: Catalog): string {
  const withLines = (head: object, key: string, lines: readonly string[]): string =>
    `${JSON.stringify(head).slice(0, -1)},"${key}":[\n${lines.join(',\n')}\n]}`;
  const head = {
    format: PROFILE_FORMAT,
    version: VERSIONS.profile,
    missing: missing.length > 0 ? missing.map(({ filter: _, ...server }) => server) : undefined,
    setup,
  };
  const lines = servers.map(({ tools, filter: _, ...server }) =>
    withLines(
      server,
      'tools',
      tools.map((item) => JSON.stringify(item)),
    ),
  );
  return `${withLines(head, 'servers', lines)}\n`;
}
