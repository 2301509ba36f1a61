// The files in which users give a client or a model of their own.

import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { amount, checkVersion, typedName, typedObject, validate, wholeNumber } from '../base/validate.js';
import { asObject } from '../base/values.js';
import { FAULTS } from '../catalog/catalog.js';
import { type Client, LOAD_EFFECTS, SEARCHES } from './clients.js';
import type { Model } from './models.js';

export const CLIENT_FORMAT = 'toolsim-client';

const commonShape = lazy(() => ({
  format: z.optional(z.string()),
  version: z.optional(z.unknown()),
  id: z.string(),
  asOf: z.optional(z.string()),
  source: z.optional(z.string()),
  grades: z._default(z.record(z.string(), typedName(['R', 'V', 'S', 'A'])), {}),
}));

const modelSchema = lazy(() =>
  typedObject({
    ...commonShape(),
    usdPerMillionTokens: typedObject({ input: amount, read: amount, output: amount }),
    longPrompt: z.optional(typedObject({ overTokens: wholeNumber, multiplier: amount })),
    windowTokens: wholeNumber.check(z.gte(1)),
    cacheMinimumTokens: wholeNumber,
    preambleTokens: wholeNumber,
    generation: typedName(['new', 'old']),
    supportsToolSearch: z._default(z.boolean(), true),
  }),
);

const baselineSchema = lazy(() =>
  typedObject({
    model: z.string(),
    systemTokens: wholeNumber,
    firstMessageTokens: typedObject({ eager: wholeNumber, lazy: wholeNumber }),
    reminderTokens: z._default(wholeNumber, 0),
    loadNoteTokens: z._default(wholeNumber, 0),
    periodicReminder: z.optional(
      typedObject({
        everyRequests: wholeNumber.check(z.gte(1)),
        tokens: wholeNumber,
        untilRequest: z.optional(wholeNumber),
      }),
    ),
    windowTokens: z.optional(wholeNumber),
    compactAtTokens: z.optional(wholeNumber),
    holdsInstructionsOf: z.optional(z.array(z.string())),
    builtinTools: z.array(
      z.strictObject({
        name: z.string(),
        role: typedName(['core', 'deferrable', 'resources', 'search']),
        tokens: wholeNumber,
        spacedTokens: wholeNumber,
        chars: wholeNumber,
        nameTokens: wholeNumber,
      }),
    ),
  }),
);

const clientSchema = lazy(() =>
  typedObject({
    ...commonShape(),
    naming: typedName(['mcp', 'bare']),
    searches: z.array(typedName(SEARCHES)).check(z.minLength(1)),
    listsNames: z.boolean(),
    load: z._default(typedName(LOAD_EFFECTS), 'append'),
    drops: z._default(z.array(typedName(FAULTS)), []),
    dropsServerFor: z._default(z.array(typedName(FAULTS)), []),
    mostNameChars: z.optional(wholeNumber),
    caps: z.optional(
      typedObject({ description: wholeNumber, loadedDescription: wholeNumber, instructions: wholeNumber }),
    ),
    instructionsHeadingTokens: z.optional(wholeNumber),
    auto: z.optional(typedObject({ allowanceTokens: wholeNumber, fallbackCharsPerToken: amount.check(z.gt(0)) })),
    results: z.optional(
      typedObject({
        maxChars: wholeNumber,
        maxTokens: wholeNumber,
        mostLiftedChars: wholeNumber,
        keptTokens: wholeNumber,
      }),
    ),
    serverCanUnpin: z._default(z.boolean(), false),
    eagerBehindProxy: z._default(z.boolean(), false),
    hostedSearchTokens: z.optional(typedObject({ bm25: wholeNumber, regex: wholeNumber })),
    baselines: z._default(z.array(baselineSchema()), []),
  }),
);

export function parseModel(document: unknown, place: string): Model {
  checkVersion(asObject(document), place);
  return validate(modelSchema(), document, place);
}

export function parseClient(document: unknown, place: string): Client {
  checkVersion(asObject(document), place);
  return validate(clientSchema(), document, place);
}
