import { withAssumedServers } from '../catalog/assumed-servers.js';
import { type Catalog, toolKey } from '../catalog/catalog.js';
import { resolveReference } from '../catalog/references.js';
import type { Settings } from './settings.js';

/**
 * The settings for one of several catalogs in a study. A pin or a usage rate must name something in the whole, and
 * applies to the parts that have it.
 */
export function settingsWithin(settings: Settings, part: Catalog, whole: Catalog): Settings {
  const { alwaysLoad, usage } = settings;
  const all = withAssumedServers(whole, 'typical');
  if (alwaysLoad.length === 0 && !usage) return settings;
  const present = new Set(
    withAssumedServers(part, 'typical').servers.flatMap(({ name: server, tools }) => [
      server,
      ...tools.map(({ name }) => toolKey({ server, name })),
    ]),
  );
  return {
    ...settings,
    alwaysLoad: alwaysLoad.filter((reference) => present.has(resolveReference(all, reference, '--always-load'))),
    usage:
      usage &&
      Object.fromEntries(
        Object.entries(usage).filter(([reference]) => present.has(resolveReference(all, reference, '--usage'))),
      ),
  };
}
