// What the reader has chosen, and its form in the URL.

import { InputError, quote } from '../base/error.js';
import { listSome } from '../base/format.js';
import { namesIn } from '../catalog/catalog.js';
import { parsePolicy } from '../policies/policies.js';
import { formatSetting, type Options, SETTINGS } from '../settings/settings.js';
import type { PageData, PageSource } from './html.js';

export const SLIDERS = ['turns', 'toolsNeeded', 'threshold'] as const;
export const MENUS = ['current', 'client', 'model', 'preset', 'search', 'cache'] as const;
export const CONTROLS = [...SLIDERS, 'sessionsPerMonth', ...MENUS] as const;
export type Control = (typeof CONTROLS)[number];

/** A link that asked for more would freeze the page. */
const MOST_TURNS = 200;

export interface State {
  readonly servers: readonly string[];
  /** What the reader has dropped, pasted or picked. */
  readonly files: readonly PageSource[];
  /** Only what the reader has set, each as text. */
  readonly values: Readonly<Partial<Record<Control, string>>>;
}

/** The state as a link's fragment. Of the reader's files it holds only their number. It starts with its length, to show if it is cut. */
export function toFragment({ servers, values, files }: State): string {
  const own = files.flatMap(namesIn);
  const ticked = servers.flatMap((name) => (own.includes(name) ? [] : [['server', name]]));
  const rest = String(
    new URLSearchParams([
      ...Object.entries(values),
      ...ticked,
      ...(files.length > 0 ? [['files', String(files.length)]] : []),
    ]),
  );
  return `#length=${rest.length}&${rest}`;
}

/** Whatever the page cannot take is left out, and named in the notices. */
export function fromFragment(fragment: string, data: PageData): { state: State; notices: string[] } {
  const initial = { servers: data.ticked, values: {}, files: [] };
  const given = new URLSearchParams(fragment.replace(/^#/, ''));
  const rest = fragment.replace(/^#length=\d*&?/, '');
  const keys: readonly string[] = [...CONTROLS, 'server', 'files', 'length'];
  if (Number(given.get('length') ?? 0) > rest.length || [...given.keys()].some((key) => !keys.includes(key)))
    return {
      state: initial,
      notices: ['This link is cut short or damaged, so the page shows its own example instead.'],
    };
  const notices = given.has('files')
    ? [
        'This link was made with files that it cannot carry, so these figures leave their servers out. Ask for the files, and drop them here.',
      ]
    : [];
  const values = CONTROLS.flatMap((name) => {
    const value = given.get(name);
    try {
      return value ? [[name, accepted(name, value)]] : [];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notices.push(`The link's ${name} is left out: ${error.problem}.`);
      return [];
    }
  });
  const known = new Set(data.sources.flatMap(namesIn));
  const unknown = given.getAll('server').filter((name) => !known.has(name));
  if (unknown.length > 0)
    notices.push(
      `This page does not know ${listSome(unknown.map((name) => quote(name)))}, so these figures leave that out.`,
    );
  const servers = given.has('server') || given.has('length') ? given.getAll('server') : initial.servers;
  return {
    state: { servers: servers.filter((name) => known.has(name)), values: Object.fromEntries(values), files: [] },
    notices,
  };
}

export function accepted(name: Control, value: string): string {
  if (name === 'current') return parsePolicy(value, name).name;
  const parsed = SETTINGS[name].kind.parse(value, name);
  if (name === 'turns' && Number(parsed) > MOST_TURNS)
    throw new InputError(name, `the page runs at most ${MOST_TURNS} turns`, 'Use the command line.');
  return formatSetting(parsed);
}

export function optionsOf({ options }: PageData, { values: { current: _, ...values } }: State): Options {
  const chosen = (Object.entries(values) as [Exclude<Control, 'current'>, string][]).map(([name, value]) => {
    const given = options[name];
    // A client or model from a file is known to the menu only by its id.
    return [
      name,
      given !== undefined && formatSetting(given) === value ? given : SETTINGS[name].kind.parse(value, name),
    ];
  });
  return { ...options, ...Object.fromEntries(chosen) };
}
