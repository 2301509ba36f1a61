import { greatest } from 'd3-array';
import * as z from 'zod/mini';
import { lazy, tally, unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { checkNesting, LIMITS } from '../base/limits.js';
import { checkVersion, typedName, typedObject, validate } from '../base/validate.js';
import { asObject, isObject, textOf } from '../base/values.js';
import type { Catalog } from '../catalog/catalog.js';
import { clientForSetup, clientOf } from '../clients/clients.js';
import { DEFAULT_CLIENT } from '../clients/products.js';
import { CHART_NAMES } from '../engine/metrics.js';
import { defaultPolicies, parsePolicy, policyChoices, takesThreshold } from '../policies/policies.js';
import { parseScript, type Script } from '../workload/script.js';
import { integer, type Kind, type ReadDocument } from './kinds.js';
import { checkValueCount, expandList } from './ranges.js';
import {
  flagOf,
  formatSetting,
  type Options,
  parseOptions,
  SETTING_NAMES,
  SETTINGS,
  spelt,
  withWarmShare,
} from './settings.js';

/** What an axis can change: any setting, and which servers there are. */
export interface CellChange extends Options {
  readonly servers?: readonly string[];
  readonly serverCount?: number;
  readonly catalogSize?: number;
}

export interface Axis {
  readonly name: string;
  readonly values: readonly { readonly label: string | number; readonly change: CellChange }[];
}

export const DEFINITION_TOKENS = 'definitionTokens';
const CHART_TYPES = ['curves', 'bars', 'map', 'growth'] as const;

export const chartSchema = lazy(() => {
  const text = z.optional(z.string());
  return typedObject({
    type: typedName(CHART_TYPES),
    title: text,
    subtitle: text,
    notes: z.optional(z.union([z.string(), z.array(z.string())])),
    /** What to call a policy, a line or a panel, by its usual name. */
    names: z.optional(z.record(z.string(), z.string())),
    /** In pixels: of the chart, and of each panel. */
    width: z.optional(z.int().check(z.gte(320), z.lte(4000))),
    height: z.optional(z.int().check(z.gte(120), z.lte(4000))),
    scale: z.optional(typedName(['linear', 'log'])),
    x: text,
    /** A figure by which to place the values of `x`. */
    across: z.optional(typedName([DEFINITION_TOKENS, ...CHART_NAMES])),
    /** For bars: by policy and metric, figures from elsewhere to draw beside the simulated ones. */
    published: z.optional(z.record(z.string(), z.record(z.string(), z.number()))),
    /** A map's upward axis. */
    y: text,
    /** An axis to draw as lines, besides the policies. */
    lines: text,
    metrics: z.optional(z.array(typedName(CHART_NAMES)).check(z.minLength(1))),
  });
});

export type ChartRequest = Readonly<z.infer<ReturnType<typeof chartSchema>>>;

export interface Experiment {
  readonly title?: string;
  /** What it sets out to answer. Its charts put this under their titles. */
  readonly question?: string;
  readonly policies: readonly string[];
  /** Nothing chose the policies or the client. */
  readonly hasUsualPolicies?: boolean;
  /** In the order given. An axis with one value is a fixed setting. */
  readonly axes: readonly Axis[];
  readonly script?: Script;
  readonly charts?: readonly ChartRequest[];
}

/** Axes over the catalog, which are not settings of a single study. */
export const CATALOG_AXES: Readonly<Record<'serverCount' | 'catalogSize', { kind: Kind<number>; help: string }>> = {
  serverCount: { kind: integer(0, LIMITS.tools), help: 'use only the first N servers' },
  catalogSize: {
    kind: integer(0, LIMITS.tools),
    help: 'sample N tools from the servers, and then from the other bundled ones',
  },
};

const OWN_KEYS = [
  'version',
  'title',
  'description',
  'servers',
  'catalogs',
  'policies',
  'policy',
  'cases',
  'script',
  'charts',
  'serverCount',
  'catalogSize',
] as const;

/** One source of an experiment's keys. Without a `file` they are flags. */
export interface ExperimentPart {
  readonly document: unknown;
  readonly file?: string;
  readonly read?: ReadDocument;
}

/** Reads an experiment. A key in a later part replaces the same key in an earlier one. */
export function parseExperiment(...parts: readonly ExperimentPart[]): Experiment {
  const axes = new Map<string, Axis>();
  const own: { -readonly [Key in keyof Experiment]?: Experiment[Key] } = {};
  for (const { document, file, read } of parts) {
    const source = file ?? 'experiment';
    if (!isObject(document))
      throw new InputError(
        source,
        'is not a set of keys and values',
        'Write it like "turns: [1, 5, 20]"; see docs/formats.md.',
      );
    checkNesting(document, source);
    checkVersion(document, 'experiment', source);
    for (const [key, value] of Object.entries(document)) {
      const name = spelt(key, [...OWN_KEYS, ...SETTING_NAMES], source);
      const place = file ? `${file}, at ${key}` : flagOf(name);
      if (value === undefined || value === null || name === 'version') continue;
      if (name === 'title') own.title = textOf(value);
      else if (name === 'description') own.question = textOf(value).endsWith('?') ? textOf(value) : undefined;
      else if (name === 'charts') own.charts = validate(z.array(chartSchema()), value, place);
      else if (name === 'script')
        own.script = parseScript(typeof value === 'string' && read ? read(value) : value, place);
      else if (name === 'policies' || name === 'policy')
        own.policies = itemsOf(value, place).map((policy) => checkedPolicy(textOf(policy), place));
      else if (name === 'servers' || name === 'catalogs') axes.set('servers', serversAxis(value));
      else if (name === 'cases') axes.set('case', casesAxis(value, place, read));
      else
        axes.set(
          name,
          settingAxis(
            name,
            name === 'serverCount' || name === 'catalogSize' ? CATALOG_AXES[name].kind : SETTINGS[name].kind,
            value,
            place,
            read,
          ),
        );
    }
  }
  const clients = axes.get('client')?.values.map(({ change }) => clientOf(change.client ?? DEFAULT_CLIENT)) ?? [];
  const policies = policyChoices(
    own.policies,
    axes.has('threshold'),
    greatest(clients, (client) => defaultPolicies(client).length),
  );
  const hasUsualPolicies = !own.policies && !['threshold', 'client', 'case'].some((name) => axes.has(name));
  return { ...own, policies: [...new Set(policies)], hasUsualPolicies, axes: [...axes.values()] };
}

/** Where nothing chose the policies, a config brings those of its own client. */
export function withOwnPolicies(experiment: Experiment, catalogs: readonly Catalog[]): Experiment {
  const setup = catalogs.find((catalog) => catalog.setup)?.setup;
  return setup && experiment.hasUsualPolicies
    ? { ...experiment, policies: defaultPolicies(clientOf(clientForSetup(setup))) }
    : experiment;
}

/** A plain `auto` stays plain, so that it can follow the threshold axis. */
function checkedPolicy(text: string, place: string): string {
  const { name, kind } = parsePolicy(text, place);
  return takesThreshold(text) ? kind : name;
}

function itemsOf(value: unknown, place: string): unknown[] {
  const items = [value].flat().flatMap((item) => (typeof item === 'string' ? expandList(item, place) : [item]));
  if (items.length === 0) throw new InputError(place, 'has no values', 'Give at least one, or leave it out.');
  checkValueCount(items.length, place);
  return items;
}

/** A setting that is itself a list makes an axis from a list of lists. */
function listsOf(value: unknown): unknown[] {
  return Array.isArray(value) && value.some((item) => typeof item === 'object') ? value : [value];
}

function axisOf(name: string, values: Axis['values']): Axis {
  const distinct = [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
  const [label] = [...tally(distinct.map((value) => value.label))].find(([, times]) => times > 1) ?? [];
  if (label !== undefined)
    throw new InputError(name, `has two different values called ${label}`, 'Give each a name or an id of its own.');
  return { name, values: distinct };
}

function settingAxis(name: string, kind: Kind<unknown>, value: unknown, place: string, read?: ReadDocument): Axis {
  const values = (kind.shape === 'list' ? listsOf(value) : itemsOf(value, place)).map((item) =>
    kind.parse(item, place, read),
  );
  return axisOf(
    name,
    values.map((parsed) => ({
      label: typeof parsed === 'number' ? parsed : formatSetting(parsed) || 'none',
      change: withWarmShare({ [name]: parsed }),
    })),
  );
}

function serversAxis(value: unknown): Axis {
  const sets = listsOf(value).map((set) => [set ?? []].flat().map(textOf));
  return axisOf(
    'servers',
    sets.map((servers) => ({ label: servers.join(' ') || 'none', change: { servers } })),
  );
}

function casesAxis(value: unknown, place: string, read?: ReadDocument): Axis {
  const cases = Object.entries(asObject(value));
  if (cases.length === 0)
    throw new InputError(place, 'names no case', 'Write each like "warm: { cache: 1h, warmPrefix: true }".');
  return axisOf(
    'case',
    cases.map(([label, settings]) => ({ label, change: parseOptions(asObject(settings), `${place}.${label}`, read) })),
  );
}

/** The axes that take more than one value. */
export function variedAxes({ axes }: Experiment): Axis[] {
  return axes.filter(({ values }) => values.length > 1);
}

/** The settings that differ between an experiment's cells. */
export function variedSettings(experiment: Experiment): string[] {
  return unique(variedAxes(experiment).flatMap(({ values }) => values.flatMap(({ change }) => Object.keys(change))));
}

export function isNumeric({ name, values }: Axis): boolean {
  return name !== 'seed' && values.every(({ label }) => typeof label === 'number');
}

/** Every catalog that an experiment names. */
export function catalogNamesOf({ axes }: Experiment): string[] {
  return [...new Set(axes.flatMap(({ values }) => values.flatMap(({ change }) => change.servers ?? [])))];
}
