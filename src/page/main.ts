import { InputError } from '../base/error.js';
import { type Catalog, catalogOf } from '../catalog/catalog.js';
import { buildScenario } from '../policies/scenario.js';
import { DARK, LIGHT } from '../report/charts/svg.js';
import { comparisonCsv } from '../report/csv.js';
import { safeText } from '../report/safe-text.js';
import { describeScenario, describeServers } from '../report/text/answer.js';
import { comparisonTable, verdictText } from '../report/text/compare.js';
import { remarksOn } from '../report/text/compare-remarks.js';
import { assumptionsLine } from '../report/text/layout.js';
import { type Options, resolveSettings } from '../settings/settings.js';
import { settingsWithin } from '../settings/within.js';
import { type Comparison, compare } from '../studies/compare/compare.js';
import { serverTools } from '../vendors/toolset.js';
import { buildControls, readState, showState } from './controls.js';
import { CurveFigure } from './curves.js';
import { byId, download, make } from './dom.js';
import type { PageData } from './html.js';
import { commandOf, fromFragment, initialState, optionsOf, policiesOf, tickedSources, toFragment } from './state.js';

const WIDEST_CHART = 900;
/** Browsers limit how often a page may change its URL. */
const URL_DELAY_MILLISECONDS = 150;

const data: PageData = JSON.parse(byId('data').textContent ?? '');
const everything = catalogOf(data.sources.flatMap(({ servers }) => servers));
const figures = [new CurveFigure('turns'), new CurveFigure('toolsNeeded')];
const darkMode = matchMedia('(prefers-color-scheme: dark)');
let state = initialState(data);
let ticked: { key: string; catalog: Catalog } | undefined;
let comparison: Comparison | undefined;
let urlTimer: ReturnType<typeof setTimeout> | undefined;

/** The same servers give the same object, so that the engine keeps their sizes and search index. */
function tickedCatalog(): Catalog {
  const key = JSON.stringify(state.servers);
  if (ticked?.key !== key) {
    const used = [...tickedSources(data, state), ...data.sources.filter(({ servers }) => servers.length === 0)];
    const servers = used.flatMap((source) => source.servers).filter(({ name }) => state.servers.includes(name));
    ticked = {
      key,
      catalog: {
        servers,
        missing: used.flatMap(({ missing }) => missing),
        setup: used.find(({ setup }) => setup)?.setup,
        warnings: [],
      },
    };
  }
  return ticked.catalog;
}

/** The options, less any pins and needs that the ticked servers cannot meet. */
function optionsFor(catalog: Catalog): { options: Options; toolCount: number } {
  const chosen = optionsOf(data, state);
  const settings = settingsWithin(resolveSettings(chosen), catalog, everything);
  const toolCount = serverTools(buildScenario(catalog, settings).toolset).length;
  return {
    options: { ...chosen, alwaysLoad: settings.alwaysLoad, toolsNeeded: Math.min(chosen.toolsNeeded ?? 0, toolCount) },
    toolCount,
  };
}

function showComparison(result: Comparison): void {
  const { headings, rows } = comparisonTable(result);
  const body = rows.map(([policy = '', ...cells], index) => {
    const className = result.policies[index]?.policy === result.verdict?.best ? 'best' : '';
    return make(
      'tr',
      { className },
      make('th', { scope: 'row' }, policy),
      ...cells.map((cell) => make('td', {}, cell)),
    );
  });
  byId('table').replaceChildren(
    make('thead', {}, make('tr', {}, ...headings.map((heading) => make('th', { scope: 'col' }, heading)))),
    make('tbody', {}, ...body),
  );
  byId('scenario').textContent = safeText(`${describeServers(result)}; ${describeScenario(result)}`);
  byId('verdict').textContent = verdictText(result);
  byId('setting').textContent = result.verdict?.setting ?? '';
  byId('remarks').replaceChildren(...remarksOn(result).map((remark) => make('li', {}, safeText(remark))));
  byId('assumptions').textContent = assumptionsLine(result.assumptions);
}

function redraw(): void {
  state = readState(state);
  clearTimeout(urlTimer);
  urlTimer = setTimeout(() => history.replaceState(null, '', toFragment(state)), URL_DELAY_MILLISECONDS);
  try {
    const catalog = tickedCatalog();
    const { options, toolCount } = optionsFor(catalog);
    comparison = compare(catalog, { ...options, threshold: undefined, policies: policiesOf(state) });
    byId('results').hidden = false;
    byId('command').textContent =
      state.servers.length > 0 ? safeText(commandOf(data, state, options)) : 'Tick a server to get a command.';
    showComparison(comparison);
    const canvas = { ...(darkMode.matches ? DARK : LIGHT), width: chartWidth };
    for (const figure of figures) figure.update(catalog, options, policiesOf(state), toolCount, canvas);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    byId('results').hidden = true;
    byId('verdict').textContent = error.message;
  }
}

function measureChartWidth(): number {
  return Math.max(320, Math.min(WIDEST_CHART, byId('verdict').clientWidth));
}

function followUrl(): void {
  state = fromFragment(location.hash, initialState(data));
  showState(state);
  redraw();
}

buildControls(data, state);
let chartWidth = measureChartWidth();
byId('charts').append(...figures.map(({ element }) => element));
byId('controls').addEventListener('input', redraw);
byId('download-table').addEventListener(
  'click',
  () => comparison && download('comparison.csv', 'text/csv', comparisonCsv(comparison)),
);
darkMode.addEventListener('change', redraw);
addEventListener('hashchange', followUrl);
addEventListener('resize', () => {
  if (chartWidth === measureChartWidth()) return;
  chartWidth = measureChartWidth();
  redraw();
});
followUrl();
