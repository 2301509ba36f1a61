// What toolsim knows of one version of a client. The schema checks a user's file, and gives the type.

import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { amount, typedName, typedObject, wholeNumber } from '../base/validate.js';
import { FAULTS } from '../catalog/catalog.js';
import { commonShape } from '../providers/model-record.js';
import { sizeSchema } from '../tokens/size.js';

export const CLIENT_FORMAT = 'toolsim-client';

/** What loading a definition does to the cache. */
export const LOAD_EFFECTS = ['append', 'rewrite', 'rewrite-first'] as const;
export type LoadEffect = (typeof LOAD_EFFECTS)[number];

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
        /** Where a search returns it in another form. */
        loadedTokens: z.optional(size),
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
    /** The providers whose models it runs, the usual one first. Without this, any. */
    providers: z.optional(z.array(z.string())),
    /** It is the user's own app, so a request body can say what it sends. */
    isOwnApp: z.optional(z.boolean()),
    /** Models on which it has no tool search, though another client may. */
    cannotDeferOn: z.optional(z.array(z.string())),
    /** It defers by itself, and needs no tool search in the model's API. */
    defersOnAnyModel: z.optional(z.boolean()),
    /** By a model's id or provider, the window that it uses in place of the listed one. */
    windowTokensOn: z.optional(z.record(z.string(), wholeNumber)),
    /** A tool's own `anthropic/alwaysLoad` does nothing. */
    ignoresToolPins: z.optional(z.boolean()),
    /** Its own search for each one that a user may name in its place. */
    searchAliases: z.optional(z.record(z.string(), z.string())),
    /** The first and last version in which a session's first load loses the cache. */
    firstLoadRewritesIn: z.optional(z.array(z.string())),
    /** The distinct words of each deferrable built-in's description, so that it competes in a search. */
    builtinWords: z.optional(z.record(z.string(), z.string())),
    /** What the user gives up with each built-in that may be advised away, and with a pin. */
    builtinPurposes: z.optional(z.record(z.string(), z.string())),
    pinCost: z.optional(z.string()),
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
    /** The cache lifetime on a subscription. */
    subscriptionCache: z.optional(z.string()),
  }),
);

/** A larger result is saved to a file, and `keptTokens` stay in context. */
const resultsSchema = lazy(() =>
  typedObject({
    maxChars: wholeNumber,
    maxTokens: wholeNumber,
    mostLiftedChars: wholeNumber,
    keptTokens: sizeSchema(),
    /** It is cut down to the caps instead, and `keptTokens` are a note beside it. */
    isCut: z.optional(z.boolean()),
  }),
);

export const clientSchema = lazy(() =>
  typedObject({
    ...commonShape(),
    ...z.partial(clientRules()).shape,
    /** The name of its rendering of a tool. */
    naming: z.string(),
    /** The rendering that stands for how the provider bills them, where that is not how they are sent. */
    billedAs: z.optional(z.string()),
    /** The searches that it ships, the default first. With none, it cannot defer. */
    searches: z._default(z.array(z.string()), []),
    /** Whether it lists the names of the tools that it defers. */
    listsNames: z._default(z.boolean(), false),
    /** The words before the servers' names in that list, where the baseline's first message lacks them. */
    listHeadingTokens: z.optional(sizeSchema()),
    /** After each load it appends the list again, less what is loaded. */
    repeatsList: z.optional(z.boolean()),
    /** A deferred tool is called through another tool, which adds this much output to each call. */
    wrapperTokens: z.optional(wholeNumber),
    load: z._default(typedName(LOAD_EFFECTS), 'append'),
    /** A tool with any of these faults is not sent. */
    drops: z._default(z.array(typedName(FAULTS)), []),
    /** One tool with any of these faults keeps its whole server from loading. */
    dropsServerFor: z._default(z.array(typedName(FAULTS)), []),
    /** A tool whose sent name is longer is dropped. */
    mostNameChars: z.optional(wholeNumber),
    /** Of two tools with one sent name it keeps the first, unless it keeps the last, or renames the second. */
    onSameName: z.optional(typedName(['last', 'rename'])),
    /** The API refuses a request with more tools. */
    mostTools: z.optional(wholeNumber),
    /** In characters. A client without caps sends no server instructions. */
    caps: z.optional(
      typedObject({ description: wholeNumber, loadedDescription: wholeNumber, instructions: wholeNumber }),
    ),
    instructionsHeadingTokens: z.optional(sizeSchema()),
    /** Its words around each server's instructions, besides a heading. */
    instructionsFrameTokens: z.optional(sizeSchema()),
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
    /** Rules that take the place of its own, for the models whose baseline names them, or else by provider. */
    modes: z.optional(
      z.record(
        z.string(),
        typedObject({
          searches: z.array(z.string()),
          naming: z.string(),
          billedAs: z.optional(z.string()),
          results: z.optional(resultsSchema()),
          listsNames: z.optional(z.boolean()),
          repeatsList: z.optional(z.boolean()),
          hostedSearchTokens: z.optional(z.record(z.string(), sizeSchema())),
        }),
      ),
    ),
    /** By search, the size of the provider's search tool. */
    hostedSearchTokens: z.optional(z.record(z.string(), sizeSchema())),
    baselines: z._default(z.array(baselineSchema()), []),
    /** For a run with no person, where that differs. */
    headlessBaselines: z.optional(z.array(baselineSchema())),
  }),
);

export type ClientRules = z.infer<ReturnType<typeof clientRules>>;
export type ClientRecord = z.infer<ReturnType<typeof clientSchema>>;
export type Client = Readonly<ClientRecord & ClientRules>;
export type Baseline = Readonly<z.infer<ReturnType<typeof baselineSchema>>>;
export type BuiltinTool = Baseline['builtinTools'][number];
