import { sort, sum } from 'd3-array';
import { remembered, unique } from '../base/collections.js';
import { formatShort } from '../base/format.js';
import { catalogOf, namesIn } from '../catalog/catalog.js';
import { entriesAbout } from '../catalog/library.js';
import { CLIENT_IDS, canRun, clientOf, findClient } from '../clients/clients.js';
import type { Client } from '../clients/records.js';
import { serverTools } from '../clients/toolset.js';
import { AUTO } from '../policies/auto.js';
import { buildScenario } from '../policies/scenario.js';
import type { Model } from '../providers/model-record.js';
import { lifetimeNames, MODEL_IDS, modelOf } from '../providers/providers.js';
import { safeText } from '../report/safe-text.js';
import { formatFlip } from '../report/text/figures.js';
import { PRESET_NAMES } from '../settings/presets.js';
import { formatSetting, withDefaults } from '../settings/settings.js';
import type { Comparison } from '../studies/compare/compare.js';
import { DEFAULT_TOOLS_NEEDED } from '../workload/needs.js';
import { byId, make } from './dom.js';
import type { PageData, PageSource } from './html.js';
import { type Control, MENUS, SLIDERS, type State } from './state.js';
import type { Study } from './study.js';
import { everythingIn } from './study.js';

const LABELS: Readonly<Record<Control, string>> = {
  turns: 'Turns per session',
  toolsNeeded: 'Server tools used per session',
  threshold: 'The N of auto:N',
  sessionsPerMonth: 'Sessions a month',
  current: 'You use now',
  client: 'Client',
  model: 'Model',
  preset: 'Workload',
  search: 'Search',
  cache: 'Cache',
};
const NO_SERVERS = catalogOf([]);

export function buildControls(): void {
  const labelled = (id: Control, ...controls: Node[]): HTMLElement =>
    make('label', { htmlFor: id }, make('span', {}, LABELS[id]), ...controls);
  byId('settings').append(
    ...SLIDERS.map((id) => labelled(id, make('output', { id: `${id}-value` }), make('input', { id, type: 'range' }))),
    labelled('sessionsPerMonth', make('input', { id: 'sessionsPerMonth', type: 'number', min: '1' })),
    ...MENUS.map((id) => labelled(id, make('select', { id }))),
  );
  byId('threshold').after(make('small', { id: 'flip' }));
}

/** The reader's files, each with a button that removes it. */
export function listFiles({ files }: State, remove: (file: PageSource) => void): void {
  byId('files').replaceChildren(
    ...files.map((file) =>
      make(
        'li',
        {},
        `${safeText(file.name)} `,
        make(
          'button',
          { type: 'button', ariaLabel: `Remove ${safeText(file.name)}`, onclick: () => remove(file) },
          'Remove',
        ),
      ),
    ),
    ...(files.length > 0 ? [make('li', {}, make('small', {}, 'A link to this page leaves these files out.'))] : []),
  );
}

/** The ticked servers come first. One of unknown size has a button that asks for its dump. */
export function listServers(data: PageData, { servers: ticked }: State, size: (server: string) => void): void {
  const own = new Set(data.sources.flatMap((source) => (source.origin === 'bundled' ? [] : namesIn(source))));
  const { servers, missing } = everythingIn(data);
  const rows = [...missing, ...servers].map((server) => {
    const { name } = server;
    const row = make(
      'label',
      {},
      make('input', { type: 'checkbox', value: name, checked: ticked.includes(name) }),
      make('span', {}, safeText(name) + (own.has(name) ? ' (yours)' : '')),
      make('small'),
      ...('tools' in server ? [] : [make('button', { type: 'button', onclick: () => size(name) }, 'Add its dump')]),
    );
    return { row, isTicked: ticked.includes(name) };
  });
  byId('servers').replaceChildren(...sort(rows, ({ isTicked }) => Number(!isTicked)).map(({ row }) => row));
  filterServers(data);
}

const serverBoxes = (): HTMLInputElement[] => [...byId('servers').querySelectorAll('input')];

export function filterServers({ index = [] }: PageData): void {
  const wanted = byId<HTMLInputElement>('filter').value.trim().toLowerCase();
  const related = entriesAbout(wanted, index).map(({ name }) => name);
  for (const { value, parentElement } of serverBoxes())
    (parentElement as HTMLElement).hidden = !value.toLowerCase().includes(wanted) && !related.includes(value);
}

