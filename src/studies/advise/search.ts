// Finds the best arrangement, one kind of change at a time.

import { least, range, sort } from 'd3-array';
import { at, tally, unique } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { isAssumed } from '../../catalog/assumed-servers.js';
import { toolKey } from '../../catalog/catalog.js';
import type { Editor } from '../../clients/editor.js';
import type { Client } from '../../clients/records.js';
import type { SizedTool } from '../../clients/sized-tool.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { parsePolicy } from '../../policies/policies.js';
import type { Policy } from '../../policies/policy.js';
import { lifetimeNames, NO_CACHE } from '../../providers/providers.js';
import { dependsOnQueries, vagueOptions } from '../shared/guesses.js';
import { canBeSet, rank } from '../shared/ranking.js';
import type { Testbed } from '../shared/testbed.js';
import type { Arrangement, Trier } from './arrangement.js';
import { cheapestPins } from './pin-search.js';

/** The curve of cost against pins goes this far, and the search looks at a few more tools than that. */
export const MOST_TOOLS_ON_CURVE = 10;
const MOST_TOOLS_TRIED = 16;
const MOST_SERVERS_TRIED = 24;
const TRIALS_COUNTED = 2000;

/** The server tools that sessions use, each once a session, the most used first. */
function usesIn({ needs, scenario, seed, timeline }: Testbed): SizedTool[] {
  const random = new Random(seed);
  const ids = needs
    ? range(TRIALS_COUNTED).flatMap(() => needs.draw(random))
    : timeline(0).steps.map(({ tool }) => tool);
  return sort(
    tally(ids),
    ([, uses]) => -uses,
    ([id]) => id,
  )
    .flatMap(([id]) => scenario.toolset.tools[id] ?? [])
    .filter(({ role, source }) => role === 'mcp' && !isAssumed(source));
}

/** The most used tools, where the client can pin one tool. */
export function hottestTools(testbed: Testbed, editor: Editor | undefined): string[] {
  return editor?.pinTools ? usesIn(testbed).slice(0, MOST_TOOLS_TRIED).map(toolKey) : [];
}

/** What the advice may change. */
export interface Freedom {
  readonly editor: Editor | undefined;
  /** False where the usage is assumed: a pin then rests on nothing. */
  readonly addsPins: boolean;
  readonly searches: readonly Arrangement['search'][];
  readonly limits: readonly number[];
}

/** A pin that moves the bill by less than this percentage is not worth a line of config. */
const FEWEST_PIN_PERCENT = 0.2;

/** Lazy, unless the client has only a rule of its own for when it defers. */
function deferringPolicy({ policySettings, defaultPolicy }: Client): Policy {
  return LAZY.kind in policySettings || defaultPolicy === EAGER.name ? LAZY : parsePolicy(defaultPolicy);
}

/** Lazy with the cheapest pins. A pin is added or taken away only where that clearly gains. */
function withBestPins(trier: Trier, start: Arrangement, { editor, addsPins }: Freedom): Arrangement {
  const testbed = trier.testbedOf(start);
  const { servers } = testbed.scenario.toolset.catalog;
  const used = addsPins ? unique(usesIn(testbed).map(({ server }) => server)).slice(0, MOST_SERVERS_TRIED) : [];
  const pinnable = servers.flatMap(({ name, isFromPlugin }) => (used.includes(name) && !isFromPlugin ? name : []));
  const hottest = (addsPins ? hottestTools(testbed, editor) : []).filter(
    (key) => !servers.some(({ name, tools }) => tools.length === 1 && key.startsWith(`${name}/`)),
  );
  const lazyWith = (pins: readonly string[]): Arrangement => ({
    ...start,
    policy: deferringPolicy(testbed.scenario.toolset.client),
    pins,
  });
  const candidates = unique([...pinnable, ...hottest, ...start.pins]);
  const prefixes = hottest.map((_, index) => hottest.slice(0, index + 1));
  let pins = cheapestPins(candidates, (sets) => trier.meanCostsOf(sets.map(lazyWith)), [start.pins, ...prefixes]);
  for (const pin of candidates.filter((other) => pins.includes(other) !== start.pins.includes(other))) {
    const undone = pins.includes(pin) ? pins.filter((other) => other !== pin) : [...pins, pin];
    if (!trier.gains(lazyWith(undone), lazyWith(pins), FEWEST_PIN_PERCENT)) pins = undone;
  }
  return lazyWith(pins);
}

/**
 * The best of eager, and of lazy under each search and limit with its own best pins. `auto` is never tried, since it is
 * either lazy, or eager with a list of names to pay for.
 */
export function withBestLoading(trier: Trier, start: Arrangement, freedom: Freedom): Arrangement {
  const lazies = freedom.searches
    .flatMap((search) => freedom.limits.map((limit) => withBestPins(trier, { ...start, search, limit }, freedom)))
    .filter((lazy) => trier.planOf(lazy).deferred && canBeSet({ policy: lazy.policy, plan: trier.planOf(lazy) }));
  const all = [{ ...start, policy: EAGER }, ...lazies].filter((arrangement) => trier.fits(arrangement));
  const vague = trier.with(vagueOptions(trier.testbedOf(start).settings));
  const searching = lazies.length > 1 ? all.filter((arrangement) => dependsOnQueries(trier.planOf(arrangement))) : [];
  const [outcomes, ifVague] = [trier.outcomesOf(all), vague.outcomesOf(searching)];
  const rows = all.map((arrangement, index) => ({
    arrangement,
    policy: arrangement.policy,
    plan: trier.planOf(arrangement),
    outcome: at(outcomes, index),
    ifVague: ifVague[searching.indexOf(arrangement)],
  }));
  const current = rows.find(
    ({ arrangement: { policy, search, limit } }) =>
      policy === start.policy && search === start.search && limit === start.limit,
  );
  return rank(rows, current, trier.limits.roundTripUsd)?.best.arrangement ?? start;
}

/** Another cache lifetime, where that is clearly cheaper. */
export function withBestCache(trier: Trier, start: Arrangement): Arrangement {
  const { model } = trier.testbedOf(start).scenario.toolset;
  const others = lifetimeNames(model).flatMap((cache) =>
    cache === NO_CACHE || cache === start.cache ? [] : { ...start, cache },
  );
  const best = least(others, (other) => at(trier.meanCostsOf([other]), 0));
  return best && trier.gains(start, best) && !trier.saving(start, best)?.isTie ? best : start;
}
