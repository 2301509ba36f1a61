import * as z from 'zod/mini';
import { CATALOG_AXES, chartSchema } from './experiment.js';
import type { Kind } from './kinds.js';
import { SETTINGS } from './settings.js';

const described = (schema: z.ZodMiniType, description: string): z.ZodMiniType => schema.check(z.describe(description));

/** A number can also be text, such as `200k` or `0..20`. */
function valueSchema({ schema, shape }: Kind<unknown>): z.ZodMiniType {
  return shape === 'number' ? z.union([schema(), z.string()]) : schema();
}

function keysFor(
  table: Readonly<Record<string, { readonly kind: Kind<unknown>; readonly help: string }>>,
  schemaOf: (value: z.ZodMiniType) => z.ZodMiniType,
): Record<string, z.ZodMiniType> {
  return Object.fromEntries(
    Object.entries(table).map(([name, { kind, help }]) => [name, described(schemaOf(valueSchema(kind)), help)]),
  );
}

/** The JSON Schema that editors use for an experiment. A test keeps experiments/schema.json equal to it. */
export function experimentSchema(): object {
  const texts = z.array(z.string());
  const settings = z.partial(z.strictObject(keysFor(SETTINGS, (value) => value)));
  const experiment = z.strictObject({
    version: z.literal(1),
    title: described(z.string(), 'of the first chart, in place of its finding'),
    description: z.string(),
    servers: described(z.union([texts, z.array(texts)]), 'catalogs, or a list of lists of them to compare'),
    policies: described(
      z.union([z.string(), z.array(z.union([z.string(), z.boolean()]))]),
      'eager, lazy, auto, auto:N, overflow:N, gateway, or a range such as auto:0..20',
    ),
    cases: described(z.record(z.string(), settings), 'named sets of settings, as one more axis'),
    script: described(
      z.union([z.looseObject({}), z.string()]),
      'a script, or its file, in place of generated sessions',
    ),
    charts: z.array(chartSchema()),
    ...keysFor({ ...SETTINGS, ...CATALOG_AXES }, (value) => z.union([value, z.array(value)])),
  });
  return {
    title: 'A toolsim experiment',
    ...z.toJSONSchema(z.partial(experiment), { target: 'draft-7', reused: 'ref' }),
  };
}
