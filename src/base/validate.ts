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

/** The version of every format that toolsim writes. */
export const FORMAT_VERSION = 1;

export function checkVersion(document: JsonObject, place: string): void {
  const version = field(document, 'version');
  if (String(version ?? FORMAT_VERSION) === String(FORMAT_VERSION)) return;
  throw new InputError(
    place,
    `format version ${quote(version)} is not one that this toolsim reads`,
    `Upgrade toolsim, or use a file of version ${FORMAT_VERSION}.`,
  );
}
