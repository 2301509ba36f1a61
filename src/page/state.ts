import { unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { DEFAULT_POLICIES } from '../policies/policies.js';
import { shellWord } from '../report/safe-text.js';
import { SEARCH_NAMES } from '../search/searches.js';
import {
  defaultOf,
  flagOf,
  formatSetting,
  type Options,
  SETTING_NAMES,
  SETTINGS,
  withDefaults,
} from '../settings/settings.js';
import { CLIENT_IDS } from '../vendors/clients.js';
import { findModel, lifetimeNames, MODEL_IDS } from '../vendors/models.js';
import { DEFAULT_TOOLS_NEEDED } from '../workload/needs.js';
import type { PageData, PageSource } from './html.js';

export const MENUS = {
  client: { label: 'Client', choices: CLIENT_IDS },
  model: { label: 'Model', choices: MODEL_IDS },
  search: { label: 'Search', choices: ['', ...SEARCH_NAMES] },
  cache: { label: 'Cache', choices: unique(MODEL_IDS.flatMap((id) => lifetimeNames(findModel(id)))) },
} as const;

export const SLIDERS = {
  turns: { label: 'Turns', min: 1, max: 40, step: 1 },
  toolsNeeded: { label: 'Tools needed', min: 0, max: 30, step: 1 },
  threshold: { label: 'Threshold, auto:N', min: 0, max: 20, step: 0.5 },
} as const;

export type Control = keyof typeof MENUS | keyof typeof SLIDERS;
export const CONTROLS = [...Object.keys(MENUS), ...Object.keys(SLIDERS)] as Control[];

/** What the reader has chosen. Each control's value is text, as in the form and the URL. */
export interface State {
  readonly servers: readonly string[];
  readonly values: Readonly<Record<Control, string>>;
}

export function initialState({ ticked, options }: PageData): State {
  const settings = withDefaults({ toolsNeeded: DEFAULT_TOOLS_NEEDED, ...options });
  return {
    servers: ticked,
    values: Object.fromEntries(CONTROLS.map((name) => [name, formatSetting(settings[name] ?? '')])) as State['values'],
  };
}

export function toFragment({ servers, values }: State): string {
  return `#${new URLSearchParams([...Object.entries(values), ...servers.map((name) => ['server', name])])}`;
}

/** A value that the page cannot take gives way to the initial one. */
export function fromFragment(fragment: string, initial: State): State {
  const given = new URLSearchParams(fragment.replace(/^#/, ''));
  const accepted = CONTROLS.flatMap((name) => {
    const value = given.get(name);
    try {
      return value === null ? [] : [[name, value && formatSetting(SETTINGS[name].kind.parse(value, name))]];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
  return {
    servers: given.has('server') || given.has('turns') ? given.getAll('server') : initial.servers,
    values: { ...initial.values, ...Object.fromEntries(accepted) },
  };
}

export function optionsOf({ options }: PageData, { values }: State): Options {
  const chosen = CONTROLS.map((name) => {
    const given = options[name];
    // A client or model from a file is known to the menu only by its id.
    const isGiven = given !== undefined && formatSetting(given) === values[name];
    return [name, isGiven ? given : values[name] === '' ? undefined : SETTINGS[name].kind.parse(values[name], name)];
  });
  return { ...options, ...Object.fromEntries(chosen) };
}

export function policiesOf({ values }: State): string[] {
  return [...new Set([...DEFAULT_POLICIES.slice(0, -1), `auto:${values.threshold}`, ...DEFAULT_POLICIES.slice(-1)])];
}

/** The sources that have a ticked server, in the order of ticking. A regex returns tools in catalog order. */
export function tickedSources({ sources }: PageData, state: State): PageSource[] {
  return unique(
    state.servers.flatMap((name) => sources.find(({ servers }) => servers.some((own) => own.name === name)) ?? []),
  );
}

export function commandOf(data: PageData, state: State, options: Options): string {
  const used = tickedSources(data, state);
  const without = used.flatMap(({ servers }) =>
    servers.flatMap(({ name }) => (state.servers.includes(name) ? [] : ['--without', name])),
  );
  const capturedModel = used.find(({ setup }) => setup)?.setup?.model;
  const flags = SETTING_NAMES.flatMap((name) => {
    const value = options[name];
    const fallback = (name === 'model' && capturedModel) || defaultOf(name, options);
    if (value === undefined || name === 'threshold' || formatSetting(value) === formatSetting(fallback)) return [];
    const isRecord = (name === 'client' || name === 'model') && typeof value === 'object';
    return value === true ? [flagOf(name)] : [flagOf(name), isRecord ? `${name}.json` : formatSetting(value)];
  });
  const policies = policiesOf(state);
  const words = [
    ...used.map(({ name }) => name),
    ...without,
    ...flags,
    ...(policies.length > DEFAULT_POLICIES.length ? ['--policies', policies.join()] : []),
  ];
  return `toolsim compare ${words.map(shellWord).join(' ')}`;
}
