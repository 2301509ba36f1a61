// Times the product against its targets, in one run. docs/performance.md has the method.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { range, sum } from 'd3-array';
import { bundledServers } from '../../src/index.js';
import { table } from '../../src/report/text/layout.js';
import { installReferenceServers } from '../support/reference-servers.js';
import { transcript } from '../support/transcript.js';
import { DATA, readJson } from '../validate/data.js';
import { CLI, here, measure } from './measure.js';
import { timeRedraw } from './page.js';

if (!existsSync(DATA)) {
  console.error(`There is no data at ${DATA}. Set TOOLSIM_DATA to its folder; docs/validation.md lists what it holds.`);
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'toolsim-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

const [GITHUB, LARGE] = [`${DATA}/catalogs/github.json`, `${DATA}/large-catalog.json`];
const FOUR = 'github slack sentry grafana';
const ALL = bundledServers().map(({ name }) => name);
const script = (name, ...args) => ({ args: [here(name), ...args], folder });
const cli = (line, ...paths) => ({ args: [CLI, ...line.split(' '), ...paths], folder });
const write = (name, value) => writeFileSync(join(folder, name), JSON.stringify(value));
const print = (headings, rows) => console.log(`${table({ headings, rows })}\n`);

const SECTIONS = { targets, limits, growth, commands };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);

function verdict(value, must) {
  if (value <= must) return 'ok';
  process.exitCode = 1;
  return 'MISS';
}

async function targets() {
  const SWEEP = `sweep ${FOUR} --policies eager,auto:10,lazy --turns 4..13 --tools-needed 0..9 --trials 585 --out sweep`;
  const [S, L, ...own] = measure(
    [
      script('yardstick.js', GITHUB),
      script('yardstick.js', LARGE),
      cli(`compare ${FOUR}`),
      cli('count', GITHUB),
      cli('count', LARGE),
      cli('compare --client api --search bm25', LARGE),
      cli('compare --client api --search regex', LARGE),
      cli(SWEEP),
    ],
    7,
  );
  // The three policies all differ, so every one of these requests was simulated.
  const cells = parse(readFileSync(join(folder, 'sweep/results.csv')), { columns: true });
  own[5].milliseconds *= 20e6 / sum(cells, (row) => row.trials * row.requests_mean);
  execFileSync(process.execPath, cli(`explore ${FOUR} notion --out page.html`).args, { cwd: folder });
  own.push({ milliseconds: await timeRedraw(join(folder, 'page.html')) });

  const figures = ({ milliseconds, megabytes }) => [milliseconds.toFixed(0), megabytes?.toFixed(0) ?? ''];
  const rows = [
    ['compare, four bundled servers', 'S', 0.25, 0.15],
    ['count, github.json', 'S', 0.25, 0.15],
    ['count, large catalog', 'L', 0.35, 0.2],
    ['compare with bm25, large catalog', 'L', 1, 0.5],
    ['compare with regex, large catalog', 'L', 1, 0.5],
    ['sweep, per 20 million requests', 'L', 1, 0.4],
    ["the explorer's redraw", 'S', 0.1, 0.03],
  ].map(([name, unit, must, aim], index) => {
    const ratio = own[index].milliseconds / { S, L }[unit].milliseconds;
    return [name, ...figures(own[index]), `${ratio.toFixed(2)} ${unit}`, `${must}`, `${aim}`, verdict(ratio, must)];
  });
  print(['Job', 'ms', 'MB', 'Ratio', 'Must', 'Aim', ''], [['S', ...figures(S)], ['L', ...figures(L)], ...rows]);
}

/** So many tools of the large catalog. Past its end, its servers come again under other names. */
function writeCatalog(size) {
  const tools = readJson(LARGE).servers.flatMap(({ tools }) => tools);
  const sample = range(size).map((index) => ({ ...tools[index % tools.length], name: `tool_${index}` }));
  const servers = range(size / 20).map((n) => ({ server: `s${n}`, tools: sample.slice(20 * n, 20 * n + 20) }));
  write(`${size}.json`, { servers });
  return `${size}.json`;
}

