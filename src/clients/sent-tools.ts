import { tally } from '../base/collections.js';
import type { Catalog, Fault, Server, Tool } from '../catalog/catalog.js';
import { FAULT_DESCRIPTIONS, faultsOf } from '../catalog/schema.js';
import { mcpName } from '../catalog/sent-name.js';
import { matcherOf, type Setup } from '../catalog/setup.js';
import { builtinNames, renderingOf, setupFor } from './clients.js';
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
    return taken.has(sentName) ? `an earlier tool is also sent as ${sentName}` : undefined;
  };

  for (const { server, tool } of all) {
    const entry = { server, tool, sentName: rendering.sentName(server.name, tool.name, uses.get(tool.name) !== 1) };
    if (isDenied(entry.sentName)) continue;
    const reason = reasonToDrop(entry);
    if (reason) dropped.push({ server: server.name, name: tool.name, reason });
    else {
      taken.add(entry.sentName);
      sent.push(entry);
    }
  }
  return { sent, dropped };
}

/** Whether a setup denies every tool that a server could have. */
export function isWhollyDenied(server: string, setup: Setup | undefined): boolean {
  return ['a', 'z'].every((tool) => matcherOf(setup?.denied)(mcpName(server, tool)));
}
