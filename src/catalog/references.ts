import { unique } from '../base/collections.js';
import { InputError, unknownName } from '../base/error.js';
import { findNamed } from '../base/values.js';
import { type Catalog, namesIn, toolKey } from './catalog.js';

/** Resolves what a user typed as `SERVER` or `SERVER/TOOL` to the catalog's own spelling of it. */
export function resolveReference(catalog: Catalog, reference: string, place: string): string {
  const whole = findNamed([...catalog.servers, ...catalog.missing], reference, ({ name }) => name);
  if (whole) return whole.name;
  const owners = catalog.servers.filter(({ name }) => reference.toLowerCase().startsWith(`${name.toLowerCase()}/`));
  const typed = reference.replace(/\/[^/]*$/, '');
  const unconnected = findNamed(catalog.unconnected ?? [], typed, String);
  if (unconnected)
    throw new InputError(
      place,
      `${unconnected} is in your config, but your latest session had no tools of it, so it is not counted`,
      'To count it, name the config file as CATALOG.',
    );
  if (owners.length === 0) throw unknownName(place, 'server', typed, namesIn(catalog));
  const keys = unique(
    owners.flatMap((server) => server.tools.map(({ name }) => toolKey({ server: server.name, name }))),
  );
  const key = findNamed(keys, reference, String);
  if (key === undefined) throw unknownName(place, 'tool', reference, keys);
  return key;
}

/** Whether a set of resolved references covers a tool. */
export function covers(
  references: ReadonlySet<string>,
  tool: { readonly server: string; readonly name: string },
): boolean {
  return references.size > 0 && (references.has(tool.server) || references.has(toolKey(tool)));
}

export function removeFromCatalog(catalog: Catalog, references: readonly string[], place: string): Catalog {
  const removed = new Set(references.map((reference) => resolveReference(catalog, reference, place)));
  const servers = catalog.servers
    .filter(({ name }) => !removed.has(name))
    .map((server) => ({
      ...server,
      tools: server.tools.filter(({ name }) => !covers(removed, { server: server.name, name })),
    }));
  return { ...catalog, servers, missing: catalog.missing.filter(({ name }) => !removed.has(name)) };
}
