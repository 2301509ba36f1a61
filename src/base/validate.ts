import * as z from 'zod/mini';
import { toDotPath } from 'zod/v4/core';
import en from 'zod/v4/locales/en.js';
import { InputError, quote, suggest } from './error.js';
import { field, foldKey, isObject, type JsonObject } from './values.js';

export const wholeNumber = z.int().check(z.gte(0));
export const amount = z.number().check(z.gte(0));

/** An object that people type: keys in any spelling, empty values left out, and no unknown key. */
export function typedObject<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniType<z.infer<z.ZodMiniObject<Shape, z.core.$strict>>> {
  const keys = Object.keys(shape);
  const spellings = new Map(keys.map((key) => [foldKey(key), key]));
  const respell = (value: unknown): unknown =>
    isObject(value)
      ? Object.fromEntries(
          Object.entries(value).flatMap(([key, item]) =>
            item === null ? [] : [[spellings.get(foldKey(key)) ?? key, item]],
          ),
        )
      : value;
  const object = z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? suggest(String(issue.keys[0]), keys) : undefined),
  });
  return z.pipe(z.transform(respell), object as never) as never;
}

/** One of some names, in any spelling. */
export function typedName<const Name extends string>(names: readonly Name[]): z.ZodMiniType<Name> {
  const respell = (value: unknown): unknown => names.find((name) => foldKey(name) === foldKey(String(value))) ?? value;
  return z.pipe(z.transform(respell), z.enum(names) as never) as never;
}

export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, place: string): T {
  const result = schema.safeParse(value, { error: en().localeError });
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key also shows as a missing one; the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
  const where = issue.path.length > 0 ? `${place}, at ${toDotPath(issue.path)}` : place;
  if (issue.code === 'unrecognized_keys')
    throw new InputError(where, `unknown key ${quote(issue.keys[0])}`, issue.message);
  throw new InputError(
    where,
    issue.message.replace(/^Invalid input: /, ''),
    'Correct it as docs/formats.md describes.',
  );
}

/** The version in which toolsim writes each format. It reads every earlier one too. */
export const VERSIONS = {
  profile: 2,
  client: 3,
  catalog: 1,
  model: 1,
  workload: 3,
  script: 1,
  experiment: 1,
  manifest: 2,
  queries: 1,
} as const;

/** The version of a document. One that states none is version 1. */
export function checkVersion(document: JsonObject, format: keyof typeof VERSIONS, place: string): number {
  const stated = field(document, 'version') ?? 1;
  const { data } = z.int().check(z.gte(1), z.lte(VERSIONS[format])).safeParse(Number(stated));
  if (data) return data;
  throw new InputError(
    place,
    `format version ${quote(stated)} is not one that this toolsim reads`,
    `Upgrade toolsim, or use a file of version ${VERSIONS[format]}.`,
  );
}
