import { range } from 'd3-array';
import * as z from 'zod/mini';
import { at, lazy } from '../base/collections.js';
import { wholeNumber } from '../base/validate.js';
import { sizeSchema } from '../tokens/size.js';

export const setupSchema = lazy(() => {
  const [text, texts, count] = [z.optional(z.string()), z.optional(z.array(z.string())), z.optional(wholeNumber)];
  const size = z.optional(sizeSchema());
  return z.object({
    /** Whose setup it is. Without this, Claude Code's. */
    client: text,
    policy: z.string(),
    reason: z.string(),
    /** No setting of the policy would change it. */
    forced: z.optional(z.boolean()),
    model: text,
    /** The model that the user runs, where toolsim has no price for it. `model` is then the nearest. */
    unpricedModel: text,
    /** A mode that is on, and in which toolsim does not model the client. */
    unmodelled: text,
    /** What changes the model's prices, such as `speed=fast`. */
    priceModifiers: texts,
    cache: text,
    subagentCache: text,
    /** Signed in with a subscription, which pays no dollars by the token. */
    isSubscription: z.optional(z.boolean()),
    window: count,
    /** A window, and a percentage of it, that bring compaction forward. */
    compactWindow: count,
    compactPercent: count,
    idleCompaction: z.optional(z.boolean()),
    descriptionCap: count,
    maxResultTokens: count,
    /** Patterns, as `matcherOf` takes them, for the sent names of the tools that never reach the model. */
    denied: texts,
    /** The same for the tools that are never deferred. */
    pinned: texts,
    /** The user's own text in every request, and what their settings add to or take from the client's. `observed` is what a transcript's first request held beyond all that. */
    overhead: z.optional(
      z.object({ memory: size, skills: size, added: size, removed: size, observed: z.optional(z.int()) }),
    ),
    /** What was read, in words for the user. */
    read: texts,
    /** What was taken from the latest transcript, in words for the user. */
    observed: texts,
    /** What could matter and could not be seen or understood. */
    unseen: texts,
    /** The file in which to change each thing, and the variable that a change of cache must override. */
    edits: z.optional(z.object({ policy: text, cache: text, cacheVariable: text, deny: text })),
  });
});

/** What the user's own files and environment come to. */
export type Setup = Readonly<z.infer<ReturnType<typeof setupSchema>>>;

/**
 * Whether a name fits a pattern in which `*` is any text.
 * @param anyOne The sign for any one character. Null for a URL, in which `?` stands for itself.
 */
export function fitsGlob(name: string, pattern: string, anyOne: '?' | null = '?'): boolean {
  // The places in the name that the pattern so far can reach, in order.
  let ends = [0];
  for (const sign of pattern.split('')) {
    if (ends.length === 0) return false;
    ends =
      sign === '*'
        ? range(at(ends, 0), name.length + 1)
        : ends.filter((end) => end < name.length && (sign === anyOne || name[end] === sign)).map((end) => end + 1);
  }
  return ends.includes(name.length);
}

export const hasWildcard = (pattern: string): boolean => /[*?]/.test(pattern);

/** Makes a test of whether a name fits any of some patterns, with `*` and `?`. One that starts with `!` takes back the earlier ones. */
export function matcherOf(patterns: readonly string[] = []): (name: string) => boolean {
  const rules = patterns.map((given, index) => ({
    pattern: given.replace(/^!/, ''),
    isException: given.startsWith('!'),
    index,
  }));
  const exact = new Map(rules.map((rule) => [rule.pattern, rule]));
  const globs = rules.filter(({ pattern }) => hasWildcard(pattern));
  return (name) => {
    const named = exact.get(name);
    const last =
      globs.findLast(({ pattern, index }) => index > (named?.index ?? -1) && fitsGlob(name, pattern)) ?? named;
    return last !== undefined && !last.isException;
  };
}
