import { at, remembered, unique } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { namesIn, renameServer, type Server } from '../catalog/catalog.js';
import { lifetimeNames, modelOf } from '../providers/providers.js';
import { DARK, LIGHT } from '../report/charts/canvas.js';
import { comparisonCsv } from '../report/csv.js';
import { type Comparison, compare } from '../studies/compare/compare.js';
import { buildControls, filterServers, listFiles, listServers, runs, showControls } from './controls.js';
import { CurveFigure } from './curves.js';
import { byId, download } from './dom.js';
import { readDropped, textOfFile } from './dropped.js';
import { type PageData, type PageSource, withBundled } from './html.js';
import { describeAdded, notify, show, showComparison } from './results.js';
import { accepted, CONTROLS, type Control, fromFragment, type State, toFragment } from './state.js';
import { type Study, studyOf } from './study.js';
import { unpack } from './unpack.js';

const WIDEST_CHART = 900;
/** Browsers limit how often a page may change its URL. */
const URL_DELAY_MILLISECONDS = 150;
const NO_FILES: State['files'] = [];

const figures = [new CurveFigure('turns'), new CurveFigure('toolsNeeded')];
const darkMode = matchMedia('(prefers-color-scheme: dark)');
let embedded: PageData & { readonly bundled: readonly Server[] };
let data: PageData;
let state: State;
let shown: { study: Study; comparison: Comparison } | undefined;
let urlTimer: ReturnType<typeof setTimeout> | undefined;
/** The server of unknown size whose dump the reader is picking. */
let beingSized: string | undefined;

const dataWith = remembered(
  (files: State['files']): PageData => ({
    ...embedded,
    sources: withBundled([...files, ...embedded.sources], embedded.bundled),
  }),
);

function problemIn(error: unknown): string {
  if (!(error instanceof InputError)) throw error;
  return error.message;
}

/** Runs an action, and shows the notices, or else what was wrong with its input. */
function noticing(action: () => void, notices: readonly string[] = []): void {
  try {
    action();
    notify(...notices);
  } catch (error) {
    notify(problemIn(error), 'The figures are still those from before.');
  }
}

function drawCharts(): void {
  const width = Math.max(320, Math.min(WIDEST_CHART, byId('charts').clientWidth));
  if (shown && !byId('results').hidden)
    for (const figure of figures) figure.update(shown.study, { ...(darkMode.matches ? DARK : LIGHT), width });
}

/** Nothing changes unless the new state can be run. */
function moveTo(next: State, isRelisted = false): Study {
  const nextData = dataWith(next.files.length > 0 ? next.files : NO_FILES);

  const study = studyOf(nextData, next);
  const { catalog, options, policies, current } = study;
  shown = { study, comparison: compare(catalog, { ...options, policies, current }) };
  if (isRelisted || nextData !== data) {
    listFiles(next, (file) => noticing(() => remove(file)));
    listServers(nextData, next, pickFiles);
  }
  [state, data] = [next, nextData];
  showControls(data, study, shown.comparison);
  showComparison(shown.comparison, study);
  show('change');
  drawCharts();
  return study;
}

/** The reader's files are kept in this tab's history, as figures and definitions: a config's own text never is. */
function choose(next: State): Study {
  clearTimeout(urlTimer);
  const remember = (): void => history.replaceState(state.files.length > 0 ? state : null, '', toFragment(state));
  const hasNewFiles = next.files !== state.files;
  const study = moveTo(next);
  if (hasNewFiles) remember();
  else urlTimer = setTimeout(remember, URL_DELAY_MILLISECONDS);
  return study;
}

/** A client and a model of different providers cannot both hold, so the earlier choice gives way. */
function withValue(name: Control, value: string): State['values'] {
  const { [name]: _, ...others } = state.values;
  const values: State['values'] = { ...others, ...(value !== '' && { [name]: accepted(name, value) }) };
  if (name !== 'client' && name !== 'model') return values;
  const { client = '', model = '' } = {
    ...shown?.study.settings,
    ...(name === 'client' ? { client: value } : { model: value }),
  };
  const fits = runs(client, model);
  const keepsCache = (fits || name === 'model') && lifetimeNames(modelOf(model)).includes(values.cache ?? '');
  return {
    ...values,
    ...((name === 'client' || !fits) && { current: undefined }),
    ...(!fits && { [name === 'client' ? 'model' : 'client']: undefined }),
    ...(!keepsCache && { cache: undefined }),
  };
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
  clearTimeout(urlTimer);
  const { state: linked, notices } = history.state
    ? { state: history.state as State, notices: [] }
    : fromFragment(location.hash, dataWith(NO_FILES));
  try {
    moveTo(linked, true);
    notify(...notices);
  } catch (error) {
    moveTo({ servers: embedded.ticked, values: {}, files: NO_FILES }, true);
    notify(problemIn(error), 'The page shows its own example instead.');
  }
}

