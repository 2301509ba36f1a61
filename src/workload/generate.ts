import { range } from 'd3-array';
import { at, remembered } from '../base/collections.js';
import { mix, Random } from '../base/random.js';
import type { SizedTool } from '../clients/sized-tool.js';
import type { Toolset } from '../clients/toolset.js';
import { CHARS_PER_TOKEN, type Encoding } from '../tokens/size.js';
import { type Distribution, meanOfDistribution, QUANTILE_BITS, QUANTILES, quantilesOf } from './distribution.js';
import { createNeeds, type NeedSettings, type Needs } from './needs.js';
import { CORE_CALL, changed, keptResultTokens, REPLY, type Step, type StepEvents, type Timeline } from './timeline.js';

export interface WorkloadSettings extends NeedSettings {
  readonly seed: number;
  readonly turns: number;
  readonly turnSpread: number;
  readonly missRate: number;
  readonly serverCallsOnly: boolean;
  readonly subagentRequests?: Distribution;
  readonly requestsPerTurn: Distribution;
  readonly growthTokens: Distribution;
  readonly outputTokens: Distribution;
  readonly pauseSeconds: Distribution;
  readonly requestSeconds: number;
  readonly promptTokens: number;
  readonly resultTokens?: number;
  readonly repeatCalls: number;
  readonly builtinSearches: number;
  readonly subagents: number;
  readonly reconnects: number;
}

/** The settings that each draw reads. V8 reads the merged settings slowly, and a copy of these saves a tenth of a sweep. */
const DRAW_SETTINGS = [
  'seed',
  'turns',
  'turnSpread',
  'missRate',
  'serverCallsOnly',
  'promptTokens',
  'resultTokens',
  'repeatCalls',
  'builtinSearches',
  'subagents',
  'reconnects',
] as const;
type DrawSettings = Pick<WorkloadSettings, (typeof DRAW_SETTINGS)[number]>;

/** Each part of a session has a stream of its own, so that changing one setting leaves the other parts as they were. */
const STREAMS = { requests: 1, needs: 2, places: 3, builtins: 4, events: 5, lengths: 6, misses: 7 };

/**
 * A few very long turns decide much of the mean cost, so the first turns' lengths are not left to chance. From trial to
 * trial each one steps through its distribution by an irrational stride, and so covers it evenly.
 */
const STRIDES = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].map(Math.sqrt);

const TURN_STRIDES = [(1 + Math.sqrt(5)) / 2, Math.E];

const fractionOf = (value: number): number => value - Math.floor(value);

/** How long a result of so many tokens is. Assumed. */
const RESULT_CHARS_PER_TOKEN: Readonly<Record<Encoding, number>> = {
  new: 2.6,
  old: 3.7,
  o200k: 4,
  chars: CHARS_PER_TOKEN,
};

/** What stays in context of a generated result. */
export function keptOfResult(toolset: Toolset, tool: SizedTool, tokens: number): number {
  return keptResultTokens(toolset, tool, tokens, tokens * RESULT_CHARS_PER_TOKEN[toolset.encoding]);
}

export function expectedRequests(settings: WorkloadSettings): number {
  const { turns, subagents, requestsPerTurn, toolsNeeded = 0, repeatCalls } = settings;
  return (turns + subagents) * meanOfDistribution(requestsPerTurn) + toolsNeeded * (1 + repeatCalls);
}

/** Output and growth share one quantile. That keeps both distributions as measured, and growth above output. */
const callsByQuantile = remembered((outputs: Int32Array, growth: Int32Array, requestSeconds: number): Step[] =>
  Array.from(outputs, (tokens, quantile) => ({
    turn: undefined,
    pauseSeconds: requestSeconds,
    promptTokens: 0,
    tool: CORE_CALL,
    outputTokens: tokens,
    resultTokens: Math.max(0, at(growth, quantile) - tokens),
    events: undefined,
  })),
);

