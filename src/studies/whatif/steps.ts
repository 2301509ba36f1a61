// Breaks the difference between two catalogs into steps, so that each can be priced on top of the earlier ones.

import { unique } from '../../base/collections.js';
import { listSome } from '../../base/format.js';
import type { Catalog, Server, UnknownServer } from '../../catalog/catalog.js';
import { namesIn } from '../../catalog/catalog.js';
import type { Setup } from '../../catalog/setup.js';

/** With more changed servers than this, they are priced together. */
const MOST_SERVER_STEPS = 8;
/** These say where a server or a setup came from, and change no figure. */
const PROVENANCE = new Set(['place', 'scope', 'source', 'reason', 'read', 'unseen', 'observed', 'edits']);

/** The settings that change together, in the order in which they are applied. */
const SETTING_STEPS: readonly { keys: readonly (keyof Setup)[]; name(before: Setup, after: Setup): string }[] = [
  { keys: ['client'], name: (before, after) => fromTo('client', before.client, after.client) },
  {
    keys: ['model', 'unpricedModel', 'window'],
    name(before, after) {
      const [was, is] = [before, after].map(({ model, unpricedModel }) => unpricedModel ?? model);
      return was === is ? 'the window' : fromTo('model', was, is);
    },
  },
  { keys: ['policy', 'forced'], name: (before, after) => fromTo('policy', before.policy, after.policy) },
  { keys: ['cache', 'subagentCache'], name: (before, after) => fromTo('cache', before.cache, after.cache) },
  { keys: ['denied'], name: () => 'denied tools' },
  { keys: ['overhead'], name: () => 'memory files, skills and prompts' },
];

export interface Step {
  readonly what: string;
  /** The servers that it adds, removes or changes. */
  readonly servers: readonly string[];
  /** The catalog once this step and those before it are taken. */
  readonly catalog: Catalog;
}

function fromTo(what: string, before = 'default', after = 'default'): string {
  return `${what} ${before} → ${after}`;
}

function differ(before: unknown, after: unknown): boolean {
  const plain = (value: unknown): string =>
    JSON.stringify(Object.entries(value ?? {}).filter(([key, item]) => item !== undefined && !PROVENANCE.has(key)));
  return before !== after && plain(before) !== plain(after);
}

export function serverIn({ servers, missing }: Catalog, name: string): Server | UnknownServer | undefined {
  return [...missing, ...servers].find((server) => server.name === name);
}

export function changedServers(before: Catalog, after: Catalog): string[] {
  return unique([...namesIn(after), ...namesIn(before)]).filter((name) =>
    differ(serverIn(before, name), serverIn(after, name)),
  );
}

/** The servers come first, then the settings. The last step ends at `after`. */
export function stepsBetween(before: Catalog, after: Catalog, changed: readonly string[]): Step[] {
  const steps: Step[] = [];
  const now = (): Catalog => steps.at(-1)?.catalog ?? before;
  for (const names of changed.length > MOST_SERVER_STEPS ? [changed] : changed.map((name) => [name])) {
    const replaced = <T extends { name: string }>(old: readonly T[], fresh: readonly T[]): T[] => [
      ...old.filter(({ name }) => !names.includes(name)),
      ...fresh.filter(({ name }) => names.includes(name)),
    ];
    const isIn = (side: Catalog): boolean => names.some((name) => serverIn(side, name));
    steps.push({
      what: `${isIn(before) ? (isIn(after) ? 'change' : 'remove') : 'add'} ${listSome(names)}`,
      servers: names,
      catalog: {
        ...now(),
        servers: replaced(now().servers, after.servers),
        missing: replaced(now().missing, after.missing),
      },
    });
  }
  const [was, is] = [before.setup, after.setup];
  if (was && is) {
    for (const { keys, name } of SETTING_STEPS) {
      const own = (setup: Setup): object => Object.fromEntries(keys.map((key) => [key, setup[key]]));
      const setup = { ...(now().setup as Setup), ...own(is) };
      // One client's model or policy may mean nothing to another, so a change of client takes all settings with it.
      if (differ(own(now().setup as Setup), own(is)))
        steps.push({
          what: name(was, is),
          servers: [],
          catalog: { ...now(), setup: was.client === is.client ? setup : is },
        });
    }
    if (
      Object.entries({ ...was, ...is }).some(([key]) =>
        differ({ [key]: now().setup?.[key as keyof Setup] }, { [key]: is[key as keyof Setup] }),
      )
    )
      steps.push({ what: 'other settings', servers: [], catalog: after });
  }
  return steps.map((step, index) => (index === steps.length - 1 ? { ...step, catalog: after } : step));
}
