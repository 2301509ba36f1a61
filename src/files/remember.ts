import { groups } from 'd3-array';
import type { Server } from '../catalog/catalog.js';
import type { ConfigEntry } from '../catalog/config.js';
import { formatStore, launchHashOf, readStore, storeOf } from '../catalog/remembered.js';
import { configuredClients, tryClient } from '../clients/setups.js';
import { hostOf } from './host.js';
import { Inputs } from './inputs.js';
import type { OutputFile } from './outputs.js';

/** The files that remember some newly captured profiles. A server that was not captured keeps its earlier profile. */
export function storesWith(
  captured: readonly { readonly entry: ConfigEntry; readonly profile: Server }[],
): OutputFile[] {
  // A store is read in order to be replaced, so it is not noted among the command's inputs.
  const host = hostOf(new Inputs());
  const configured = configuredClients(host).flatMap((id) => {
    const found = tryClient(host, id);
    return 'entries' in found ? found.entries : [];
  });
  return groups(captured, ({ entry }) => storeOf(entry, host)).map(([path, own]) => {
    const fresh = own.map(({ entry, profile }) => ({ ...profile, launchHash: launchHashOf(entry, host) }));
    // Another client, or in the user's own file another project, may run something else under the same name.
    const isStillUsed = (old: Server): boolean =>
      own.some(({ entry }) => entry.origin.isPrivate) ||
      configured.some((entry) => entry.name === old.name && launchHashOf(entry, host) === old.launchHash);
    const isReplaced = (old: Server): boolean =>
      fresh.some(({ name, launchHash }) => name === old.name && (launchHash === old.launchHash || !isStillUsed(old)));
    const kept = readStore(path, host).filter((old) => !isReplaced(old));
    return { path, kind: 'profile', content: formatStore([...kept, ...fresh]) };
  });
}
