import { sum } from 'd3-array';
import { formatCount } from '../base/format.js';
import type { Frame } from '../clients/laid-out.js';
import type { SizedTool } from '../clients/sized-tool.js';
import type { Toolset } from '../clients/toolset.js';
import { coreToolCount } from '../clients/toolset.js';
import { takesExactNames } from '../search/search.js';
import { tokensIn } from '../tokens/size.js';
import type { Scenario } from './scenario.js';

/** The context of a request, by where its tokens come from. */
export interface Components {
  /** The tool preamble, the client's own text, server instructions and the user's overhead. */
  readonly system: number;
  readonly builtins: number;
  readonly names: number;
  readonly upFront: number;
  readonly loaded: number;
  readonly conversation: number;
}

export const COMPONENTS = ['system', 'builtins', 'names', 'upFront', 'loaded', 'conversation'] as const;

/** What a policy comes to in a scenario: which tools are up front, and the opening context. */
export interface Plan {
  readonly scenario: Scenario;
  readonly deferred: boolean;
  /** By tool id: 1 where the definition is in every request. */
  readonly upFront: Uint8Array;
  readonly opening: Components;
  readonly openingTokens: number;
  /** The tools and the system text, which come before every message. */
  readonly prefixTokens: number;
  /** Derived from all that a session can see of the plan. Plans of one scenario with the same key give the same sessions. */
  readonly key: string;
  /** Whether a match that is already in context is sent again. */
  readonly resendsMatches: boolean;
  /** By server, the text that comes with its matches. */
  readonly frames: Toolset['frames'];
  /** What each call to a deferred tool adds to the model's output. */
  readonly extraCallTokens: number;
  /** Why no session can run. */
  readonly infeasible?: string;
}

/** What a policy decides. */
export interface PlanChoices {
  /** Whether a tool that is not pinned stays up front. */
  keeps(tool: SizedTool): boolean;
  /** Lists the names of the tools that are up front too. */
  readonly listsAll?: boolean;
  /** The size of the tools by which the model searches, in place of the client's own. */
  readonly metaToolTokens?: number;
  /** The deferred tools are behind a proxy, so the client sends nothing of their servers. */
  readonly isBehindProxy?: boolean;
  readonly resendsMatches?: boolean;
  readonly extraCallTokens?: number;
}

export function buildPlan(scenario: Scenario, choices: PlanChoices): Plan {
  const { keeps, listsAll = false, metaToolTokens = scenario.fixed.searchToolTokens } = choices;
  const { toolset, pinned, fixed, adjustment, settings } = scenario;
  const { client, tools } = toolset;
  const staysDeferred = ({ role }: SizedTool): boolean => client.defersBuiltins === true && role !== 'mcp';
  const upFront = new Uint8Array(tools.length);
  for (const tool of tools) upFront[tool.id] = Number(pinned[tool.id] === 1 || (keeps(tool) && !staysDeferred(tool)));
  const kept = tools.filter(({ id }) => upFront[id]);
  const hidden = tools.filter((tool) => !upFront[tool.id] && !staysDeferred(tool));
  const deferred = hidden.length > 0;
  const isProxied = deferred && choices.isBehindProxy === true;
  const needsNames = client.listsNames || (takesExactNames(scenario.search) && !scenario.search.printsServer);
  const listsNames = listsAll || (deferred && needsNames && !isProxied);
  const listed = tools.filter(({ id }) => listsNames && !(listsAll ? pinned : upFront)[id]);
  const framesOf = (some: readonly SizedTool[], part: keyof Frame): number =>
    toolset.frames
      ? sum(new Set(some.map(({ server }) => server)), (server) => toolset.frames?.get(server)?.[part])
      : 0;

  const preamble = deferred || kept.length > 0 || fixed.coreTokens > 0 ? toolset.preambleTokens : 0;
  const systemText = preamble + fixed.systemTokens + settings.overhead + adjustment.systemTokens;
  const opening = {
    system: systemText + fixed.firstMessageTokens + (isProxied ? 0 : toolset.instructionTokens),
    builtins:
      fixed.coreTokens +
      sum(kept, (tool) => (tool.role === 'mcp' ? 0 : tool.tokens)) +
      (deferred ? metaToolTokens : 0) +
      (isProxied ? 0 : framesOf(hidden, 'deferred')) +
      (deferred && !isProxied ? 0 : adjustment.deferrableTokens),
    names:
      (listsNames ? headingTokens(scenario, listed) + sum(listed, (tool) => tool.lineTokens) : 0) +
      (isProxied ? 0 : framesOf(hidden, 'listed')),
    upFront: sum(kept, (tool) => (tool.role === 'mcp' ? tool.tokens : 0)) + framesOf(kept, 'upFront'),
    loaded: 0,
    conversation: 0,
  };
  const openingTokens = opening.system + opening.builtins + opening.names + opening.upFront;
  const { resendsMatches = client.resendsMatches ?? false, extraCallTokens = client.wrapperTokens ?? 0 } = choices;
  const loading = deferred
    ? [scenario.search.name, resendsMatches, extraCallTokens, isProxied, hidden.map(({ id }) => id)]
    : [];
  return {
    scenario,
    deferred,
    upFront,
    opening,
    openingTokens,
    prefixTokens: systemText + opening.builtins + opening.upFront,
    key: JSON.stringify([opening, loading]),
    resendsMatches,
    frames: isProxied ? undefined : toolset.frames,
    extraCallTokens,
    infeasible: whyInfeasible(scenario, openingTokens, isProxied ? 0 : hidden.length, kept.length),
  };
}

/** The client's own words in the list of names. Some clients head the built-ins and the servers apart. */
function headingTokens({ toolset, fixed }: Scenario, listed: readonly SizedTool[]): number {
  const { listHeadingTokens } = toolset.client;
  if (!listHeadingTokens) return fixed.namesHeadingTokens;
  return (
    (listed.some(({ role }) => role !== 'mcp') ? fixed.namesHeadingTokens : 0) +
    (listed.some(({ role }) => role === 'mcp') ? tokensIn(listHeadingTokens, toolset.encoding) : 0)
  );
}

function whyInfeasible(
  { compactAtTokens, windowTokens, toolset }: Scenario,
  openingTokens: number,
  deferredCount: number,
  keptCount: number,
): string | undefined {
  const sentCount = keptCount + coreToolCount(toolset);
  if (sentCount > (toolset.client.mostTools ?? sentCount))
    return `it sends ${formatCount(sentCount)} tools, and the API takes at most ${toolset.client.mostTools}`;
  if (openingTokens >= compactAtTokens)
    return `the opening context of ${formatCount(openingTokens)} tokens is at or past ${formatCount(compactAtTokens)}, where a ${formatCount(windowTokens)}-token window is compacted`;
  return deferredCount > toolset.client.mostDeferredTools
    ? `it defers ${formatCount(deferredCount)} tools, and the API takes at most ${formatCount(toolset.client.mostDeferredTools)}`
    : undefined;
}
