import { sum } from 'd3-array';
import { at } from '../base/collections.js';
import { mix } from '../base/random.js';
import { toolKey } from '../catalog/catalog.js';
import type { LoadEffect } from '../clients/records.js';
import { serverTools } from '../clients/toolset.js';
import type { Plan } from '../policies/plan.js';
import type { Model } from '../providers/model-record.js';
import { cacheLifetime } from '../providers/providers.js';
import type { BilledTokens } from '../providers/usage.js';
import { REPLY, type Step, type StepEvents, type Timeline } from '../workload/timeline.js';
import { Context } from './context.js';
import { Finder } from './finder.js';
import { Infeasible, type Observer, overflowIn, type RequestKind, type SessionOptions, Totals } from './ledger.js';
import { Meter } from './meter.js';
import { isLongPrompt, priceRequest, type Rates, ratesOf } from './price.js';
import { PromptCache, subagentLifetime, warmShareOf } from './prompt-cache.js';
import { reminderTokensAfter } from './reminders.js';
import { type IdleCompaction, idleCompactionIn, secondsOfRequests } from './time.js';

/** The session loop. One instance runs any number of timelines under one plan. */
export class Session {
  private readonly cache: PromptCache;
  private readonly rates: Rates;
  private readonly speed: Model['speed'];
  private readonly meter: Meter;
  private readonly longMeter: Meter;
  private readonly idle: IdleCompaction;
  private readonly context: Context;
  // V8 reads the merged settings slowly, so the loop has its own copies.
  private readonly windowTokens: number;
  private readonly compactAtTokens: number;
  private readonly hasUnstableTools: boolean;
  private readonly warmShare: number;
  private readonly attempts: number;
  private readonly loadEffect: LoadEffect;
  private subagent: Session | undefined;

  private totals = new Totals();
  private observer: Observer | undefined;
  private searchSeed = 0;
  private isShared = false;
  private steps: readonly Step[] = [];
  private stepIndex = 0;
  private reads: SessionOptions['reads'];
  private isObserved = false;
  private turn = 0;
  private seconds = 0;
  private requests = 0;
  private loads = 0;
  private sentConversationTokens = 0;
  /** The searches that the provider will run inside the next response. */
  private readonly hostedSearches: (readonly number[])[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly depth = 0,
    private readonly finder = new Finder(plan),
  ) {
    const { settings, toolset } = plan.scenario;
    const { model } = toolset;
    const lifetime = depth > 0 ? subagentLifetime(plan.scenario) : settings.cache;
    this.cache = new PromptCache(cacheLifetime(model, lifetime).ttlSeconds, model.cacheMinimumTokens);
    this.warmShare = warmShareOf(plan.scenario);
    this.context = new Context(plan);
    this.windowTokens = plan.scenario.windowTokens;
    this.compactAtTokens = plan.scenario.compactAtTokens;
    this.hasUnstableTools = settings.unstableTools;
    this.attempts = settings.attempts;
    this.loadEffect = settings.load ?? toolset.client.load;
    this.rates = ratesOf(model, lifetime, settings.batch);
    this.speed = model.speed;
    this.meter = new Meter(this.rates, this.speed, false);
    this.longMeter = new Meter(this.rates, this.speed, true);
    this.idle = idleCompactionIn(plan.scenario);
  }

  /** Throws Infeasible where the session cannot be run. */
  run(
    timeline: Timeline,
    { searchSeed = 0, warmDraw = 0.5, observer, warmTokens, reads }: SessionOptions = {},
  ): Totals {
    if (this.plan.infeasible) throw new Infeasible(this.plan.infeasible);
    this.totals = new Totals();
    this.observer = observer;
    this.reads = reads;
    this.searchSeed = searchSeed;
    this.isObserved = timeline.isObserved;
    const isWarm = warmDraw < this.warmShare;
    this.isShared = isWarm && this.plan.scenario.settings.sharedPrefix;
    this.play(timeline.steps, 0, warmTokens ?? (isWarm ? this.plan.prefixTokens : 0));
    return this.totals;
  }

  private play(steps: readonly Step[], startSeconds: number, warmTokens: number): void {
    this.seconds = startSeconds;
    this.requests = 0;
    this.loads = 0;
    this.meter.clear();
    this.longMeter.clear();
    this.startOver(0);
    this.cache.start(warmTokens, this.isShared ? this.plan.prefixTokens : 0, startSeconds + at(steps, 0).pauseSeconds);
    this.steps = steps;
    for (this.stepIndex = 0; this.stepIndex < steps.length; this.stepIndex++) this.take(steps[this.stepIndex] as Step);
    this.meter.chargeTo(this.totals);
    this.longMeter.chargeTo(this.totals);
  }

