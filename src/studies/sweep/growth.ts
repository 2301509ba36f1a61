import type { Counts, Observer } from '../../engine/ledger.js';
import type { Components, Plan } from '../../policies/plan.js';

/** The mean context at the end of one turn, and the mean searches and compactions until then. */
export interface GrowthRow extends Components {
  readonly turn: number;
  readonly contextTokens: number;
  readonly searches: number;
  readonly compactions: number;
}

/** Sums the parts of the context that change, turn by turn over all trials. */
export class GrowthObserver implements Observer {
  private readonly sums: {
    sessions: number;
    names: number;
    loaded: number;
    conversation: number;
    searches: number;
    compactions: number;
  }[];

  constructor(turns: number) {
    this.sums = Array.from({ length: turns }, () => ({
      sessions: 0,
      names: 0,
      loaded: 0,
      conversation: 0,
      searches: 0,
      compactions: 0,
    }));
  }

  onTurnEnd(turn: number, components: Components, counts: Counts): void {
    const sum = this.sums[turn];
    if (!sum) return;
    sum.sessions++;
    sum.names += components.names;
    sum.loaded += components.loaded;
    sum.conversation += components.conversation;
    sum.searches += counts.searches;
    sum.compactions += counts.compactions;
  }

  rows({ opening }: Plan): GrowthRow[] {
    const { system, builtins, upFront } = opening;
    return this.sums.flatMap((sum, index) => {
      const trials = sum.sessions;
      if (trials === 0) return [];
      const [names, loaded, conversation] = [sum.names / trials, sum.loaded / trials, sum.conversation / trials];
      const contextTokens = system + builtins + names + upFront + loaded + conversation;
      return {
        turn: index + 1,
        system,
        builtins,
        names,
        upFront,
        loaded,
        conversation,
        contextTokens,
        searches: sum.searches / trials,
        compactions: sum.compactions / trials,
      };
    });
  }
}
