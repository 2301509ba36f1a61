// What toolsim knows of a model and of a client. Each schema checks a user's file, and gives the type.

import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { amount, typedName, typedObject, wholeNumber } from '../base/validate.js';
import { FAULTS } from '../catalog/catalog.js';
import { sizeSchema } from '../tokens/size.js';

export const CLIENT_FORMAT = 'toolsim-client';

/** R: recorded. V: the vendor's documentation. S: second-hand. A: assumed. */
const GRADES = ['R', 'V', 'S', 'A'] as const;
export type Grade = (typeof GRADES)[number];

/** What loading a definition does to the cache. */
export const LOAD_EFFECTS = ['append', 'rewrite', 'rewrite-first'] as const;
export type LoadEffect = (typeof LOAD_EFFECTS)[number];

const commonShape = lazy(() => ({
  format: z.optional(z.string()),
  version: z.optional(z.unknown()),
  id: z.string(),
  asOf: z.optional(z.string()),
  source: z.optional(z.string()),
  /** Where each figure comes from, if not from the vendor's documentation. */
  grades: z._default(z.record(z.string(), typedName(GRADES)), {}),
}));

/** What a vendor's models have in common. A user's file may leave these out. */
const modelRules = lazy(() =>
  z.object({
    /** By name, the default first. A write costs the input price times `writeMultiplier`. */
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
    aliases: z.optional(z.array(z.string())),
    usdPerMillionTokens: typedObject({ input: amount, read: amount, output: amount }),
    /** Every rate is multiplied on a prompt over this size. */
    longPrompt: z.optional(
      typedObject({ overTokens: wholeNumber, multiplier: amount, outputMultiplier: z.optional(amount) }),
    ),
    windowTokens: wholeNumber.check(z.gte(1)),
    cacheMinimumTokens: wholeNumber,
    /** What the vendor adds to every request that has tools. */
    preambleTokens: wholeNumber,
    /** Of the tokenizer. */
    generation: typedName(['new', 'old', 'o200k']),
    supportsToolSearch: z._default(z.boolean(), true),
  }),
);

export type ModelRules = z.infer<ReturnType<typeof modelRules>>;
export type ModelRecord = z.infer<ReturnType<typeof modelSchema>>;
export type Model = Readonly<ModelRecord & ModelRules>;

/** What a client sends with no server, on one model. */
const baselineSchema = lazy(() => {
  const size = sizeSchema();
  return typedObject({
    model: z.string(),
    systemTokens: size,
    /** The client's own text in the first message. When deferring, that also lists the deferrable built-ins. */
    firstMessageTokens: typedObject({ eager: size, lazy: size }),
    /** Added after each call or search. */
    reminderTokens: z.optional(size),
    /** Added after each call alone. */
    callNoteTokens: z.optional(size),
    /** The output of a search call, where that was recorded. */
    searchTokens: z.optional(wholeNumber),
    /** Which of the client's `modes` this model gets. */
    mode: z.optional(z.string()),
    /** Added after each search, besides the reminder. */
    loadNoteTokens: z.optional(size),
    periodicReminder: z.optional(
      typedObject({ everyRequests: wholeNumber.check(z.gte(1)), tokens: size, untilRequest: z.optional(wholeNumber) }),
    ),
    /** Where the client holds this model to a smaller window. */
    windowTokens: z.optional(wholeNumber),
    /** Where it compacts earlier than the window requires. */
    compactAtTokens: z.optional(wholeNumber),
    /** Servers whose instructions `firstMessageTokens` already holds, as in a record from `listen`. */
    holdsInstructionsOf: z.optional(z.array(z.string())),
    builtinTools: z.array(
      z.strictObject({
        name: z.string(),
        /** `resources` tools are deferrable, and present once any server has that capability. */
        role: typedName(['core', 'deferrable', 'resources', 'search']),
        tokens: size,
        nameTokens: size,
        /** It is sent only once there is a server. */
        needsServer: z.optional(z.boolean()),
      }),
    ),
  });
});