function limits() {
  write('config.json', { mcpServers: installReferenceServers(join(folder, 'servers')) });
  mkdirSync(join(folder, 'history'));
  const requests = range(200).map((index) => ({ usage: [0, 900, 30_000 + 900 * index, 200], calls: ['Read'] }));
  for (let [index, bytes] = [0, 0]; bytes < 500e6; index++) {
    const text = transcript(`s${index}`, requests, { padding: 'word '.repeat(600), listed: ['mcp__github__get_me'] });
    writeFileSync(join(folder, `history/${index}.jsonl`), text);
    bytes += text.length;
  }

  const [bare, capture, compare, advise] = measure(
    [
      { ...script('bare-capture.js', 'config.json'), isIsolated: true },
      { ...cli('capture config.json --out captured.json --yes'), isIsolated: true },
      cli('compare', ...ALL),
      cli('advise', ...ALL),
    ],
    7,
  );
  const [replay, largest] = measure(
    [cli('replay history'), cli('compare --client api --search bm25,regex', writeCatalog(10_000))],
    1,
  );
  const rows = [
    ['capture ÷ a bare SDK script', capture, capture.milliseconds / bare.milliseconds, 1.3],
    ['advise ÷ compare, 23 servers', advise, advise.milliseconds / compare.milliseconds, 10],
    ['MB to replay 500 MB', replay, replay.megabytes, 300],
    ['MB to compare 10,000 tools', largest, largest.megabytes, 500],
  ].map(([name, job, value, must]) => [
    name,
    job.milliseconds.toFixed(0),
    value.toPrecision(3),
    `${must}`,
    verdict(value, must),
  ]);
  print(['Limit', 'ms', 'Measured', 'Must', ''], rows);
}

function growth() {
  const pairs = {
    'tools, from 1,000': (times) => cli('compare --client api', writeCatalog(1000 * times)),
    'turns, from 100': (times) => cli(`compare ${FOUR} --turns ${100 * times}`),
    'trials, from 10,000': (times) => cli(`compare ${FOUR} --trials ${10_000 * times}`),
    'cells, from 100': (times) => cli(`sweep ${FOUR} --out out --overhead 1..${100 * times}`),
    "a sweep's trials, from 500": (times) => cli(`sweep ${FOUR} --out out --turns 1..20 --trials ${500 * times}`),
  };
  const rows = Object.entries(pairs).map(([name, jobAt]) => {
    const [small, large] = measure([jobAt(1), jobAt(10)], 1);
    const ratio = large.milliseconds / small.milliseconds;
    return [
      name,
      ratio.toFixed(1),
      `${small.megabytes.toFixed(0)} to ${large.megabytes.toFixed(0)}`,
      verdict(ratio, 11),
    ];
  });
  print(['Ten times the', 'Time ×', 'MB', ''], rows);
}

function commands() {
  const FLAGS = {
    search: ['--search=bm25', '--query=list open issues'],
    whatif: ['--add=postgres'],
    explore: ['--out=p.html'],
  };
  const rows = ['compare', 'count', 'search', 'simulate', 'whatif', 'advise', 'lint', 'explore'].map((name) => [
    name,
    ...[FOUR.split(' '), [LARGE]].flatMap((sources) => {
      const [{ milliseconds }] = measure([cli(name, ...sources, ...(FLAGS[name] ?? []))], 3);
      const inLibrary = Number(execFileSync(process.execPath, script('library.js', name, ...sources).args));
      return [milliseconds.toFixed(0), inLibrary.toFixed(0)];
    }),
  ]);
  print(['Milliseconds', 'Four servers\ncommand', 'library', 'Large catalog\ncommand', 'library'], rows);
}

for (const name of chosen) await SECTIONS[name]();
