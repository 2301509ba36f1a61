// Finds the best arrangement, one kind of change at a time.

import { least, range, sort } from 'd3-array';
import { at, tally, unique } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { toolKey } from '../../catalog/catalog.js';
import { isStandIn } from '../../catalog/stand-ins.js';
import { EAGER } from '../../policies/eager.js';
import { LAZY } from '../../policies/lazy.js';
import { lifetimeNames, NO_CACHE } from '../../vendors/models.js';
import type { SizedTool } from '../../vendors/sized-tool.js';
import type { Editor } from '../../vendors/vendor.js';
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
    .filter(({ role, source }) => role === 'mcp' && !isStandIn(source));
}

/** The most used tools, where the client can pin one tool. */
export function hottestTools(testbed: Testbed, editor: Editor | undefined): string[] {
  return editor?.pinTools ? usesIn(testbed).slice(0, MOST_TOOLS_TRIED).map(toolKey) : [];
}

/** The cheaper of eager, and lazy with its best pins. `auto` is either lazy, or eager with a list of names to pay for. */
export function withBestPolicy(trier: Trier, start: Arrangement, editor: Editor | undefined): Arrangement {
  const testbed = trier.testbedOf(start);
  const { servers } = testbed.scenario.toolset.catalog;
  const used = unique(usesIn(testbed).map(({ server }) => server)).slice(0, MOST_SERVERS_TRIED);
  const pinnable = servers.flatMap(({ name, isFromPlugin }) => (used.includes(name) && !isFromPlugin ? name : []));
  const hottest = hottestTools(testbed, editor).filter(
    (key) => !servers.some(({ name, tools }) => tools.length === 1 && key.startsWith(`${name}/`)),
  );
  const lazyWith = (pins: readonly string[]): Arrangement => ({ ...start, policy: LAZY, pins });
  const prefixes = hottest.map((_, index) => hottest.slice(0, index + 1));
  const lazy = lazyWith(cheapestPins([...pinnable, ...hottest], (sets) => trier.costsOf(sets.map(lazyWith)), prefixes));
  const eager = { ...start, policy: EAGER };
  const [lazyCost, eagerCost] = trier.costsOf([lazy, eager]) as [number, number];
  return eagerCost < lazyCost || !trier.planOf(lazy).deferred ? eager : lazy;
}

/** Another cache lifetime, where that is clearly cheaper. */
export function withBestCache(trier: Trier, start: Arrangement): Arrangement {
  const { model } = trier.testbedOf(start).scenario.toolset;
  const others = lifetimeNames(model).flatMap((cache) =>
    cache === NO_CACHE || cache === start.cache ? [] : { ...start, cache },
  );
  const best = least(others, (other) => at(trier.costsOf([other]), 0));
  const saving = best && trier.saving(start, best);
  return saving && !saving.isTie && saving.amount.mean > 0 ? best : start;
}
