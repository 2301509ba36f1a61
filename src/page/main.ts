import { InputError } from '../base/error.js';
import { decodeText } from '../catalog/syntax.js';
import { DARK, LIGHT } from '../report/charts/canvas.js';
import { comparisonCsv } from '../report/csv.js';
import { type Comparison, compare } from '../studies/compare/compare.js';
import { buildControls, filterServers, listServers, runs, showControls } from './controls.js';
import { CurveFigure } from './curves.js';
import { byId, download } from './dom.js';
import { checkDroppedSize, readDropped } from './dropped.js';
import type { PageData } from './html.js';
import { describeAdded, show, showComparison } from './results.js';
import { accepted, CONTROLS, type Control, fromFragment, type State, toFragment } from './state.js';
import { forgetCatalogs, type Study, studyOf } from './study.js';
import { unpack } from './unpack.js';

const WIDEST_CHART = 900;
/** Browsers limit how often a page may change its URL. */
const URL_DELAY_MILLISECONDS = 150;

const figures = [new CurveFigure('turns'), new CurveFigure('toolsNeeded')];
const darkMode = matchMedia('(prefers-color-scheme: dark)');
let embedded: PageData;
let data: PageData;
let state: State;
let shown: { study: Study; comparison: Comparison } | undefined;
let urlTimer: ReturnType<typeof setTimeout> | undefined;

/** Runs an action, and shows the notices, or else what was wrong with its input. */
function noticing(action: () => void, notices: readonly string[] = []): void {
  try {
    action();
    show('notice', ...notices);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    show('notice', error.message, shown ? 'The figures are still those from before.' : '');
  }
}

function drawCharts(): void {
  const width = Math.max(320, Math.min(WIDEST_CHART, byId('charts').clientWidth));
  if (shown) for (const figure of figures) figure.update(shown.study, { ...(darkMode.matches ? DARK : LIGHT), width });
}

/** Nothing changes unless the new state can be run. */
function moveTo(next: State, nextData = data): Study {
  const study = studyOf(nextData, next);
  const { catalog, options, policies, current } = study;
  shown = { study, comparison: compare(catalog, { ...options, policies, current }) };
  const isRelisted = nextData !== data;
  [state, data] = [next, nextData];
  if (isRelisted) listServers(data, state);
  showControls(data, study, shown.comparison);
  showComparison(shown.comparison, study);
  show('change');
  drawCharts();
  return study;
}

function choose(next: State, nextData = data): Study {
  clearTimeout(urlTimer);
  urlTimer = setTimeout(() => history.replaceState(null, '', toFragment(state, data)), URL_DELAY_MILLISECONDS);
  return moveTo(next, nextData);
}

/** A client and a model of different providers cannot both hold, so the earlier choice gives way, with its cache. */
function withValue(name: Control, value: string): State['values'] {
  const { [name]: _, ...others } = state.values;
  const chosen = value === '' ? {} : { [name]: accepted(name, value) };
  const { client = '', model = '' } = { ...shown?.study.settings, ...chosen };
  if (name === 'preset') return { ...others, ...chosen, turns: undefined, sessionsPerMonth: undefined };
  if (name === 'client')
    return {
      ...others,
      ...chosen,
      current: undefined,
      ...(!runs(client, model) && { model: undefined, cache: undefined }),
    };
  return name === 'model'
    ? { ...others, ...chosen, cache: undefined, ...(!runs(client, model) && { client: undefined, current: undefined }) }
    : { ...others, ...chosen };
}

function follow({ id, type, value, checked }: HTMLInputElement): void {
  const name = CONTROLS.find((control) => control === id);
  if (name) {
    const values = Object.entries(withValue(name, value)).filter(([, own]) => own !== undefined);
    choose({ ...state, values: Object.fromEntries(values) });
  } else if (type === 'checkbox') {
    const without = { ...state, servers: state.servers.filter((server) => server !== value) };
    const study = choose(checked ? { ...state, servers: [...without.servers, value] } : without);
    if (checked) show('change', describeAdded(value, studyOf(data, without), study));
  }
}

function followUrl(): void {
  const { state: linked, notices } = fromFragment(location.hash, embedded);
  if (!shown) moveTo({ servers: embedded.ticked, values: {} }, { ...embedded });
  if (location.hash) noticing(() => moveTo(linked, { ...embedded }), notices);
}

/** The file's servers take the place of the ticked ones, and of any others of the same name. */
function take(name: string, text: string): void {
  const bundled = embedded.sources.flatMap(({ origin, servers }) => (origin === 'bundled' ? servers : []));
  const source = readDropped(name, text, bundled);
  const names = source.servers.map((server) => server.name);
  const others = embedded.sources.filter(
    ({ servers }) => servers.length > 0 && !servers.some((server) => names.includes(server.name)),
  );
  const { client: _, model: __, cache: ___, current: ____, ...values } = state.values;
  forgetCatalogs();
  choose(
    { servers: names, values: source.setup ? values : state.values },
    { ...embedded, sources: [source, ...others] },
  );
}

function takeFile(file: File | undefined): void {
  if (!file) return;
  noticing(() => {
    checkDroppedSize(file.name, file.size);
    void file.arrayBuffer().then((bytes) => noticing(() => take(file.name, decodeText(new Uint8Array(bytes)))));
  });
}

function start(unpacked: PageData): void {
  embedded = unpacked;
  buildControls();
  byId('charts').append(...figures.map(({ element }) => element));
  byId('controls').addEventListener('submit', (event) => event.preventDefault());
  byId('controls').addEventListener('input', ({ target }) => {
    const input = target as HTMLInputElement;
    if (input.id === 'filter') filterServers();
    else if (input.id === 'file') takeFile(input.files?.[0]);
    else noticing(() => follow(input));
  });
  byId('download-table').addEventListener(
    'click',
    () => shown && download('comparison.csv', 'text/csv', comparisonCsv(shown.comparison)),
  );
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    takeFile(event.dataTransfer?.files[0]);
  });
  addEventListener('paste', ({ clipboardData, target }) => {
    const text = clipboardData?.getData('text') ?? '';
    if (target instanceof HTMLInputElement && ['search', 'number'].includes(target.type)) return;
    if (text === '') takeFile(clipboardData?.files[0]);
    else noticing(() => take(/^\s*\[mcp_servers/m.test(text) ? 'pasted.toml' : 'pasted.json', text));
  });
  darkMode.addEventListener('change', drawCharts);
  addEventListener('resize', drawCharts);
  addEventListener('hashchange', followUrl);
  followUrl();
}

void unpack().then(start);
