import { covers, resolveReference } from '../../catalog/references.js';
import { isWhollyDenied } from '../../clients/sent-tools.js';
import type { SizedTool } from '../../clients/sized-tool.js';
import { knownTools } from '../../clients/toolset.js';
import type { Habits } from '../replay/habits.js';
import type { Testbed } from '../shared/testbed.js';

/** Fewer sessions than this say too little about what is never used. */
export const FEWEST_SESSIONS = 5;

export interface Unused {
  readonly servers: readonly string[];
  /** Of the other servers. Known only where usage is given tool by tool. */
  readonly tools: readonly SizedTool[];
  /** The client's own tools that are in every request. Known only from a history. */
  readonly builtins: readonly string[];
}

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
  const builtins = baseline.builtinTools.flatMap(({ name, role }) =>
    habits && role === 'core' && !habits.calledBuiltins.has(name) && !client.essentialTools.includes(name) ? name : [],
  );
  return {
    servers: catalog.servers.flatMap(({ name }) =>
      needs.servers.includes(name) || isWhollyDenied(name, toolset.setup) ? [] : name,
    ),
    tools: knownTools(toolset).filter((tool) => needs.servers.includes(tool.server) && !covers(used, tool)),
    builtins,
  };
}