const tokensByServer = remembered((data: PageData, client: string | Client, model: string | Model) => {
  const catalog = everythingIn(data);
  const { toolset } = buildScenario(catalog, withDefaults({ client, model }));
  return new Map(catalog.servers.map(({ name }) => [name, sum(serverTools(toolset, name), ({ tokens }) => tokens)]));
});

function describeModel(name: string, client: string | Client): string {
  const { windowTokens } = buildScenario(
    NO_SERVERS,
    withDefaults({ model: name, ...(runs(client, name) && { client }) }),
  );
  return `${name.replace('claude-', '')} (${formatShort(windowTokens)} window)`;
}

export function runs(client: string | Client, model: string | Model): boolean {
  return canRun(clientOf(client), modelOf(model));
}

const modelLabels = remembered((client: Client) => new Map(MODEL_IDS.map((id) => [id, describeModel(id, client)])));

/** Shows the values that the figures are for, which can differ from what was asked. */
export function showControls(data: PageData, { settings, toolCount, policies }: Study, result: Comparison): void {
  const client = clientOf(settings.client);
  const values: Record<Control, string | number> = {
    turns: settings.turns,
    toolsNeeded: Math.min(settings.toolsNeeded ?? DEFAULT_TOOLS_NEEDED, toolCount),
    threshold: settings.threshold,
    sessionsPerMonth: settings.sessionsPerMonth,
    current: result.current.policy,
    client: formatSetting(settings.client),
    model: formatSetting(settings.model),
    preset: settings.preset,
    search: formatSetting(settings.search ?? ''),
    cache: settings.cache,
  };
  const ranges = {
    turns: { min: 1, max: 40, step: 1 },
    toolsNeeded: { min: 0, max: Math.min(30, toolCount), step: 1 },
    threshold: { min: 0, max: Math.min(100, Math.max(20, Math.ceil(result.auto.flipPercent) + 2)), step: 0.1 },
  };
  for (const id of SLIDERS) {
    const [{ min, max, step }, value] = [ranges[id], Number(values[id])];
    // A slider would round or clamp a value from a flag or the URL, so it is made to fit.
    const isOnStep = Math.abs(value / step - Math.round(value / step)) < 1e-9;
    Object.assign(byId(id), { min, max: Math.max(max, value), step: isOnStep ? step : 'any', value });
    byId(`${id}-value`).textContent = String(value);
  }
  (byId('threshold').parentElement as HTMLElement).hidden = !(AUTO in client.policySettings);
  const { flipPercent } = result.auto;
  const place = flipPercent / Number(byId<HTMLInputElement>('threshold').max);
  const [words, isLate] = [`flips at ${formatFlip(flipPercent)}`, place > 0.5];
  byId('flip').textContent = flipPercent >= 100 ? 'It defers at every N.' : isLate ? `${words} ▲` : `▲ ${words}`;
  Object.assign(byId('flip').style, {
    textAlign: isLate ? 'right' : 'left',
    padding: isLate ? `0 ${96 * Math.max(0, 1 - place)}% 0 0` : `0 0 0 ${1 + 96 * place}%`,
  });
  const count = byId<HTMLInputElement>('sessionsPerMonth');
  if (document.activeElement !== count) count.value = String(values.sessionsPerMonth);
  const choices = {
    current: policies,
    client: unique(CLIENT_IDS.map((id) => findClient(id).product)),
    model: MODEL_IDS,
    preset: PRESET_NAMES,
    search: ['', 'select', 'keyword', 'bm25', 'regex'],
    cache: lifetimeNames(modelOf(settings.model)),
  };
  for (const id of MENUS) {
    const labelOf = (value: string): string =>
      id === 'model' ? (modelLabels(client).get(value) ?? value) : value || "the client's own";
    const options = unique([...choices[id], String(values[id])]).map((value) =>
      make('option', { value }, labelOf(value)),
    );
    byId(id).replaceChildren(...options);
    byId<HTMLSelectElement>(id).value = String(values[id]);
  }
  const tokens = tokensByServer(data, settings.client, settings.model);
  for (const { value, parentElement } of serverBoxes())
    (parentElement?.querySelector('small') as HTMLElement).textContent = tokens.has(value)
      ? `${formatShort(tokens.get(value) as number)} tokens`
      : 'size unknown';
}