/** A distribution over sessions. A session depends on the settings, the seed and its trial number alone. */
export class Workload {
  readonly needs: Needs;
  private readonly settings: DrawSettings;
  private readonly requestsPerTurn: Int32Array;
  private readonly subagentRequests: Int32Array;
  /** By quantile, a call to a tool that is always in context. */
  private readonly calls: readonly Step[];
  private readonly pauseSeconds: Int32Array;
  private readonly builtins: readonly number[];
  private readonly offsets: readonly number[];

  constructor(
    private readonly toolset: Toolset,
    settings: WorkloadSettings,
  ) {
    this.settings = Object.fromEntries(DRAW_SETTINGS.map((name) => [name, settings[name]])) as DrawSettings;
    this.needs = createNeeds(toolset, settings);
    this.requestsPerTurn = quantilesOf(settings.requestsPerTurn);
    this.subagentRequests = quantilesOf(settings.subagentRequests ?? settings.requestsPerTurn);
    this.calls = callsByQuantile(
      quantilesOf(settings.outputTokens),
      quantilesOf(settings.growthTokens),
      settings.requestSeconds,
    );
    this.pauseSeconds = quantilesOf(settings.pauseSeconds);
    const offsets = new Random(mix(~settings.seed, STREAMS.lengths));
    this.offsets = STRIDES.map(() => offsets.fraction());
    this.builtins = toolset.tools.filter(({ role }) => role === 'deferrable').map(({ id }) => id);
  }

  timeline(trial: number): Timeline {
    const { builtinSearches, subagents, reconnects, missRate } = this.settings;
    const seed = mix(this.settings.seed, trial);
    const stream = (id: number): Random => new Random(mix(seed, id));

    const needs = this.needs.draw(stream(STREAMS.needs));
    const builtinStream = stream(STREAMS.builtins);
    const unused = this.builtins.slice();
    const builtins: number[] = [];
    for (let left = builtinStream.around(builtinSearches); left > 0 && unused.length > 0; left--)
      builtins.push(builtinStream.take(unused));

    const steps = this.drawSteps(
      this.turnsOf(trial),
      [...builtins, ...needs],
      stream(STREAMS.requests),
      stream(STREAMS.places),
      trial,
    );
    if (subagents > 0 || reconnects > 0) this.addEvents(steps, needs, stream(STREAMS.events));
    if (missRate > 0) {
      const random = stream(STREAMS.misses);
      const gap = (): number => 1 + Math.floor(Math.log(1 - random.fraction()) / Math.log(1 - missRate) || 0);
      for (let index = gap(); index < steps.length; index += gap()) addEvent(steps, index, { losesCache: true });
    }
    return { steps, isObserved: true };
  }

  /** Beyond its first turn, a session's length follows a power of an even fraction, which has the mean and the spread. */
  private turnsOf(trial: number): number {
    const { turns, turnSpread } = this.settings;
    if (turnSpread === 0 || turns === 1) return turns;
    const spread = (turnSpread * turns) / (turns - 1);
    const power = spread * (spread + Math.hypot(spread, 1));
    const [fraction, rounding] = TURN_STRIDES.map((stride) => fractionOf(at(this.offsets, 0) + trial * stride)) as [
      number,
      number,
    ];
    return 1 + Math.floor((turns - 1) * (power + 1) * fraction ** power + rounding);
  }

  private drawSteps(turns: number, needs: readonly number[], random: Random, places: Random, trial?: number): Step[] {
    const steps: Step[] = [];
    const coreCalls: number[] = [];
    const lengths = trial === undefined ? this.subagentRequests : this.requestsPerTurn;
    for (let turn = 0; turn < turns; turn++) {
      const fraction =
        trial !== undefined && turn < STRIDES.length
          ? fractionOf((this.offsets[turn] as number) + trial * (STRIDES[turn] as number))
          : random.fraction();
      this.addTurn(steps, coreCalls, turn, lengths[(fraction * QUANTILES) | 0] as number, random);
    }
    this.placeNeeds(steps, coreCalls, needs, places);
    return steps;
  }

