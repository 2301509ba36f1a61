import { tally } from '../base/collections.js';
import type { Catalog, Fault, Server, Tool } from '../catalog/catalog.js';
import { FAULT_DESCRIPTIONS, faultsOf } from '../catalog/schema.js';
import { matcherOf, type Setup } from '../catalog/setup.js';
import { builtinNames } from './baseline.js';
import { clientForSetup, findClient, renderingOf, setupFor } from './clients.js';
import type { Client } from './records.js';

export interface SentTool {
  readonly server: Server;
  readonly tool: Tool;
  readonly sentName: string;
}

export interface DroppedTool {
  readonly server: string;
  readonly name: string;
  readonly reason: string;
}

/** So many of a client's own tools in a request mean that it was that client which sent it. */
const BUILTINS_THAT_MARK_A_REQUEST = 5;

/** Which tools the client sends, and under what names. */
export function sentTools(catalog: Catalog, client: Client): { sent: SentTool[]; dropped: DroppedTool[] } {
  const all = catalog.servers.flatMap((server) => server.tools.map((tool) => ({ server, tool })));
  const uses = tally(all.map(({ tool }) => tool.name));
  const rendering = renderingOf(client);
  const builtins = builtinNames(client);
  const requests = new Set(
    catalog.servers.filter(
      ({ tools, isRestOfRequest }) =>
        isRestOfRequest && tools.filter(({ name }) => builtins.has(name)).length >= BUILTINS_THAT_MARK_A_REQUEST,
    ),
  );
  const faultIn = (tool: Tool, fatal: readonly Fault[]): string | undefined => {
    const fault = fatal.length > 0 ? faultsOf(tool).find((found) => fatal.includes(found)) : undefined;
    return fault && FAULT_DESCRIPTIONS[fault];
  };
  const culprits = new Map(
    catalog.servers.map((server) => [server, server.tools.find((tool) => faultIn(tool, client.dropsServerFor))]),
  );
  const isDenied = matcherOf(setupFor(catalog, client)?.denied);
  const keepsLast = client.onSameName === 'last';
  const taken = new Set<string>();
  const sent: SentTool[] = [];
  const dropped: DroppedTool[] = [];

  const reasonToDrop = ({ server, tool, sentName }: SentTool): string | undefined => {
    if (requests.has(server) && builtins.has(tool.name))
      return 'it is one of the built-ins, which the baseline already counts';
    const culprit = culprits.get(server);
    if (culprit)
      return `none of this server loads because of ${culprit.name}: ${faultIn(culprit, client.dropsServerFor)}`;
    const fault = faultIn(tool, client.drops);
    if (fault) return fault;
    if (sentName.length > (client.mostNameChars ?? sentName.length))
      return `its name is ${sentName.length} characters as sent, over the limit of ${client.mostNameChars}`;
    return taken.has(sentName) ? `${keepsLast ? 'a later' : 'an earlier'} tool is also sent as ${sentName}` : undefined;
  };

  for (const { server, tool } of keepsLast ? all.toReversed() : all) {
    const name = rendering.sentName(server.name, tool.name, uses.get(tool.name) !== 1);
    const entry = { server, tool, sentName: name };
    for (let copy = 2; client.onSameName === 'rename' && taken.has(entry.sentName); copy++)
      entry.sentName = name + copy;
    if (isDenied(entry.sentName)) continue;
    const reason = reasonToDrop(entry);
    if (reason) dropped.push({ server: server.name, name: tool.name, reason });
    else {
      taken.add(entry.sentName);
      sent.push(entry);
    }
  }
  return keepsLast ? { sent: sent.reverse(), dropped: dropped.reverse() } : { sent, dropped };
}

/** Whether a setup denies every tool that a server could have. */
export function isWhollyDenied(server: string, setup: Setup | undefined): boolean {
  if (!setup?.denied) return false;
  const { sentName } = renderingOf(findClient(clientForSetup(setup)));
  const hasException = setup.denied.some((pattern) => pattern.startsWith(`!${sentName(server, '', true)}`));
  return !hasException && ['a', 'z'].every((tool) => matcherOf(setup.denied)(sentName(server, tool, true)));
}
