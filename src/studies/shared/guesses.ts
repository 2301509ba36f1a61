import { warmShareOf } from '../../engine/prompt-cache.js';
import type { Plan } from '../../policies/plan.js';
import type { Scenario } from '../../policies/scenario.js';
import { NO_CACHE } from '../../providers/providers.js';
import { VAGUE_NOISE } from '../../search/generate-query.js';
import { takesExactNames } from '../../search/search.js';
import { isUsersOwn } from '../../search/searches.js';
import type { Settings } from '../../settings/settings.js';

// The assumptions that we cannot know for a user, and under which every verdict is therefore tried again.

export interface Guess {
  readonly setting: 'warmShare' | 'noise';
  readonly value: number;
}

/** Another plausible assumption, and the row that wins under it. */
export interface Flip extends Guess {
  readonly best: string;
  readonly search: string;
}

/** Whether vaguer queries could change what a plan costs. A user's own search is asked only the exported ones. */
export function dependsOnQueries({ deferred, scenario: { search } }: Plan): boolean {
  return deferred && !takesExactNames(search) && !isUsersOwn(search);
}

export function vagueOptions({ noise }: Pick<Settings, 'noise'>): { noise: number } {
  return { noise: Math.max(noise, VAGUE_NOISE) };
}

/** Every session cold, every session warm, and vague queries: those of the three that differ from the scenario. */
export function guessesFor(scenario: Scenario, plans: readonly Plan[]): Guess[] {
  const { cache, unstableTools, noise } = scenario.settings;
  const shares = cache === NO_CACHE || unstableTools ? [] : [0, 1].filter((share) => share !== warmShareOf(scenario));
  return [
    ...shares.map((value): Guess => ({ setting: 'warmShare', value })),
    ...(noise < VAGUE_NOISE && plans.some(dependsOnQueries) ? [{ setting: 'noise', value: VAGUE_NOISE } as const] : []),
  ];
}
