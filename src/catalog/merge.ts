import { group, sum } from 'd3-array';
import { at, unique } from '../base/collections.js';
import { listSome } from '../base/format.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { type Catalog, exposesTool, type Server, type Tool } from './catalog.js';

/** Joins catalogs. Servers of one name become one, and within a server the first tool of a name is kept. */
export function mergeCatalogs(catalogs: readonly Catalog[], place = 'catalogs'): Catalog {
  const listed = catalogs.flatMap((catalog) => catalog.servers);
  checkLimit(
    place,
    sum(listed, (server) => server.tools.length),
    LIMITS.tools,
    'tools',
    'Study fewer servers at a time.',
  );
  const warnings = catalogs.flatMap((catalog) => catalog.warnings);
  const known = group(listed, ({ name }) => name);
  const unknown = group(
    catalogs.flatMap(({ missing }) => missing),
    ({ name }) => name,
  );
  const servers = [...known].map(([name, parts]): Server => {
    const first = new Map<string, Tool>();
    const repeated = new Set<string>();
    for (const tool of parts.flatMap(({ tools }) => tools)) {
      if (first.has(tool.name)) repeated.add(tool.name);
      else first.set(tool.name, tool);
    }
    if (parts.length > 1) warnings.push(`${name} is given ${parts.length} times; it counts as one server.`);
    if (repeated.size > 0) warnings.push(`${name} repeats ${listSome([...repeated])}; the first of each name is kept.`);
    // A config that cannot size a server still says whether it is pinned, and which tools it lets through.
    const entry = unknown.get(name)?.[0];
    return {
      ...at(parts, 0),
      ...(entry?.alwaysLoad !== undefined && { alwaysLoad: entry.alwaysLoad }),
      tools: [...first.values()].filter((tool) => exposesTool(entry?.filter, tool.name)),
    };
  });
  return {
    servers,
    missing: [...unknown].flatMap(([name, alike]) => (known.has(name) ? [] : at(alike, 0))),
    setup: catalogs.find((catalog) => catalog.setup)?.setup,
    request: catalogs.find((catalog) => catalog.request)?.request,
    notes: catalogs.flatMap((catalog) => catalog.notes ?? []),
    provenance: catalogs.flatMap((catalog) => catalog.provenance ?? []),
    warnings: unique(warnings),
  };
}
