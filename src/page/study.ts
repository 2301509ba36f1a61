// The study that a state of the page stands for, and the command that repeats it.

import { sort } from 'd3-array';
import { cached, RecentCache, remembered, unique } from '../base/collections.js';
import type { Catalog } from '../catalog/catalog.js';
import { namesIn } from '../catalog/catalog.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { clientOf } from '../clients/clients.js';
import { serverTools } from '../clients/toolset.js';
import { AUTO } from '../policies/auto.js';
import { defaultPolicies } from '../policies/policies.js';
import { buildScenario } from '../policies/scenario.js';
import { shellWord } from '../report/safe-text.js';
import {
  flagOf,
  formatSetting,
  type Options,
  SETTING_NAMES,
  type Settings,
  withDefaults,
} from '../settings/settings.js';
import { settingsWithin } from '../settings/within.js';
import { resolveQuestion } from '../studies/shared/question.js';
import type { PageData, PageSource } from './html.js';
import { optionsOf, type State } from './state.js';

export interface Study {
  readonly catalog: Catalog;
  /** What was chosen, less any pins and needs that the ticked servers cannot meet. */
  readonly options: Options;
  readonly settings: Settings;
  readonly policies: readonly string[];
  readonly current: string | undefined;
  readonly toolCount: number;
  readonly sources: readonly PageSource[];
}

const catalogsOf = remembered((_: PageData) => new RecentCache<string, Catalog>(4));

/** The same servers give the same object, so that the engine keeps their sizes and search index. */
function catalogFor(data: PageData, sources: readonly PageSource[], ticked: readonly string[]): Catalog {
  const isTicked = ({ name }: { name: string }): boolean => ticked.includes(name);
  return cached(catalogsOf(data), JSON.stringify([sort(ticked), sources.map(({ name }) => name)]), () =>
    mergeCatalogs(
      sources.map((source) => ({
        ...source,
        servers: source.servers.filter(isTicked),
        missing: source.missing.filter(isTicked),
        warnings: [],
      })),
    ),
  );
}

/** Every server on the page, ticked or not. */
export const everythingIn = remembered(
  ({ sources }: PageData): Catalog =>
    mergeCatalogs(sources.map((source) => ({ ...source, setup: undefined, request: undefined, warnings: [] }))),
);

/** Servers go in the page's own order, since a regex returns tools in the order of the catalog. */
export function studyOf(data: PageData, state: State): Study {
  const sources = data.sources.filter((source) => source.origin !== 'bundled' || state.servers.includes(source.name));
  const catalog = catalogFor(data, sources, state.servers);
  const { threshold, ...chosen } = optionsOf(data, state);
  const everything = everythingIn(data);
  const within = settingsWithin(resolveQuestion(catalog, chosen).settings, catalog, everything);
  const { toolset } = buildScenario(catalog, within);
  const toolCount = serverTools(toolset).length;
  const options = {
    ...chosen,
    ...(chosen.alwaysLoad && { alwaysLoad: within.alwaysLoad }),
    ...(chosen.toolsNeeded !== undefined && { toolsNeeded: Math.min(chosen.toolsNeeded, toolCount) }),
  };
  const usual = defaultPolicies(toolset.client);
  const added = threshold === undefined || !(AUTO in toolset.client.policySettings) ? [] : [`${AUTO}:${threshold}`];
  return {
    catalog,
    options,
    settings: resolveQuestion(catalog, { ...options, threshold }).settings,
    policies: unique([...usual.slice(0, -1), ...added, ...usual.slice(-1)]),
    current: state.values.current,
    toolCount,
    sources,
  };
}

export function commandOf({ sources, catalog, options, settings, policies, current }: Study): string {
  const ticked = namesIn(catalog);
  const without = unique(sources.flatMap(namesIn)).flatMap((name) =>
    ticked.includes(name) ? [] : ['--without', name],
  );
  const flags = SETTING_NAMES.flatMap((name) => {
    const { [name]: value, ...others } = options;
    if (value === undefined || formatSetting(value) === formatSetting(withDefaults(others, catalog)[name])) return [];
    if (typeof value === 'boolean') return value ? flagOf(name) : flagOf(name).replace('--', '--no-');
    const isRecord = (name === 'client' || name === 'model') && typeof value === 'object';
    return [flagOf(name), isRecord ? `${name}.json` : formatSetting(value)];
  });
  const isUsual = policies.length === defaultPolicies(clientOf(settings.client)).length;
  const words = [
    ...sources.map(({ name }) => name),
    ...without,
    ...flags,
    ...(isUsual ? [] : ['--policies', policies.join()]),
    ...(current ? ['--current', current] : []),
  ];
  return `toolsim compare ${words.map(shellWord).join(' ')}`;
}
