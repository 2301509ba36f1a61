import { InputError, quote, unknownName } from '../base/error.js';
import { formatCount } from '../base/format.js';
import { field, isObject, type JsonObject } from '../base/values.js';
import { type Distribution, isAttainable } from '../workload/distribution.js';
import type { ToolUsage } from '../workload/needs.js';

/** Reads a file that a setting names. Only the Node side has one. */
export type ReadDocument = (path: string) => unknown;

/** One type of setting: how to read it from a flag's text or a file's value. */
export interface Kind<T> {
  parse(value: unknown, place: string, read?: ReadDocument): T;
  /** For the experiments' JSON Schema. */
  readonly schema: JsonObject;
  /** What follows the flag in help. A switch has none. */
  readonly placeholder?: string;
  /** `number` values can be ranges. One `list` value is itself made of several items. */
  readonly shape?: 'number' | 'list';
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

function numeric(type: 'integer' | 'number', minimum: number, maximum: number, unit = ''): Kind<number> {
  return {
    shape: 'number',
    placeholder: 'N',
    schema: { type, minimum, maximum },
    parse(value, place) {
      const number = readNumber(typeof value === 'string' && unit ? value.replace(unit, '') : value);
      if (number >= minimum && number <= maximum && (type === 'number' || Number.isInteger(number))) return number;
      const wanted = `${type === 'integer' ? 'a whole number' : 'a number'} from ${formatCount(minimum)} to ${formatCount(maximum)}`;
      throw new InputError(place, `${quote(value)} is not valid`, `Give ${wanted}.`);
    },
  };
}

export const integer = (minimum: number, maximum: number): Kind<number> => numeric('integer', minimum, maximum);
export const decimal = (minimum: number, maximum: number, unit?: string): Kind<number> =>
  numeric('number', minimum, maximum, unit);

export function choice<T extends string>(choices: readonly T[]): Kind<T> {
  return {
    placeholder: 'NAME',
    schema: { enum: choices },
    parse(value, place) {
      const found = choices.find((name) => name === String(value).trim().toLowerCase());
      if (!found) throw unknownName(place, 'value', String(value), choices);
      return found;
    },
  };
}

export const toggle: Kind<boolean> = {
  schema: { type: 'boolean' },
  parse: (value, place) => ['true', 'yes'].includes(choice(['true', 'false', 'yes', 'no']).parse(value, place)),
};

/** A bundled record's name, a file, or the record itself. A name stays a name, since `[1m]` is part of it. */
export function record<T>(
  ids: readonly string[],
  find: (id: string, place: string) => T,
  parse: (document: unknown, place: string) => T,
): Kind<string | T> {
  const parsed = new WeakSet<object>();
  const remember = (document: unknown, place: string): T => {
    const result = parse(document, place);
    parsed.add(result as object);
    return result;
  };
  return {
    placeholder: 'NAME|FILE',
    schema: { anyOf: [{ enum: ids }, { type: 'string' }] },
    parse(value, place, read) {
      if (isObject(value)) return parsed.has(value) ? (value as T) : remember(value, place);
      const name = String(value).trim();
      if (read && (FILE_NAME.test(name) || /^\.*[/\\]/.test(name))) return remember(read(name), name);
      find(name, place);
      return name;
    },
  };
}

export const names: Kind<readonly string[]> = {
  shape: 'list',
  placeholder: 'SERVER[/TOOL]',
  schema: { type: 'array', items: { type: 'string' } },
  parse: (value) =>
    [value]
      .flat()
      .flatMap((item) => String(item).split(','))
      .map((name) => name.trim())
      .filter(Boolean),
};

export const usage: Kind<ToolUsage> = {
  shape: 'list',
  placeholder: 'SERVER[/TOOL]=N|FILE',
  schema: { type: 'object', additionalProperties: { type: ['number', 'string'] } },
  parse(value, place, read) {
    const entries = isObject(value)
      ? Object.entries(value)
      : names.parse(value, place).flatMap((item): [string, unknown][] => {
          const document = read && FILE_NAME.test(item) ? read(item) : undefined;
          if (isObject(document)) return Object.entries(isObject(document.usage) ? document.usage : document);
          const [, name, rate] = /^(.+)=([^=]*)$/.exec(item) ?? [];
          if (!name)
            throw new InputError(
              place,
              `${quote(item)} gives no rate`,
              'Write it like github=0.8, or name a YAML or JSON file of such pairs.',
            );
          return [[name.trim(), rate]];
        });
    const rateOf = (name: string, rate: unknown): number =>
      decimal(0, 10_000, '%').parse(rate, `${place}, ${name}`) / (String(rate).includes('%') ? 100 : 1);
    return Object.fromEntries(entries.map(([name, rate]) => [name, rateOf(name, rate)]));
  },
};

export function distribution(minimum: number, maximum: number): Kind<Distribution> {
  const figure = decimal(minimum, maximum);
  const spread = {
    type: 'object',
    properties: { median: figure.schema, mean: figure.schema, p90: figure.schema },
    required: ['median', 'mean', 'p90'],
  };
  return {
    shape: 'number',
    placeholder: 'N|MEDIAN/MEAN/P90',
    schema: { anyOf: [figure.schema, spread] },
    parse(value, place) {
      const figures = isObject(value)
        ? ['median', 'mean', 'p90'].map((key) => field(value, key))
        : String(value).split('/');
      if (figures.length !== 3) return integer(minimum, maximum).parse(value, place);
      const [median, mean, p90] = figures.map((item) => figure.parse(item, place)) as [number, number, number];
      const result = { median, mean, p90 };
      if (isAttainable(result)) return result;
      throw new InputError(
        place,
        `no skewed spread has median ${median}, mean ${mean} and p90 ${p90}`,
        'Check their order, or give one fixed number.',
      );
    },
  };
}
