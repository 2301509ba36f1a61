// What toolsim knows of a model. The schema checks a user's file, and gives the type.

import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { amount, typedName, typedObject, wholeNumber } from '../base/validate.js';

/** R: recorded. V: the vendor's documentation. S: second-hand. A: assumed. */
const GRADES = ['R', 'V', 'S', 'A'] as const;
export type Grade = (typeof GRADES)[number];

/** The fields that a model and a client both have. */
export const commonShape = lazy(() => ({
  format: z.optional(z.string()),
  version: z.optional(z.unknown()),
  id: z.string(),
  asOf: z.optional(z.string()),
  source: z.optional(z.string()),
  /** Where each figure comes from, if not from the provider's documentation. */
  grades: z._default(z.record(z.string(), typedName(GRADES)), {}),
}));

/** What a provider's models have in common. A user's file may leave these out. */
const modelRules = lazy(() =>
  z.object({
    /** By name. The shortest is the default. A write costs the input price times `writeMultiplier`. */
    cacheLifetimes: z.record(z.string(), typedObject({ ttlSeconds: wholeNumber, writeMultiplier: amount })),
    batchMultiplier: amount,
    /** A request takes `startSeconds`, and then time for its output and for the input that is not read from the cache. */
    speed: typedObject({
      startSeconds: amount,
      outputTokensPerSecond: amount.check(z.gt(0)),
      uncachedTokensPerSecond: amount.check(z.gt(0)),
    }),
  }),
);

export const modelSchema = lazy(() =>
  typedObject({
    ...commonShape(),
    ...z.partial(modelRules()).shape,
    /** A user's own record may name none, and then runs on any client. */
    provider: z.optional(z.string()),
    aliases: z.optional(z.array(z.string())),
    usdPerMillionTokens: typedObject({ input: amount, read: amount, output: amount }),
    /** Every rate is multiplied on a prompt over this size. */
    longPrompt: z.optional(
      typedObject({ overTokens: wholeNumber, multiplier: amount, outputMultiplier: z.optional(amount) }),
    ),
    windowTokens: wholeNumber.check(z.gte(1)),
    cacheMinimumTokens: wholeNumber,
    /** What the provider adds to every request that has tools. */
    preambleTokens: wholeNumber,
    /** Of the tokenizer. */
    generation: typedName(['new', 'old', 'o200k']),
    supportsToolSearch: z._default(z.boolean(), true),
  }),
);

export type ModelRules = z.infer<ReturnType<typeof modelRules>>;
export type ModelRecord = z.infer<ReturnType<typeof modelSchema>>;
export type Model = Readonly<ModelRecord & ModelRules>;
