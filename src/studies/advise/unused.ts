import { covers, resolveReference } from '../../catalog/references.js';
import { isWhollyDenied } from '../../clients/sent-tools.js';
import type { SizedTool } from '../../clients/sized-tool.js';
import { knownTools } from '../../clients/toolset.js';
import type { Habits } from '../replay/habits.js';
import type { Testbed } from '../shared/testbed.js';

export interface Unused {
  readonly servers: readonly string[];
  /** Of the other servers. Known only where usage is given tool by tool. */
  readonly tools: readonly SizedTool[];
  /** The client's own tools that are in every request. Known only from a history. */
  readonly builtins: readonly string[];
}

/** What the sessions never need. */
export function unusedIn(
  { settings: { usage }, scenario: { toolset }, needs }: Testbed,
  habits: Habits | undefined,
): Unused {
  if (!usage || !needs) return { servers: [], tools: [], builtins: [] };
  const { catalog, baseline, client } = toolset;
  const used = new Set(
    Object.entries(usage).flatMap(([reference, rate]) =>
      rate > 0 ? resolveReference(catalog, reference, '--usage') : [],
    ),
  );
  return {
    servers: catalog.servers.flatMap(({ name }) =>
      needs.servers.includes(name) || isWhollyDenied(name, toolset.setup) ? [] : name,
    ),
    tools: knownTools(toolset).filter((tool) => needs.servers.includes(tool.server) && !covers(used, tool)),
    // A built-in is advised away only where we can say what the user gives up with it.
    builtins: baseline.builtinTools.flatMap(({ name, role }) =>
      role === 'core' && client.builtinPurposes?.[name] && habits?.neverUsed.has(name) ? name : [],
    ),
  };
}
