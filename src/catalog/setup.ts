import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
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
    /** Patterns, in which `*` is any text, for the sent names of the tools that never reach the model. */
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

/** Makes a test of whether a name matches any of some patterns, in which `*` is any text. One that starts with `!` takes back the earlier ones. */
export function matcherOf(patterns: readonly string[] = []): (name: string) => boolean {
  const last = patterns.findLastIndex((pattern) => pattern.startsWith('!'));
  if (last >= 0) {
    const [earlier, excepted, later] = [
      patterns.slice(0, last),
      [(patterns[last] as string).slice(1)],
      patterns.slice(last + 1),
    ].map((some) => matcherOf(some));
    return (name) => Boolean(later?.(name) || (earlier?.(name) && !excepted?.(name)));
  }
  const exact = new Set(patterns);
  const globs = patterns.filter((pattern) => pattern.includes('*')).map((pattern) => pattern.split('*'));
  return (name) =>
    exact.has(name) ||
    globs.some(([first = '', ...rest]) => {
      const last = rest.at(-1) as string;
      let position = name.startsWith(first) ? first.length : -1;
      for (const part of rest.slice(0, -1)) {
        const found = position < 0 ? -1 : name.indexOf(part, position);
        position = found < 0 ? -1 : found + part.length;
      }
      return position >= 0 && name.endsWith(last) && name.length - last.length >= position;
    });
}
