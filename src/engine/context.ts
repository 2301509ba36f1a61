import { at } from '../base/collections.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { toolsOf } from '../clients/toolset.js';
import type { Components, Plan } from '../policies/plan.js';

/** What one conversation's context holds now, in tokens, and which tools are in it. */
export class Context implements Components {
  readonly system: number;
  readonly builtins: number;
  readonly upFront: number;
  names = 0;
  loaded = 0;
  conversation = 0;

  private readonly fixedTokens: number;
  private readonly tools: readonly SizedTool[];
  /** A tool is loaded if its entry here equals `era`, so raising `era` unloads all. */
  private readonly loadedInEra: Int32Array;
  private era = 0;
  /** The size of a list of the tools that are still deferred. */
  private listTokens = 0;

  constructor(private readonly plan: Plan) {
    ({ system: this.system, builtins: this.builtins, upFront: this.upFront } = plan.opening);
    this.fixedTokens = plan.openingTokens - plan.opening.names;
    this.tools = plan.scenario.toolset.tools;
    this.loadedInEra = new Int32Array(this.tools.length);
  }

  get tokens(): number {
    return this.fixedTokens + this.names + this.loaded + this.conversation;
  }

  /** A copy that later requests leave as it is. */
  components(): Components {
    const { system, builtins, names, upFront, loaded, conversation } = this;
    return { system, builtins, names, upFront, loaded, conversation };
  }

  has(tool: number): boolean {
    return this.plan.upFront[tool] === 1 || this.loadedInEra[tool] === this.era;
  }

  /** Adds the definitions of a search's matches, and says whether there were any to add. */
  load(matches: readonly number[]): boolean {
    const { frames, resendsMatches, upFront } = this.plan;
    let isChanged = false;
    let framed: Set<string> | undefined;
    const { toolset } = this.plan.scenario;
    const repeatsList = toolset.client.repeatsList === true && this.plan.opening.names > 0;
    for (const id of matches) {
      if (resendsMatches ? upFront[id] : this.has(id)) continue;
      isChanged = true;
      this.loadedInEra[id] = this.era;
      const { server, loadedTokens } = at(this.tools, id);
      if (repeatsList) {
        const isLast = toolsOf(toolset, server).every((tool) => this.has(tool.id));
        this.listTokens -= at(this.tools, id).lineTokens + (isLast ? (frames?.get(server)?.listed ?? 0) : 0);
      }
      this.loaded += loadedTokens;
      if (!frames || framed?.has(server)) continue;
      framed = (framed ?? new Set<string>()).add(server);
      this.loaded += frames.get(server)?.found ?? 0;
    }
    if (isChanged && repeatsList && this.tools.some(({ id }) => !this.has(id))) this.names += this.listTokens;
    return isChanged;
  }

  /** Drops the conversation and what it loaded, for a new one of this size. */
  startOver(conversationTokens: number): void {
    this.era++;
    this.names = this.plan.opening.names;
    this.listTokens = this.names;
    this.loaded = 0;
    this.conversation = conversationTokens;
  }
}
