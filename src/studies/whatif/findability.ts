import { mean, sort } from 'd3-array';
import { toolKey } from '../../catalog/catalog.js';
import { knownTools, serverTools } from '../../clients/toolset.js';
import { buildScenario, type Scenario } from '../../policies/scenario.js';

const MOST_TOOLS_TRIED = 300;
/** A search takes longer the more tools there are, so of a large catalog fewer are tried. */
const MOST_TOOL_PAIRS = 400_000;
/** A tool is harder to find once this share of its queries has stopped finding it. */
const CLEAR_DROP = 0.25;

/** How often the same generated queries find the tools that two catalogs share. */
export interface Findability {
  readonly search: string;
  readonly toolsTried: number;
  readonly recallBefore: number;
  readonly recallAfter: number;
  readonly harderToFind: readonly { readonly tool: string; readonly before: number; readonly after: number }[];
}

/** A `select` by exact name never misses, so Claude Code is judged on its keyword search. */
export function compareFindability(before: Scenario, after: Scenario, shared: ReadonlySet<string>): Findability | null {
  const search = after.search.inWords ?? after.search;
  const stride = Math.ceil(shared.size / Math.min(MOST_TOOLS_TRIED, Math.max(50, MOST_TOOL_PAIRS / shared.size)));
  const known = knownTools(after.toolset)
    .map(toolKey)
    .filter((key) => shared.has(key));
  const tried = new Set(sort(known).filter((_, index) => index % stride === 0));
  const recallsIn = ({ toolset, settings }: Scenario): Map<string, number> => {
    const scenario = buildScenario(toolset.catalog, { ...settings, search });
    const tools = serverTools(scenario.toolset).filter((tool) => tried.has(toolKey(tool)));
    const isPinned = (id: number): boolean => scenario.pinned[id] === 1;
    return new Map(
      tools.map((tool) => [
        toolKey(tool),
        isPinned(tool.id) ? 1 : scenario.queries.recall(tool.id, settings.limit, isPinned),
      ]),
    );
  };
  if (tried.size === 0) return null;
  const [earlier, later] = [recallsIn(before), recallsIn(after)];
  const recalls = [...tried].map((tool) => ({
    tool,
    before: earlier.get(tool) as number,
    after: later.get(tool) as number,
  }));
  return {
    search: search.name,
    toolsTried: tried.size,
    recallBefore: mean(recalls, (recall) => recall.before) as number,
    recallAfter: mean(recalls, (recall) => recall.after) as number,
    harderToFind: sort(
      recalls.filter((recall) => recall.before - recall.after >= CLEAR_DROP),
      (recall) => recall.after - recall.before,
    ),
  };
}
