// A change to a server whose size is not known is priced as a range: once at its smallest, and once at its largest.

import { type AssumedSize, assumedServer } from '../../catalog/assumed-servers.js';
import type { Catalog, Server } from '../../catalog/catalog.js';
import { serverIn } from './steps.js';

export const OPPOSITE: Readonly<Record<AssumedSize, AssumedSize>> = { low: 'high', typical: 'typical', high: 'low' };

/** A key that two sides share if a server is unknown, or only bounded, in the same way on both. Undefined where it is known. */
function doubtAbout(catalog: Catalog, name: string): string | undefined {
  const server = serverIn(catalog, name);
  if (!server || 'tools' in server) return server?.doubt?.kind === 'guess' ? undefined : server?.doubt?.reason;
  return [server.launchHash, server.toolCount].join();
}

/**
 * The changed servers whose size on one side says nothing of that on the other. One that is unknown in the same way on
 * both sides is not among them, and nor is a bounded one that is added or removed whole.
 */
export function uncertainChanges(before: Catalog, after: Catalog, changed: readonly string[]): string[] {
  const isUnknown = (name: string): boolean => [...before.missing, ...after.missing].some((own) => own.name === name);
  return changed.filter(
    (name) =>
      doubtAbout(before, name) !== doubtAbout(after, name) &&
      (isUnknown(name) || (serverIn(before, name) && serverIn(after, name))),
  );
}

/** A catalog in which some unknown or bounded servers are as small, or as large, as they may be. */
export function withSizes(catalog: Catalog, names: readonly string[], size: AssumedSize): Catalog {
  if (size === 'typical' || names.length === 0) return catalog;
  const atBound = (server: Server): Server => {
    const kind = names.includes(server.name) && server.doubt?.kind;
    if (kind === 'upper-bound' && size === 'low') return { ...server, tools: [] };
    if (kind !== 'lower-bound' || size === 'low') return server;
    return { ...server, tools: [...server.tools, ...assumedServer({ name: server.name, reason: '' }, size).tools] };
  };
  const unknown = catalog.missing.filter(({ name }) => names.includes(name));
  return {
    ...catalog,
    servers: [...catalog.servers.map(atBound), ...unknown.map((server) => assumedServer(server, size))],
  };
}
