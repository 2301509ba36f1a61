// Puts the user's question together, once, for every command, the library and the page.

import type { Catalog } from '../../catalog/catalog.js';
import { canRun, clientForSetup, clientOf, requestFor } from '../../clients/clients.js';
import type { History } from '../../clients/history.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { parsePolicy } from '../../policies/policies.js';
import { defaultModelOf, lifetimeNames, modelOf, NO_CACHE } from '../../providers/providers.js';
import { type Options, parseOptions, type Settings, withDefaults } from '../../settings/settings.js';
import { type Habits, habitsIn } from '../replay/habits.js';

/** What a caller gives to a study. The plain settings are the flags, which overrule all else. */
export interface StudyOptions extends Options {
  /** The settings of a workload file. With these, `history` is not used. */
  readonly workload?: Options;
  /** Past sessions, from which the workload and the usage are taken. */
  readonly history?: History;
  /** The policy in use now. Without it, the setup's, or else the client's default. */
  readonly current?: string;
}

/** The policy in use now, and how that is known. */
export interface CurrentPolicy {
  readonly policy: string;
  readonly reason: string;
  /** No setting of the policy would change it. */
  readonly forced?: boolean;
}

export interface Question {
  readonly settings: Settings;
  readonly current: CurrentPolicy;
  /** What the history shows, where one is used. */
  readonly habits: Habits | undefined;
}

/** Each setting comes from the first of these that has it: the flags, the workload file, the setup, the history, the defaults. */
export function resolveQuestion(catalog: Catalog, options: StudyOptions = {}): Question {
  const { workload, history, current, ...given } = options;
  const flags = parseOptions(given);
  const habits = history && !workload ? habitsIn(history, catalog) : undefined;
  const { toolsNeeded, usage, overhead, ...sessions } = workload
    ? parseOptions({ ...workload })
    : fromHabits(habits, catalog, flags);
  const weaker = {
    ...sessions,
    ...(!flags.usage && flags.toolsNeeded === undefined && { toolsNeeded, usage, capsNeeds: true }),
    // A setup's memory files and skills are counted already, and a fitted overhead holds them too.
    ...(!catalog.setup?.overhead && { overhead }),
  };
  const fitted = habits && { names: Object.keys(weaker).filter((name) => !(name in flags)), sessions: habits.sessions };
  const settings = withDefaults({ ...weaker, fitted, ...flags }, catalog);
  return { settings, habits, current: currentPolicy(catalog, settings, current, habits) };
}

function fromHabits(habits: Habits | undefined, catalog: Catalog, flags: Options): Options {
  if (!habits) return {};
  const { client: pastClient, model, cache, overhead, compactAt, toolsNeeded: _, ...sessions } = habits.workload;
  const { setup } = catalog;
  const client = flags.client ?? (setup || flags.model ? undefined : pastClient);
  const runs = clientOf(withDefaults({ ...flags, client }, catalog).client);
  const isRunnable = model !== undefined && canRun(runs, modelOf(model));
  const hasLifetime =
    cache !== undefined && cache !== NO_CACHE
      ? lifetimeNames(modelOf(flags.model ?? setup?.model ?? model ?? defaultModelOf())).includes(cache)
      : !setup;
  const past = {
    ...(!setup?.model && { model }),
    ...(!setup?.cache && !flags.subscription && hasLifetime && { cache }),
    ...(!setup && { overhead }),
    ...(!setup?.compactWindow && !setup?.compactPercent && { compactAt }),
  };
  return { ...sessions, client, ...(isRunnable && past), usage: habits.usage };
}

function currentPolicy(
  catalog: Catalog,
  settings: Settings,
  given: string | undefined,
  habits?: Habits,
): CurrentPolicy {
  if (given !== undefined)
    return { policy: parsePolicy(given, '--current', settings.threshold).name, reason: 'given with --current' };
  const client = clientOf(settings.client);
  const { setup } = catalog;
  if (setup && clientForSetup(setup) === client.product)
    return { policy: parsePolicy(setup.policy, 'setup').name, reason: setup.reason, forced: setup.forced };
  const request = requestFor(catalog, client);
  if (request?.isDeferring) return { policy: LAZY.name, reason: 'your request sets defer_loading' };
  if (request) return { policy: EAGER.name, reason: 'your request defers no tool' };
  if (habits)
    return { policy: (habits.wasDeferring ? LAZY : EAGER).name, reason: 'as the latest of these sessions shows' };
  return { policy: client.defaultPolicy, reason: 'it is the default, with nothing set' };
}