  private take(step: Step): void {
    const { tool, events } = step;
    if (step.turn !== undefined && this.depth === 0) this.turn = step.turn;
    const idleSeconds = step.pauseSeconds > this.idle.afterSeconds ? this.compactWhileIdle() : 0;
    this.seconds += step.pauseSeconds - idleSeconds;
    if (events) this.applyEventsBefore(events);
    const read = this.reads?.[this.stepIndex];
    if (read !== undefined) this.cache.holds(read, this.seconds);
    this.context.conversation += step.promptTokens;
    if (events || (tool >= 0 && !this.context.has(tool)) || this.isFull) this.prepare(step);

    const outputTokens = step.outputTokens + (tool >= 0 && !this.plan.upFront[tool] ? this.plan.extraCallTokens : 0);
    if (this.hostedSearches.length > 0) this.requestWithSearches(tool, outputTokens);
    else this.request(tool === REPLY ? 'reply' : 'call', tool, outputTokens);
    if (tool === REPLY && this.depth === 0) this.observer?.onTurnEnd?.(this.turn, this.context, this.totals);
    this.context.conversation += outputTokens + step.resultTokens;
    if (!this.isObserved)
      this.context.conversation += reminderTokensAfter(
        this.plan.scenario.toolset,
        tool === REPLY ? 'reply' : 'call',
        this.requests,
      );
    if (events) this.applyEventsAfter(events);
  }

  /** A response in which the provider first searches. What it loads is in every later request. */
  private requestWithSearches(tool: number, outputTokens: number): void {
    const searches = this.hostedSearches.splice(0);
    const searchTokens = searches.length * this.finder.callTokens(Math.max(0, tool));
    this.request(tool === REPLY ? 'reply' : 'call', tool, outputTokens + searchTokens);
    this.context.conversation += searchTokens;
    this.load(searches.flat());
  }

  /** Makes room and loads what a step needs. Loading can itself fill the context, but a step compacts only once. */
  private prepare(step: Step): void {
    if (!this.isFull) this.loadNeeds(step);
    if (!this.isFull) return;
    this.compact(step);
    this.loadNeeds(step);
  }

  private request(kind: RequestKind, tool: number, outputTokens: number): void {
    const { totals, cache } = this;
    const contextTokens = this.context.tokens;
    if (contextTokens > this.windowTokens) throw overflowIn(this.turn, contextTokens, this.windowTokens);
    if (this.hasUnstableTools) cache.keepOnly(0);
    const isCached = cache.accepts(contextTokens);
    const cacheReadTokens = isCached ? cache.use(contextTokens, this.seconds) : 0;
    const inputTokens = isCached ? 0 : contextTokens;
    const cacheWriteTokens = contextTokens - inputTokens - cacheReadTokens;
    const usage = { inputTokens, cacheWriteTokens, cacheReadTokens, outputTokens };
    (isLongPrompt(this.rates, contextTokens) ? this.longMeter : this.meter).add(usage);

    this.requests++;
    this.sentConversationTokens = this.context.conversation;
    if (totals.requests++ === 0) totals.firstRequestTokens = contextTokens;
    if (contextTokens > totals.peakTokens) totals.peakTokens = contextTokens;
    if (this.observer?.onRequest) this.record(kind, tool, usage);
    // A step's pause covers its own request, so only one that a policy adds moves the clock.
    if (kind === 'search' || kind === 'compaction') this.seconds += secondsOfRequests(this.speed, usage);
  }

  private record(kind: RequestKind, id: number, usage: BilledTokens): void {
    const { depth, seconds } = this;
    const tool = id >= 0 ? toolKey(at(this.plan.scenario.toolset.tools, id)) : undefined;
    this.observer?.onRequest?.({
      turn: this.turn + 1,
      kind,
      tool,
      depth,
      seconds,
      waitSeconds: secondsOfRequests(this.speed, usage),
      contextTokens: this.context.tokens,
      ...usage,
      usd: priceRequest(this.rates, usage),
      components: this.context.components(),
    });
  }

  private loadNeeds({ tool, events }: Step): void {
    if (tool >= 0 && !this.plan.upFront[tool]) for (const matches of events?.searches ?? []) this.search(tool, matches);
    const together = events?.alsoNeeds?.filter((id) => !this.context.has(id));
    if (together?.length) this.search(at(together, 0), together);
    if (tool < 0 || this.has(tool)) return;
    if (this.finder.knowsName(tool)) this.loadByName(tool);
    else this.loadByWords(tool);
  }

  /** A model asks for all the tools of its turn at once. A written script loads each tool as it is called. */
  private loadByName(tool: number): void {
    const { context, finder, steps } = this;
    const { printsServer, isInResponse } = this.plan.scenario.search;
    if (printsServer && (this.isObserved || isInResponse)) {
      const printout = finder.printout(tool);
      if (!printout.every((id) => context.has(id))) this.search(tool, printout);
      if (this.has(tool)) return;
    }
    const wanted = [tool];
    for (let index = this.stepIndex + 1; this.isObserved && index < steps.length; index++) {
      const later = at(steps, index).tool;
      if (later === REPLY) break;
      if (later >= 0 && !context.has(later) && !wanted.includes(later) && finder.knowsName(later)) wanted.push(later);
    }
    this.search(tool, wanted);
  }