  private addTurn(steps: Step[], coreCalls: number[], turn: number, requests: number, random: Random): void {
    const { promptTokens } = this.settings;
    const first = steps.length;
    for (let index = first; index < first + requests - 1; index++) {
      steps[index] = this.drawCall(random);
      coreCalls.push(index);
    }
    const last = this.drawCall(random);
    // The growth after a reply includes the next prompt.
    steps.push(changed(last, { tool: REPLY, resultTokens: Math.max(0, last.resultTokens - promptTokens) }));
    const pause = this.pauseSeconds[random.below(QUANTILES)] as number;
    steps[first] = changed(steps[first] as Step, { turn, promptTokens, pauseSeconds: turn === 0 ? 0 : pause });
  }

  private drawCall(random: Random): Step {
    return this.calls[random.bits(QUANTILE_BITS)] as Step;
  }

  /** Turns some calls into uses of the needed tools. A session with too few calls grows by those that it lacks. */
  private placeNeeds(steps: Step[], coreCalls: number[], needs: readonly number[], places: Random): void {
    const { serverCallsOnly } = this.settings;
    const added: Step[] = [];
    const firstUses: number[] = [];
    for (const tool of needs) {
      const opensSession = serverCallsOnly && firstUses.length === 0;
      const index =
        coreCalls.length === 0 ? steps.length : opensSession ? (coreCalls.shift() as number) : places.take(coreCalls);
      firstUses.push(index);
      if (index < steps.length) this.use(steps, index, tool);
      else this.use(added, added.push(this.drawCall(places)) - 1, tool);
    }
    for (let need = 0; need < needs.length; need++) this.repeat(steps, at(firstUses, need), at(needs, need), places);
    if (serverCallsOnly && needs.length > 0)
      for (const index of coreCalls)
        this.use(steps, index, places.pick(needs.filter((_, need) => at(firstUses, need) < index)));
    if (added.length > 0) insertBeforeLastReply(steps, added);
  }

  private repeat(steps: Step[], first: number, tool: number, places: Random): void {
    for (let left = places.around(this.settings.repeatCalls); left > 0; left--) {
      const index = first + 1 + places.below(steps.length - first - 1);
      if (index < steps.length && (steps[index] as Step).tool === CORE_CALL) this.use(steps, index, tool);
    }
  }

  private use(steps: Step[], index: number, tool: number): void {
    const { toolset, settings } = this;
    const resultTokens =
      settings.resultTokens !== undefined && at(toolset.tools, tool).role === 'mcp'
        ? keptOfResult(toolset, at(toolset.tools, tool), settings.resultTokens)
        : undefined;
    steps[index] = changed(steps[index] as Step, { tool, resultTokens });
  }

  /** A subagent works for one turn, and uses one of the session's server tools. */
  private addEvents(steps: Step[], needs: readonly number[], random: Random): void {
    const coreCalls = range(steps.length).filter((index) => at(steps, index).tool === CORE_CALL);
    for (let left = random.around(this.settings.subagents); left > 0 && coreCalls.length > 0; left--) {
      const index = random.take(coreCalls);
      addEvent(steps, index, {
        subagent: this.drawSteps(1, needs.length > 0 ? [random.pick(needs)] : [], random, random),
      });
    }
    const { servers } = this.needs;
    const later = range(1, steps.length);
    const names = servers.length > 0 ? servers : this.toolset.catalog.servers.map(({ name }) => name);
    for (let left = random.around(this.settings.reconnects); left > 0 && later.length > 0 && names.length > 0; left--)
      addEvent(steps, random.take(later), { reconnect: random.pick(names) });
  }
}

function addEvent(steps: Step[], index: number, events: StepEvents): void {
  steps[index] = changed(at(steps, index), { events });
}

/** If the reply opened its turn, the first of the calls now does. */
function insertBeforeLastReply(steps: Step[], [first, ...others]: readonly Step[]): void {
  const reply = steps.pop() as Step;
  const { turn, promptTokens, pauseSeconds } = reply;
  steps.push(changed(first as Step, { turn, promptTokens, pauseSeconds }));
  for (const call of others) steps.push(call);
  steps.push(changed(reply, { promptTokens: 0, pauseSeconds: (first as Step).pauseSeconds }));
}
