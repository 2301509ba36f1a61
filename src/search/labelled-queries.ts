import { group } from 'd3-array';
import { InputError, quote } from '../base/error.js';
import { asObject, asText, field } from '../base/values.js';
import { toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../providers/toolset.js';

/** A query, and the tools that it should find. */
export interface LabelledQuery {
  readonly query: string;
  /** Each a bare name, a sent name or `SERVER/TOOL`. */
  readonly expected: readonly string[];
  /** Narrows the bare names to one server. */
  readonly server?: string;
}

/** Reads one record of a JSON Lines or CSV file. Several names in one text are separated by `|`, `;` or `,`. */
export function parseLabelledQuery(record: unknown, place: string): LabelledQuery {
  const entry = asObject(record);
  const query = asText(field(entry, 'query'));
  const labels = field(entry, 'expected') ?? field(entry, 'tool');
  const expected = (typeof labels === 'string' ? labels.split(/[|;,]/) : Array.isArray(labels) ? labels : [])
    .map((name) => asText(name)?.trim() ?? '')
    .filter(Boolean);
  if (!query?.trim() || expected.length === 0) {
    throw new InputError(
      place,
      `${quote(record)} lacks a query or the tools it should find`,
      'Give each record the fields "query" and "expected".',
    );
  }
  return { query: query.trim(), expected, server: asText(field(entry, 'server'))?.trim() || undefined };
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