/** What every version of one product has in common. A user's file may leave these out. */
const clientRules = lazy(() =>
  z.object({
    /** The name without a version, such as `claude-code`. */
    product: z.string(),
    /** The policy in force when the user has set nothing. */
    defaultPolicy: z.string(),
    /** For each kind of policy that it ships, the setting that chooses it. `{policy}` is the policy's name. */
    policySettings: z.record(z.string(), z.string()),
    /** Built-ins that a session cannot do without, and so are never advised away. */
    essentialTools: z.array(z.string()),
    /** It compacts when this little of the window is left. */
    compactionMarginTokens: wholeNumber,
    mostDeferredTools: wholeNumber,
    /** The longest cache lifetime that a subagent gets. */
    subagentCache: z.optional(z.string()),
    /** The cache lifetime on a subscription, where sessions also start with a warm prefix. */
    subscriptionCache: z.optional(z.string()),
  }),
);

const layoutsSchema = lazy(() => typedObject({ sent: z.string(), billed: z.string() }));

/** A larger result is saved to a file, and `keptTokens` stay in context. */
const resultsSchema = lazy(() =>
  typedObject({
    maxChars: wholeNumber,
    maxTokens: wholeNumber,
    mostLiftedChars: wholeNumber,
    keptTokens: sizeSchema(),
    /** It is cut down to the caps instead. */
    isCut: z.optional(z.boolean()),
  }),
);

export const clientSchema = lazy(() =>
  typedObject({
    ...commonShape(),
    ...z.partial(clientRules()).shape,
    /** The name of its rendering of a tool. */
    naming: z.string(),
    /** The searches that it ships, the default first. */
    searches: z.array(z.string()).check(z.minLength(1)),
    /** Whether it lists the names of the tools that it defers. */
    listsNames: z.boolean(),
    load: z._default(typedName(LOAD_EFFECTS), 'append'),
    /** A tool with any of these faults is not sent. */
    drops: z._default(z.array(typedName(FAULTS)), []),
    /** One tool with any of these faults keeps its whole server from loading. */
    dropsServerFor: z._default(z.array(typedName(FAULTS)), []),
    /** A tool whose sent name is longer is dropped. */
    mostNameChars: z.optional(wholeNumber),
    /** In characters. A client without caps sends no server instructions. */
    caps: z.optional(
      typedObject({ description: wholeNumber, loadedDescription: wholeNumber, instructions: wholeNumber }),
    ),
    instructionsHeadingTokens: z.optional(sizeSchema()),
    /** How `auto` counts: what it takes off the counter's figure, and what it assumes if the counter fails. */
    auto: z.optional(typedObject({ allowanceTokens: wholeNumber, fallbackCharsPerToken: amount.check(z.gt(0)) })),
    results: z.optional(resultsSchema()),
    /** On this cache lifetime, a conversation of `fromTokens` or more is compacted once it has been idle so long. */
    idleCompaction: z.optional(typedObject({ cache: z.string(), afterSeconds: wholeNumber, fromTokens: wholeNumber })),
    /** Whether `alwaysLoad: false` on a server overrules its tools' own pins. */
    serverCanUnpin: z._default(z.boolean(), false),
    eagerBehindProxy: z._default(z.boolean(), false),
    /** Its deferrable built-ins are deferred under every policy. */
    defersBuiltins: z.optional(z.boolean()),
    /** A match that is already in context is sent again. */
    resendsMatches: z.optional(z.boolean()),
    /** Its matches per search, and its model, where they are not the usual defaults. */
    limit: z.optional(wholeNumber),
    defaultModel: z.optional(z.string()),
    /** It compacts at this percentage of the window. */
    compactPercent: z.optional(wholeNumber),
    /** The layouts in which its tools are sent and billed. Without them, each tool is one definition. */
    layouts: z.optional(layoutsSchema()),
    /** Rules that take the place of its own, for the models whose baseline names them. */
    modes: z.optional(
      z.record(
        z.string(),
        typedObject({ searches: z.array(z.string()), layouts: layoutsSchema(), results: resultsSchema() }),
      ),
    ),
    /** By search, the size of the provider's search tool. */
    hostedSearchTokens: z.optional(z.record(z.string(), sizeSchema())),
    baselines: z._default(z.array(baselineSchema()), []),
  }),
);

export type ClientRules = z.infer<ReturnType<typeof clientRules>>;
export type ClientRecord = z.infer<ReturnType<typeof clientSchema>>;
export type Client = Readonly<ClientRecord & ClientRules>;
export type Baseline = Readonly<z.infer<ReturnType<typeof baselineSchema>>>;
export type BuiltinTool = Baseline['builtinTools'][number];
