import type { JsonObject } from '../../src/base/values.js';
import { CATALOG_AXES, CHART_TYPES, METRICS } from '../../src/studies/experiment.js';
import type { Kind } from '../../src/studies/setting-kinds.js';
import { SETTINGS } from '../../src/studies/settings.js';

const text = { type: 'string' };
const listOf = (items: JsonObject): JsonObject => ({ type: 'array', items });

function axisSchema({ schema, shape }: Kind<unknown>, description: string): JsonObject {
  const value = shape === 'number' ? { anyOf: [schema, text] } : schema;
  return { description, anyOf: [value, listOf(value)] };
}

/** The JSON Schema that editors use for an experiment. A test keeps experiments/schema.json equal to it. */
export function experimentSchema(): JsonObject {
  const settings = Object.entries({ ...SETTINGS, ...CATALOG_AXES });
  const chart = {
    type: { enum: CHART_TYPES },
    title: text,
    x: text,
    y: text,
    lines: text,
    metrics: listOf({ enum: METRICS }),
  };
  const caseSchema = {
    type: 'object',
    properties: Object.fromEntries(
      Object.keys(SETTINGS).map((name) => [name, { $ref: `#/properties/${name}/anyOf/0` }]),
    ),
    additionalProperties: false,
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A toolsim experiment',
    type: 'object',
    additionalProperties: false,
    properties: {
      version: { const: 1 },
      title: text,
      servers: {
        description: 'catalogs, or a list of lists of them to compare',
        anyOf: [listOf(text), listOf(listOf(text))],
      },
      policies: {
        description: 'eager, lazy, auto, auto:N, overflow:N, or a range such as auto:0..20',
        anyOf: [text, listOf({ type: ['string', 'boolean'] })],
      },
      cases: {
        description: 'named sets of settings, as one more axis',
        type: 'object',
        additionalProperties: caseSchema,
      },
      script: { description: 'a script, or its file, in place of generated sessions', type: ['object', 'string'] },
      charts: listOf({ type: 'object', properties: chart, required: ['type'], additionalProperties: false }),
      ...Object.fromEntries(settings.map(([name, { kind, help }]) => [name, axisSchema(kind, help)])),
    },
  };
}
