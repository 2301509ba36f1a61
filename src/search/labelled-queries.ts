import { group } from 'd3-array';
import * as z from 'zod/mini';
import { lazy } from '../base/collections.js';
import { InputError, quote } from '../base/error.js';
import { asArray, asObject, asText, field } from '../base/values.js';
import { toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../clients/sized-tool.js';

/** A query, and the tools that it should find. */
export interface LabelledQuery {
  readonly query: string;
  /** The same query as a pattern, for a search that takes one. Without it, one is derived from a query in prose. */
  readonly pattern?: string;
  /** Each a bare name, a sent name or `SERVER/TOOL`. */
  readonly expected: readonly string[];
  /** Narrows the bare names to one server. */
  readonly server?: string;
}

const recordSchema = lazy(() => {
  const text = z.string().check(z.trim(), z.minLength(1));
  return z.object({
    query: text,
    expected: z.array(text).check(z.minLength(1)),
    server: z.optional(z.string()),
    pattern: z.optional(z.string()),
  });
});

/** Several names in one text are separated by `|`, `;` or `,`. */
export function namesIn(value: unknown): unknown[] {
  return (asText(value)?.split(/[|;,]/) ?? asArray(value)).filter((name) => asText(name)?.trim());
}

/** Reads one record of a JSON Lines or CSV file. */
export function parseLabelledQuery(record: unknown, place: string): LabelledQuery {
  const entry = asObject(record);
  const labels = field(entry, 'expected') ?? field(entry, 'tool');
  const { data } = recordSchema().safeParse({
    query: field(entry, 'query'),
    expected: namesIn(labels),
    pattern: asText(field(entry, 'pattern'))?.trim() || undefined,
    server: asText(field(entry, 'server'))?.trim() || undefined,
  });
  if (data) return data;
  throw new InputError(
    place,
    `${quote(record)} lacks a query or the tools it should find`,
    'Give each record the fields "query" and "expected".',
  );
}

/** Makes a function from a label to the tools that it can mean: several, where servers share a bare name. */
export function createLabelResolver(tools: readonly SizedTool[]): (label: string, server?: string) => SizedTool[] {
  const spellings = tools.flatMap((tool) =>
    [...new Set([tool.name, tool.sentName, toolKey(tool)])].map((spelling) => ({ spelling, tool })),
  );
  const exact = group(spellings, ({ spelling }) => spelling);
  const caseless = group(spellings, ({ spelling }) => spelling.toLowerCase());
  return (label, server) => {
    const named = (exact.get(label) ?? caseless.get(label.toLowerCase()) ?? []).map(({ tool }) => tool);
    const narrowed = named.filter((tool) => tool.server.toLowerCase() === server?.toLowerCase());
    return narrowed.length > 0 ? narrowed : named;
  };
}