/**
 * Adds a file's servers to those that are ticked, and gives its warnings. The first file takes the place of the
 * page's example, and a file takes the place of an earlier one of its name.
 * @param sized The server of unknown size that the file is a dump of.
 */
function take(name: string | undefined, text: string, sized?: string): readonly string[] {
  const { source, warnings } = readDropped(name, text, embedded.bundled);
  if (sized !== undefined && source.servers.length !== 1)
    throw new InputError(source.name, 'is not the dump of one server', `Choose the list of the tools of ${sized}.`);
  const file = sized === undefined ? source : { ...source, servers: [renameServer(at(source.servers, 0), sized)] };
  const isReplaced = (other: PageSource): boolean =>
    other.name === file.name && (name !== undefined || namesIn(other).join() === namesIn(file).join());
  const isExample =
    state.files.length === 0 && embedded.sources.length === 0 && state.servers.join() === embedded.ticked.join();
  const gone = state.files.filter(isReplaced).flatMap(namesIn);
  const servers = unique([
    ...(isExample ? [] : state.servers.filter((server) => !gone.includes(server))),
    ...namesIn(file),
  ]);
  choose({ ...state, servers, files: [...state.files.filter((other) => !isReplaced(other)), file] });
  return warnings;
}

function remove(file: PageSource): void {
  const files = state.files.filter((other) => other !== file);
  const gone = namesIn(file).filter((name) => ![...files, ...embedded.sources].flatMap(namesIn).includes(name));
  choose({ ...state, files, servers: state.servers.filter((name) => !gone.includes(name)) });
}

async function takeFiles(files: readonly File[], sized?: string): Promise<void> {
  const messages: string[] = [];
  for (const file of files)
    messages.push(
      ...(await textOfFile(file)
        .then((text) => take(file.name, text, sized))
        .catch((error) => [problemIn(error)])),
    );
  notify(...messages);
}

function pickFiles(sized?: string): void {
  beingSized = sized;
  byId('file').click();
}

function paste(event: ClipboardEvent): void {
  const { clipboardData, target } = event;
  const text = clipboardData?.getData('text') ?? '';
  // A word belongs in the field that it is pasted into. A config never does, since it may hold secrets.
  if (target instanceof HTMLInputElement && text !== '' && !/[{[]/.test(text)) return;
  event.preventDefault();
  try {
    if (text === '') void takeFiles([...(clipboardData?.files ?? [])]);
    else notify(...take(undefined, text));
  } catch (error) {
    notify(problemIn(error));
  }
}

function start(unpacked: typeof embedded): void {
  embedded = unpacked;
  buildControls();
  byId('charts').append(...figures.map(({ element }) => element));
  byId('controls').addEventListener('submit', (event) => event.preventDefault());
  byId('controls').addEventListener('input', ({ target }) => {
    const input = target as HTMLInputElement;
    if (input.id === 'filter') filterServers(data);
    else noticing(() => follow(input));
  });
  const picker = byId<HTMLInputElement>('file');
  picker.addEventListener('change', () => {
    void takeFiles([...(picker.files ?? [])], beingSized);
    // Without this, choosing the same file again would not count as a change.
    picker.value = '';
  });
  byId('open').addEventListener('click', () => pickFiles());
  byId('dismiss').addEventListener('click', () => notify());
  byId('download-table').addEventListener(
    'click',
    () => shown && download('comparison.csv', 'text/csv', comparisonCsv(shown.comparison)),
  );
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    void takeFiles([...(event.dataTransfer?.files ?? [])]);
  });
  addEventListener('paste', paste);
  darkMode.addEventListener('change', drawCharts);
  addEventListener('resize', drawCharts);
  addEventListener('hashchange', followUrl);
  followUrl();
}

void unpack().then(start);
