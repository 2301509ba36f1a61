import { cumsum } from 'd3-array';
import { at, cached, remembered } from '../base/collections.js';
import { mix, mixText } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { serverTools } from '../clients/toolset.js';
import type { Plan } from '../policies/plan.js';
import { takesExactNames } from '../search/search.js';
import { reaches } from '../search/searches.js';
import { CHARS_PER_TOKEN, isClaudes } from '../tokens/size.js';

/** The measured mean output of a bare search call, in Claude's tokens, with the framing that Claude is billed for. */
const CLAUDE_SEARCH_TOKENS = 83;
/** In o200k tokens, the text of a search call besides the tool's name. */
const SEARCH_CALL_TOKENS = 12;

/** By tool id, a hash of its name, once it is needed. Every plan of a toolset shares them. */
const hashesOf = remembered((tools: readonly SizedTool[]) => new Int32Array(tools.length));

/**
 * What each attempt to find a tool returns under one plan. The query is picked by a hash of the tool and the session's
 * seed, and not from a random stream, so that one search never changes the outcome of another.
 */
export class Finder {
  private readonly tools: readonly SizedTool[];
  private readonly hashes: Int32Array;
  /** Undefined where a search call's length depends on the tool's name. */
  private readonly fixedCallTokens: number | undefined;
  private readonly limit: number;
  private readonly isUpFront = (id: number): boolean => this.plan.upFront[id] === 1;
  private readonly printouts = new Map<string, readonly number[]>();

  constructor(private readonly plan: Plan) {
    const { settings, toolset } = plan.scenario;
    const { tools, baseline, encoding } = toolset;
    const usual = isClaudes(encoding) ? CLAUDE_SEARCH_TOKENS : undefined;
    this.fixedCallTokens = settings.searchTokens ?? (plan.frames && baseline.searchTokens) ?? usual;
    this.limit = settings.limit;
    this.tools = tools;
    this.hashes = hashesOf(tools);
  }

  /** Whether the model asks for a tool by its exact name, and so cannot miss it. */
  knowsName(tool: number): boolean {
    const { search } = this.plan.scenario;
    return takesExactNames(search) || !reaches(search, at(this.tools, tool));
  }

  /** What a search in words returns. */
  matches(tool: number, attempt: number, searchSeed: number): readonly number[] {
    const { queries } = this.plan.scenario;
    const index = queries.indexFor(tool, attempt, mix(searchSeed, this.hashOf(tool)) >>> 0);
    return queries.matches(tool, index, this.limit, this.isUpFront);
  }

  /** The deferred tools that the model sees when it prints a tool's whole server. A long result loses its middle. */
  printout(tool: number): readonly number[] {
    const { server, owner } = at(this.tools, tool);
    const { toolset, search } = this.plan.scenario;
    // A request's lone functions are in no namespace, so a hosted search loads them one by one.
    if (search.isInResponse && owner?.isUngrouped) return [tool];
    return cached(this.printouts, server, () => {
      const own = serverTools(toolset, server).filter(({ id }) => !this.isUpFront(id));
      const halfTokens = (toolset.client.results?.maxChars ?? Number.POSITIVE_INFINITY) / CHARS_PER_TOKEN / 2;
      const ends = cumsum(own, ({ loadedTokens }) => loadedTokens);
      const total = ends.at(-1) ?? 0;
      const isShown = ({ loadedTokens }: SizedTool, index: number): boolean =>
        total <= 2 * halfTokens ||
        at(ends, index) <= halfTokens ||
        at(ends, index) - loadedTokens >= total - halfTokens;
      return own.filter(isShown).map(({ id }) => id);
    });
  }

  /** The output tokens of a search call for a tool. */
  callTokens(tool: number): number {
    return this.fixedCallTokens ?? at(this.tools, tool).nameTokens + SEARCH_CALL_TOKENS;
  }

  private hashOf(tool: number): number {
    this.hashes[tool] ||= mixText(0, toolKey(at(this.tools, tool)));
    return at(this.hashes, tool);
  }
}
