import { groups } from 'd3-array';
import type { Server } from '../catalog/catalog.js';
import type { ConfigEntry } from '../catalog/config.js';
import { formatStore, launchHashOf, readStore, storeOf } from '../catalog/remembered.js';
import { hostOf } from './host.js';
import { Inputs } from './inputs.js';
import type { OutputFile } from './outputs.js';

/**
 * The files that remember some newly captured profiles. A server that did not answer keeps its earlier profile.
 * @param entries The entries that were found, whether or not they were captured.
 */
export function storesWith(profiles: readonly Server[], entries: readonly ConfigEntry[]): OutputFile[] {
  // A store is read in order to be replaced, so it is not noted among the command's inputs.
  const host = hostOf(new Inputs());
  return groups(entries, (entry) => storeOf(entry, host)).flatMap(([path, own]) => {
    const fresh = own.flatMap((entry) =>
      profiles.flatMap((server) =>
        server.name === entry.name ? { ...server, launchHash: launchHashOf(entry, host) } : [],
      ),
    );
    const isForManyProjects = own.some(({ origin }) => origin.isPrivate);
    const isReplaced = (old: Server): boolean =>
      fresh.some(({ name, launchHash }) => name === old.name && (!isForManyProjects || launchHash === old.launchHash));
    const kept = readStore(path, host).filter((old) => !isReplaced(old));
    return fresh.length > 0 ? { path, kind: 'profile' as const, content: formatStore([...kept, ...fresh]) } : [];
  });
}
