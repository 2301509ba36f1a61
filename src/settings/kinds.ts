import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { InputError, quote, suggest } from '../base/error.js';
import { formatCount } from '../base/format.js';
import { asObject, field, isObject, textOf } from '../base/values.js';
import { type SearchFunction, searchBy } from '../search/own-search.js';
import type { Search } from '../search/search.js';
import { findSearch, SEARCH_NAMES } from '../search/searches.js';
import { type Distribution, isAttainable, type Spread } from '../workload/distribution.js';
import type { ToolUsage } from '../workload/needs.js';

/** Reads a file that a setting names. Only the Node side has one. */
export type ReadDocument = (path: string) => unknown;

/** One type of setting: what a value must be, and how people write one in a flag or a file. */
export interface Kind<T> {
  parse(value: unknown, place: string, read?: ReadDocument): T;
  /** Checks a value, and gives the experiments' JSON Schema. */
  schema(): z.ZodMiniType;
  /** What follows the flag in help. A switch has none. */
  readonly placeholder?: string;
  /** `number` values can be ranges. One `list` value is itself made of several items. */
  readonly shape?: 'number' | 'list';
}

interface KindSpec extends Omit<Kind<unknown>, 'parse'> {
  /** Turns what was written into a value for the schema. */
  interpret(value: unknown, place: string, read?: ReadDocument): unknown;
  remedy(value: unknown): string;
}

function kind<T>({ interpret, remedy, ...spec }: KindSpec): Kind<T> {
  const schema = lazy(spec.schema);
  return {
    ...spec,
    schema,
    parse(written, place, read) {
      const value = interpret(written, place, read);
      if (schema().safeParse(value).success) return value as T;
      throw new InputError(place, `${quote(written)} is not valid`, remedy(written));
    },
  };
}

const MULTIPLIERS: Readonly<Record<string, number>> = { '': 1, k: 1e3, m: 1e6 };
const FILE_NAME = /\.(jsonc?|ya?ml)$/i;

/** A number as people type it: 200000, 200,000, 200_000, 200k or 1M. NaN if it is none. */
export function readNumber(value: unknown): number {
  if (typeof value === 'number') return value;
  const text = typeof value === 'string' ? value.trim().toLowerCase() : '';
  const [, digits, suffix = ''] = /^(-?(?:[1-9]\d{0,2}(?:[,_]\d{3})+|\d+)(?:\.\d+)?|\.\d+)\s?([km]?)$/.exec(text) ?? [];
  return digits
    ? Number((Number(digits.replace(/[,_]/g, '')) * (MULTIPLIERS[suffix] as number)).toPrecision(15))
    : Number.NaN;
}

function numeric(isWhole: boolean, minimum: number, maximum: number, unit = ''): Kind<number> {
  return kind({
    shape: 'number',
    placeholder: 'N',
    schema: () => (isWhole ? z.int() : z.number()).check(z.gte(minimum), z.lte(maximum)),
    interpret: (value) => readNumber(typeof value === 'string' ? value.replace(unit, '') : value),
    remedy: () => `Give a ${isWhole ? 'whole ' : ''}number from ${formatCount(minimum)} to ${formatCount(maximum)}.`,
  });
}

export const integer = (minimum: number, maximum: number): Kind<number> => numeric(true, minimum, maximum);
export const decimal = (minimum: number, maximum: number, unit?: string): Kind<number> =>
  numeric(false, minimum, maximum, unit);

const lowered = (value: unknown): string => textOf(value).trim().toLowerCase();

export function choice<T extends string>(choices: readonly T[]): Kind<T> {
  return kind({
    placeholder: 'NAME',
    schema: () => z.enum(choices),
    interpret: lowered,
    remedy: (value) => suggest(textOf(value), choices),
  });
}

/** A name that only another setting can check, as a model does a cache lifetime. */
export const openName: Kind<string> = kind({
  placeholder: 'NAME',
  schema: () => z.string().check(z.minLength(1)),
  interpret: lowered,
  remedy: () => 'Give a name.',
});

const SWITCHES = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

