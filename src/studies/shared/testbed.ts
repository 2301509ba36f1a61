import { at } from '../../base/collections.js';
import { checkLimit, LIMITS } from '../../base/limits.js';
import type { Catalog } from '../../catalog/catalog.js';
import { toolKey } from '../../catalog/catalog.js';
import type { TrialSource } from '../../engine/trials.js';
import { buildScenario, type Scenario } from '../../policies/scenario.js';
import type { Settings } from '../../settings/settings.js';
import { expectedRequests, Workload } from '../../workload/generate.js';
import type { Needs } from '../../workload/needs.js';
import { compileScript } from '../../workload/script.js';

/** A scenario and the sessions to run in it. Every study that simulates starts from one. */
export interface Testbed extends TrialSource {
  readonly settings: Settings;
  readonly scenario: Scenario;
  readonly turns: number;
  /** Undefined where a script replaces the workload. */
  readonly needs?: Needs;
}

export function checkWork(place: string, sessions: number, requests: number): void {
  checkLimit(place, sessions, LIMITS.sessions, 'simulated sessions', 'Use fewer trials or cells.');
  checkLimit(place, requests, LIMITS.requests, 'simulated requests', 'Use fewer trials, turns or cells.');
}

/** A session is held in memory whole, so its length has a limit of its own. */
export function checkSessionLength(settings: Settings, limit: number = LIMITS.sessionRequests): void {
  if (!settings.script)
    checkLimit(
      '--turns',
      expectedRequests(settings),
      limit,
      'requests in a session',
      'Use fewer turns, or fewer requests per turn.',
    );
}

export function prepareTestbed(catalog: Catalog, settings: Settings): Testbed {
  const { script, seed, trials } = settings;
  checkWork('--trials', trials, trials * expectedRequests(settings));
  checkSessionLength(settings);
  const scenario = buildScenario(catalog, settings);
  if (script) {
    const timeline = compileScript(script, scenario.toolset);
    return { settings, scenario, seed, trials, turns: script.turns.length, timeline: () => timeline };
  }
  const workload = new Workload(scenario.toolset, { ...settings, ...labelledNeeds(scenario, settings) });
  return {
    settings,
    scenario,
    seed,
    trials,
    turns: settings.turns,
    needs: workload.needs,
    timeline: (trial) => workload.timeline(trial),
  };
}

/** With labelled queries, sessions need only the tools that have one. Usage rates name their own tools. */
function labelledNeeds({ queries, toolset }: Scenario, { needsFrom, usage }: Settings): Partial<Settings> {
  const labelled = queries.labelledTools.map((id) => toolKey(at(toolset.tools, id)));
  if (labelled.length === 0 || usage) return {};
  return { needsFrom: new Set(labelled.filter((key) => needsFrom?.has(key) ?? true)) };
}