  private loadByWords(tool: number): void {
    const searchSeed = mix(this.searchSeed, this.totals.compactions * 2 + this.depth);
    for (let attempt = 0; attempt < this.attempts; attempt++) {
      this.search(tool, this.finder.matches(tool, attempt, searchSeed));
      if (this.context.has(tool)) return;
      this.totals.misses++;
    }
    // The work is still done and charged, so that failing does not look cheap.
    this.totals.unfound++;
    this.totals.failed = 1;
    this.load([tool]);
  }

  private has(tool: number): boolean {
    return this.context.has(tool) || (this.hostedSearches.length > 0 && this.hostedSearches.flat().includes(tool));
  }

  private search(tool: number, matches: readonly number[]): void {
    this.totals.searches++;
    if (this.plan.scenario.search.isInResponse) {
      this.hostedSearches.push(matches);
      return;
    }
    const outputTokens = this.finder.callTokens(tool);
    this.request('search', tool, outputTokens);
    this.context.conversation += outputTokens;
    if (!this.isObserved)
      this.context.conversation += reminderTokensAfter(this.plan.scenario.toolset, 'search', this.requests);
    this.load(matches);
  }

  private load(matches: readonly number[]): void {
    const before = this.context.loaded;
    if (!this.context.load(matches)) return;
    this.totals.loadedTokens += this.context.loaded - before;
    if (this.loadEffect === 'rewrite') this.cache.keepOnly(0);
    if (this.loadEffect === 'rewrite-first' && this.loads === 0) this.cache.keepOnly(this.cache.startTokens);
    this.loads++;
  }

  private get isFull(): boolean {
    return this.requests > 0 && this.context.tokens >= this.compactAtTokens;
  }

  /** Gives the seconds of the pause that have passed. */
  private compactWhileIdle(): number {
    if (this.context.tokens < this.idle.fromTokens) return 0;
    this.seconds += this.idle.afterSeconds;
    this.compact({ promptTokens: 0 });
    return this.idle.afterSeconds;
  }

  private compact({ promptTokens }: Pick<Step, 'promptTokens'>): void {
    const { compactAtTokens, settings } = this.plan.scenario;
    const summaryTokens = Math.min(settings.summaryTokens, Math.floor((compactAtTokens - this.plan.openingTokens) / 2));
    this.trimToWindow();
    this.request('compaction', REPLY, summaryTokens);
    this.totals.compactions++;
    this.startOver(summaryTokens + promptTokens);
  }

  /**
   * One large result can carry the context past the window before it is compacted. The client is assumed to cut the
   * oldest messages to fit. In a written script, a result that would not fit by itself is left to stop the session.
   */
  private trimToWindow(): void {
    const excess = this.context.tokens - this.windowTokens;
    if (excess <= 0 || excess > (this.isObserved ? this.context.conversation : this.sentConversationTokens)) return;
    this.context.conversation -= excess;
    this.cache.keepOnly(this.plan.prefixTokens);
  }

  /** Of the conversation that ends, only the tools and the system text stay cached. */
  private startOver(conversationTokens: number): void {
    this.context.startOver(conversationTokens);
    this.hostedSearches.length = 0;
    this.cache.keepOnly(this.plan.prefixTokens);
  }

  private applyEventsBefore({ reconnect, compactToTokens, losesCache }: StepEvents): void {
    if (reconnect !== undefined) this.reconnect(reconnect);
    if (compactToTokens !== undefined) this.startOver(compactToTokens);
    if (losesCache) this.cache.lose();
  }

  private reconnect(server: string): void {
    const { scenario, upFront, opening } = this.plan;
    const own = serverTools(scenario.toolset, server);
    if (own.some(({ id }) => upFront[id])) this.cache.keepOnly(0);
    if (opening.names > 0) this.context.names += sum(own, ({ id, lineTokens }) => (upFront[id] ? 0 : lineTokens));
  }

  private applyEventsAfter({ alsoLoads, subagent: steps }: StepEvents): void {
    if (alsoLoads) this.load(alsoLoads);
    if (!steps) return;
    this.subagent ??= new Session(this.plan, this.depth + 1, this.finder);
    const { subagent, totals, observer, searchSeed, isShared, isObserved, turn } = this;
    Object.assign(subagent, { totals, observer, searchSeed, isShared, isObserved, turn });
    subagent.play(steps, this.seconds, 0);
    this.seconds = subagent.seconds;
  }
}