export const toggle: Kind<boolean> = kind({
  schema: () => z.boolean(),
  interpret: (value) => SWITCHES.get(lowered(value)),
  remedy: () => 'Give true or false.',
});

/** A bundled search's name, or in the library a search of the caller's own. */
export const search: Kind<string | Search> = {
  ...choice(SEARCH_NAMES),
  parse(value, place) {
    if (typeof value === 'function') return searchBy(value.name || 'own', value as SearchFunction);
    return typeof asObject(value).index === 'function' ? (value as Search) : findSearch(textOf(value), place).name;
  },
};

/** A bundled record's name, a file, or the record itself. A name stays a name, since `[1m]` is part of it. */
export function record<T extends object>(
  ids: readonly string[],
  find: (id: string, place: string) => T,
  parse: (document: unknown, place: string) => T,
): Kind<string | T> {
  // A record that has been checked keeps its identity, by which its toolsets are remembered.
  const checked = new WeakSet<object>();
  const check = (document: unknown, place: string): T => {
    const result = parse(document, place);
    checked.add(result);
    return result;
  };
  return {
    placeholder: 'NAME|FILE',
    schema: () => z.union([z.enum(ids), z.string(), z.looseObject({})]),
    parse(value, place, read) {
      if (isObject(value)) return checked.has(value) ? (value as T) : check(value, place);
      const name = textOf(value).trim();
      if (read && (FILE_NAME.test(name) || /^\.*[/\\]/.test(name))) return check(read(name), name);
      find(name, place);
      return name;
    },
  };
}

export const names: Kind<readonly string[]> = kind({
  shape: 'list',
  placeholder: 'SERVER[/TOOL]',
  schema: () => z.array(z.string()),
  interpret: (value) =>
    [value]
      .flat()
      .flatMap((item) => textOf(item).split(','))
      .map((name) => name.trim())
      .filter(Boolean),
  remedy: () => 'Give names with commas between.',
});

const rate = decimal(0, 10_000, '%');

export const usage: Kind<ToolUsage> = kind({
  shape: 'list',
  placeholder: 'SERVER[/TOOL]=N|FILE',
  schema: () => z.record(z.string(), z.union([rate.schema(), z.string()])),
  interpret(value, place, read) {
    const entries = isObject(value)
      ? Object.entries(value)
      : names.parse(value, place).flatMap((item): [string, unknown][] => {
          const document = read && FILE_NAME.test(item) ? read(item) : undefined;
          if (isObject(document)) return Object.entries(isObject(document.usage) ? document.usage : document);
          const [, name, given] = /^(.+)=([^=]*)$/.exec(item) ?? [];
          return [[name?.trim() ?? item, given]];
        });
    const rateOf = (name: string, given: unknown): number | undefined =>
      given === undefined
        ? undefined
        : rate.parse(given, `${place}, ${name}`) / (textOf(given).includes('%') ? 100 : 1);
    return Object.fromEntries(entries.map(([name, given]) => [name, rateOf(name, given)]));
  },
  remedy: () => 'Give each name a rate, as in github=0.8, or name a YAML or JSON file of such pairs.',
});

export function distribution(minimum: number, maximum: number): Kind<Distribution> {
  const [whole, figure] = [integer(minimum, maximum), decimal(minimum, maximum)];
  const spread = (): z.ZodMiniType =>
    z
      .object({ median: figure.schema(), mean: figure.schema(), p90: figure.schema() })
      .check(z.refine((value) => isAttainable(value as Spread)));
  return kind({
    shape: 'number',
    placeholder: 'N|MEDIAN/MEAN/P90',
    schema: () => z.union([whole.schema(), spread()]),
    interpret(value, place) {
      const figures = isObject(value)
        ? ['median', 'mean', 'p90'].map((key) => field(value, key))
        : textOf(value).split('/');
      if (figures.length !== 3) return whole.parse(value, place);
      const [median, mean, p90] = figures.map((item) => figure.parse(item, place));
      return { median, mean, p90 };
    },
    remedy: () => 'No skewed spread has that median, mean and p90. Check their order, or give one fixed number.',
  });
}
