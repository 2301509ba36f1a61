import { group } from 'd3-array';
import { at, cached, lazy } from '../base/collections.js';
import { mix, mixText } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import type { SizedTool } from '../providers/toolset.js';
import { reaches } from '../search/searches.js';
import type { Plan } from './plan.js';

/** Real sessions load 1.2 tools for each that they use: one `select` in five names a second tool. */
const SELECTS_PER_EXTRA_TOOL = 5;
/** The measured mean output of a bare search call, in Claude's tokens, with the framing that Claude is billed for. */
const CLAUDE_SEARCH_TOKENS = 83;
/** In o200k tokens, the text of a search call besides the tool's name. */
const SEARCH_CALL_TOKENS = 12;

/** What each attempt to find a tool returns under one plan. Luck is a hash, so one search never shifts another's. */
export class Finder {
  private readonly tools: readonly SizedTool[];
  private readonly hashes = new Map<number, number>();
  private readonly results = new Map<number, readonly number[]>();
  private readonly siblings: () => Map<string, SizedTool[]>;

  constructor(private readonly plan: Plan) {
    this.tools = plan.scenario.toolset.tools;
    this.siblings = lazy(() =>
      group(
        this.tools.filter(({ id, role }) => !plan.upFront[id] && role !== 'resources'),
        ({ server }) => server,
      ),
    );
  }

  /** @param luck Undefined for a `select` that names just what it needs. */
  matches(tool: number, attempt: number, luck: number | undefined): readonly number[] {
    const { search, queries, settings } = this.plan.scenario;
    const draw = mix(luck ?? 0, this.hashOf(tool)) >>> 0;
    if (search === 'select' || !reaches(search, at(this.tools, tool))) {
      const others =
        luck !== undefined && draw % SELECTS_PER_EXTRA_TOOL === 0
          ? (this.siblings().get(at(this.tools, tool).server) ?? [])
          : [];
      if (others.length < 2) return [tool];
      const extra = at(others, (mix(draw, 1) >>> 0) % (others.length - 1)).id;
      return [tool, extra === tool ? at(others, others.length - 1).id : extra];
    }
    const index = (draw + attempt) % queries.sizeFor(tool);
    return cached(this.results, index * this.tools.length + tool, () =>
      queries.matches(tool, index, settings.limit, (id) => this.plan.upFront[id] === 1),
    );
  }

  /** The output tokens of a search call for a tool. */
  callTokens(tool: number): number {
    const { settings, toolset } = this.plan.scenario;
    if (settings.searchTokens !== undefined) return settings.searchTokens;
    return toolset.units.tokenizer === 'claude'
      ? CLAUDE_SEARCH_TOKENS
      : at(this.tools, tool).nameTokens + SEARCH_CALL_TOKENS;
  }

  private hashOf(tool: number): number {
    return this.hashes.get(tool) ?? cached(this.hashes, tool, () => mixText(0, toolKey(at(this.tools, tool))));
  }
}
