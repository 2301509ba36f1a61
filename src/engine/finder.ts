import { at, cached, remembered } from '../base/collections.js';
import { mix, mixText } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import type { Plan } from '../policies/plan.js';
import { hasFewQueries } from '../policies/scenario.js';
import { QUERIES_DRAWN_FROM, QUERIES_PER_TOOL } from '../search/query-pool.js';
import { takesExactNames } from '../search/search.js';
import { reaches } from '../search/searches.js';
import { isClaudes } from '../tokens/size.js';
import type { SizedTool } from '../vendors/sized-tool.js';
import { toolsOf } from '../vendors/toolset.js';

/** Real sessions load 1.2 tools for each that they use: one `select` in five names a second tool. */
const SELECTS_PER_EXTRA_TOOL = 5;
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
  private readonly queryCount: number;
  private readonly limit: number;
  private readonly isUpFront = (id: number): boolean => this.plan.upFront[id] === 1;
  private readonly siblings = new Map<string, readonly SizedTool[]>();

  constructor(private readonly plan: Plan) {
    const { settings, toolset } = plan.scenario;
    const { tools, baseline, encoding } = toolset;
    const usual = isClaudes(encoding) ? CLAUDE_SEARCH_TOKENS : undefined;
    this.fixedCallTokens = settings.searchTokens ?? (plan.frames && baseline.searchTokens) ?? usual;
    this.queryCount = hasFewQueries(plan.scenario) ? QUERIES_PER_TOOL : QUERIES_DRAWN_FROM;
    this.limit = settings.limit;
    this.tools = tools;
    this.hashes = hashesOf(tools);
  }

  /** @param searchSeed Undefined for a `select` that names just what it needs. */
  matches(tool: number, attempt: number, searchSeed: number | undefined): readonly number[] {
    const { search, queries } = this.plan.scenario;
    const draw = mix(searchSeed ?? 0, this.hashOf(tool)) >>> 0;
    if (takesExactNames(search) || !reaches(search, at(this.tools, tool))) {
      const others = searchSeed !== undefined && draw % SELECTS_PER_EXTRA_TOOL === 0 ? this.deferredBeside(tool) : [];
      if (others.length < 2) return [tool];
      const extra = at(others, (mix(draw, 1) >>> 0) % (others.length - 1)).id;
      return [tool, extra === tool ? at(others, others.length - 1).id : extra];
    }
    const index = (draw + attempt) % queries.sizeFor(tool, this.queryCount);
    return queries.matches(tool, index, this.limit, this.isUpFront);
  }

  /** The output tokens of a search call for a tool. */
  callTokens(tool: number): number {
    return this.fixedCallTokens ?? at(this.tools, tool).nameTokens + SEARCH_CALL_TOKENS;
  }

  /** The deferred tools of a tool's server. */
  private deferredBeside(tool: number): readonly SizedTool[] {
    const { server } = at(this.tools, tool);
    return cached(this.siblings, server, () =>
      toolsOf(this.plan.scenario.toolset, server).filter(
        ({ id, role }) => !this.plan.upFront[id] && role !== 'resources',
      ),
    );
  }

  private hashOf(tool: number): number {
    this.hashes[tool] ||= mixText(0, toolKey(at(this.tools, tool)));
    return at(this.hashes, tool);
  }
}
