import { at } from '../../base/collections.js';
import { InputError } from '../../base/error.js';
import type { Catalog } from '../../catalog/catalog.js';
import { renameServer } from '../../catalog/catalog.js';
import { mergeCatalogs } from '../../catalog/merge.js';
import { removeFromCatalog } from '../../catalog/references.js';

/** A catalog with servers added, and with servers or tools removed. */
export function changeCatalog(
  catalog: Catalog,
  { add, remove = [] }: { readonly add?: Catalog; readonly remove?: readonly string[] },
): Catalog {
  const kept = removeFromCatalog(catalog, remove, '--remove');
  if (!add) return kept;
  const warnings = add.servers.flatMap(({ name, source }) => {
    if (kept.servers.some((server) => server.name === name))
      throw new InputError('--add', `${name} is there already`, 'To compare two versions of it, use --against.');
    const twin = source?.package && kept.servers.find((server) => server.source?.package === source.package);
    return twin ? `${name} is there already as ${twin.name}, so it is now counted twice.` : [];
  });
  return mergeCatalogs([kept, { ...add, warnings: [...add.warnings, ...warnings] }]);
}

/** Two dumps of one server are often named after their files. The older then takes the newer's name. */
export function alignVersions(older: Catalog, newer: Catalog): Catalog {
  const isLone = ({ servers, missing }: Catalog): boolean =>
    servers.length === 1 && missing.length === 0 && !servers[0]?.place;
  if (!isLone(older) || !isLone(newer)) return older;
  return { ...older, servers: [renameServer(at(older.servers, 0), at(newer.servers, 0).name)] };
}
