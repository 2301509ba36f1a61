// Breaks the way from the current arrangement to the best one into changes that a user can make.

import { sort } from 'd3-array';
import { at } from '../../base/collections.js';
import { listSome, plural } from '../../base/format.js';
import { type Server, toolKey } from '../../catalog/catalog.js';
import type { Saving } from '../../engine/statistics.js';
import { EAGER } from '../../policies/eager.js';
import { NO_CACHE } from '../../vendors/models.js';
import { BUILTIN } from '../../vendors/toolset.js';
import type { Edit, Editor } from '../../vendors/vendor.js';
import { type CurrentPolicy, settingFor } from '../shared/verdict.js';
import type { Arrangement, Trier } from './arrangement.js';

export interface Change extends Edit {
  readonly kind: 'policy' | 'pin' | 'unpin' | 'remove-servers' | 'deny-tools' | 'deny-builtins' | 'cache';
  readonly summary: string;
  /** What it takes off a month's bill, once the changes before it are made. Null where the setup before it does not fit. */
  readonly usdPerMonth: number | null;
  readonly saving: Saving | null;
}

interface Step extends Edit, Pick<Change, 'kind' | 'summary'> {
  apply(arrangement: Arrangement): Arrangement;
}

function stepsBetween(
  trier: Trier,
  now: Arrangement,
  best: Arrangement,
  editor: Editor,
  current: CurrentPolicy,
): Step[] {
  const { tools, baseline, catalog, setup } = trier.testbedOf(now).scenario.toolset;
  const serversNamed = (names: readonly string[]): Server[] =>
    catalog.servers.filter(({ name }) => names.includes(name));
  const steps: Step[] = [];
  const add = (
    kind: Step['kind'],
    summary: string,
    edit: Edit | undefined,
    change: (from: Arrangement) => Partial<Arrangement>,
  ): void => {
    if (edit) steps.push({ kind, summary, ...edit, apply: (from) => ({ ...from, ...change(from) }) });
  };

  if (best.policy.name !== now.policy.name) {
    const edit = current.forced
      ? { file: null, lines: [`Remove the cause: ${current.reason}.`] }
      : settingFor(best.policy, trier.planOf(best))?.edit;
    add('policy', `Switch from ${now.policy.name} to ${best.policy.name}`, edit, () => ({ policy: best.policy }));
  }
  for (const isPinned of best.policy === EAGER ? [] : [true, false]) {
    const [wanted, other] = isPinned ? [best.pins, now.pins] : [now.pins, best.pins];
    const changed = wanted.filter((pin) => !other.includes(pin) && !best.removedServers.includes(pin));
    const addPins = (pins: readonly string[], what: string, edit: Edit | undefined): void =>
      add(
        isPinned ? 'pin' : 'unpin',
        isPinned ? `Keep ${what} loaded` : `Stop keeping ${what} loaded`,
        edit,
        (from) => ({
          pins: isPinned ? [...from.pins, ...pins] : from.pins.filter((pin) => !pins.includes(pin)),
        }),
      );
    for (const server of serversNamed(changed)) addPins([server.name], server.name, editor.pin(server, isPinned));
    const own = tools.filter((tool) => changed.includes(toolKey(tool)));
    const byFlag = { file: null, lines: [`Leave out --always-load ${own.map(toolKey).join()}`] };
    if (own.length > 0)
      addPins(own.map(toolKey), plural(own.length, 'tool'), editor.pinTools?.(own, isPinned) ?? byFlag);
  }
  const { removedServers } = best;
  if (removedServers.length > 0)
    add(
      'remove-servers',
      `Switch off ${listSome(removedServers, 6)}, which you never use`,
      editor.removeServers(serversNamed(removedServers), setup),
      () => ({ removedServers }),
    );
  const builtins = baseline.builtinTools.map(({ name }) => ({ server: BUILTIN, name, sentName: name }));
  for (const [kind, noun, all] of [
    ['deny-tools', 'server tool', tools.filter(({ role }) => role === 'mcp')],
    ['deny-builtins', 'built-in tool', builtins],
  ] as const) {
    const denied = all.filter(({ sentName }) => best.deniedTools.includes(sentName));
    if (denied.length > 0)
      add(
        kind,
        `Deny ${plural(denied.length, noun)} that you never use`,
        editor.denyTools?.(denied, setup),
        (from) => ({
          deniedTools: [...from.deniedTools, ...denied.map(({ sentName }) => sentName)],
        }),
      );
  }
  if (best.cache !== now.cache)
    add(
      'cache',
      `${now.cache === NO_CACHE ? 'Turn caching on, with a lifetime of' : "Set the cache's lifetime to"} ${best.cache}`,
      editor.cache?.(best.cache, setup),
      () => ({
        cache: best.cache,
      }),
    );
  return steps;
}

/**
 * The changes, the most gainful first, each priced on top of those before it so that they add up to the whole. A change
 * of policy leads, since it decides what the others are worth.
 */
export function changesBetween(
  trier: Trier,
  now: Arrangement,
  best: Arrangement,
  editor: Editor,
  current: CurrentPolicy,
): Change[] {
  const steps = stepsBetween(trier, now, best, editor, current);
  const switched = { ...now, policy: best.policy };
  const alone = trier.costsOf(steps.map((step) => step.apply(switched)));
  const ranked = sort(steps.keys(), (index) => (steps[index]?.kind === 'policy' ? -1 : alone[index]));
  const { sessionsPerMonth } = trier.testbedOf(now).settings;
  let from = now;
  return ranked.map((index) => {
    const { apply, ...step } = at(steps, index);
    const to = apply(from);
    const saving = trier.saving(from, to, 0);
    from = to;
    return { ...step, usdPerMonth: saving && saving.amount.mean * sessionsPerMonth, saving };
  });
}
