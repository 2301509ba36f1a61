// Breaks the way from the current arrangement to the best one into changes that a user can make.

import { permute, sort } from 'd3-array';
import { at } from '../../base/collections.js';
import { listAll, listSome, plural } from '../../base/format.js';
import { type Server, toolKey } from '../../catalog/catalog.js';
import type { Edit, Editor } from '../../clients/editor.js';
import { BUILTIN } from '../../clients/toolset.js';
import type { Saving } from '../../engine/statistics.js';
import { EAGER } from '../../policies/eager.js';
import { NO_CACHE } from '../../providers/providers.js';
import { takesExactNames } from '../../search/search.js';
import type { CurrentPolicy } from '../shared/question.js';
import { settingFor } from '../shared/verdict.js';
import type { Arrangement, Trier } from './arrangement.js';

export interface Change extends Edit {
  readonly kind: 'policy' | 'pin' | 'unpin' | 'remove-servers' | 'deny-tools' | 'deny-builtins' | 'cache';
  readonly summary: string;
  /** What the user gives up by it, in a sentence. */
  readonly cost: string | null;
  /** What it takes off a month's bill, once the changes before it are made. Null where the setup before it does not fit. */
  readonly usdPerMonth: number | null;
  readonly saving: Saving | null;
}

interface Step extends Edit, Pick<Change, 'kind' | 'summary' | 'cost'> {
  apply(arrangement: Arrangement): Arrangement;
}

function stepsBetween(
  trier: Trier,
  now: Arrangement,
  best: Arrangement,
  editor: Editor,
  current: CurrentPolicy,
): Step[] {
  const { tools, baseline, catalog, setup, client } = trier.testbedOf(now).scenario.toolset;
  const serversNamed = (names: readonly string[]): Server[] =>
    catalog.servers.filter(({ name }) => names.includes(name));
  const steps: Step[] = [];
  const add = (
    kind: Step['kind'],
    summary: string,
    edit: Edit | undefined,
    change: (from: Arrangement) => Partial<Arrangement>,
  ): void => {
    const purposes = best.deniedTools.flatMap((name) =>
      client.builtinPurposes?.[name] ? `${name} (${client.builtinPurposes[name]})` : [],
    );
    const costs: Partial<Record<Step['kind'], string>> = {
      pin: client.pinCost,
      'deny-builtins': `You give up ${listAll(purposes)}.`,
    };
    if (edit)
      steps.push({
        kind,
        summary,
        cost: costs[kind] ?? null,
        ...edit,
        apply: (from) => ({ ...from, ...change(from) }),
      });
  };

  const { policy, search, limit, pins } = best;
  const isOneEdit =
    editor.choosesSearch &&
    policy !== EAGER &&
    (policy.name !== now.policy.name || search !== now.search || limit !== now.limit);
  if (isOneEdit || policy.name !== now.policy.name) {
    const plan = trier.planOf(best);
    const edit = current.forced
      ? { file: null, lines: [`Remove the cause: ${current.reason}.`] }
      : settingFor(policy, plan)?.edit;
    const parts = [
      `${plan.scenario.search.name} search`,
      ...(takesExactNames(plan.scenario.search) ? [] : [plural(limit, 'match', 'matches')]),
      plural(pins.length, 'pin'),
    ];
    const summary =
      policy.name === now.policy.name ? `Keep ${policy.name}` : `Switch from ${now.policy.name} to ${policy.name}`;
    add('policy', isOneEdit ? `${summary}, with ${listAll(parts)}` : summary, edit, () => ({
      policy,
      ...(isOneEdit && { search, limit, pins }),
    }));
  }
  for (const isPinned of policy === EAGER || isOneEdit ? [] : [true, false]) {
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
    for (const server of serversNamed(changed)) addPins([server.name], server.name, editor.pin?.(server, isPinned));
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

const IS_ABOUT_LOADING = new Set<Step['kind']>(['policy', 'pin', 'unpin']);

/**
 * The steps that are worth taking, in order, and where they lead. A change of policy comes first, since it decides what
 * the others are worth, unless it pays only with its pins. The rest follow with the most gainful first.
 */
export function routeBetween(
  trier: Trier,
  now: Arrangement,
  best: Arrangement,
  editor: Editor,
  current: CurrentPolicy,
): { steps: Step[]; end: Arrangement } {
  const all = stepsBetween(trier, now, best, editor, current);
  const switched = all.find(({ kind }) => kind === 'policy')?.apply(now) ?? now;
  const needsPins = switched !== now && !trier.gains(now, switched);
  const alone = trier.meanCostsOf(all.map((step) => step.apply(switched)));
  const placeOf = (index: number): number => {
    const { kind } = at(all, index);
    return kind === 'policy' ? -1 : needsPins && IS_ABOUT_LOADING.has(kind) ? -2 : at(alone, index);
  };
  const steps: Step[] = [];
  let end = now;
  for (const step of permute(all, sort(all.keys(), placeOf))) {
    const isBlocked = !Number.isFinite(trier.meanCostsOf([end])[0]);
    if (!IS_ABOUT_LOADING.has(step.kind) && !isBlocked && !trier.gains(end, step.apply(end))) continue;
    steps.push(step);
    end = step.apply(end);
  }
  return { steps, end };
}

/** Prices each step on top of those before it, so that they add up to the whole. */
export function priceSteps(trier: Trier, now: Arrangement, steps: readonly Step[]): Change[] {
  const { sessionsPerMonth } = trier.testbedOf(now).settings;
  let from = now;
  return steps.map(({ apply, ...step }) => {
    const to = apply(from);
    const saving = trier.saving(from, to, 0);
    from = to;
    return { ...step, usdPerMonth: saving && saving.amount.mean * sessionsPerMonth, saving };
  });
}
