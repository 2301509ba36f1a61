// Times the product against its targets, in one run. docs/performance.md has the method.
import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { greatest, range, sum } from 'd3-array';
import { bundledExperiments } from '../../src/files/package.js';
import { bundledServers } from '../../src/index.js';
import { table } from '../../src/report/text/layout.js';
import { installReferenceServers } from '../support/reference-servers.js';
import { transcript } from '../support/transcript.js';
import { DATA, readJson } from '../validate/data.js';
import { CLI, here, measure } from './measure.js';
import { timeHardest, timeRedraw } from './page.js';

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

function writeHistory() {
  mkdirSync(join(folder, 'history'));
  const requests = range(200).map((index) => ({ usage: [0, 900, 30_000 + 900 * index, 200], calls: ['Read'] }));
  for (let [index, bytes] = [0, 0]; bytes < 500e6; index++) {
    const text = transcript(`s${index}`, requests, { padding: 'word '.repeat(600), listed: ['mcp__github__get_me'] });
    writeFileSync(join(folder, `history/${index}.jsonl`), text);
    bytes += text.length;
  }
}

const COPIES = 10;
const MONTH_MILLISECONDS = 30 * 86_400_000;

/** Ten copies of the public sessions, each with ids of its own and a month earlier, as the history of a project in a home of its own. */
function writeRealHistory() {
  const [source, project] = [join(folder, 'source'), join(folder, 'project')];
  const target = join(project, '.claude/projects', project.replace(/[^a-z0-9]/gi, '-'));
  mkdirSync(source);
  execFileSync('tar', ['-xzf', `${DATA}/history.tar.gz`, '-C', source]);
  for (const name of readdirSync(source, { recursive: true }).filter((path) => path.endsWith('.jsonl'))) {
    const text = readFileSync(join(source, name), 'utf8');
    for (const copy of range(COPIES)) {
      const earlier = (time) => new Date(Date.parse(time) - copy * MONTH_MILLISECONDS);
      const own = text
        .replace(/("(?:id|sessionId|requestId|uuid|parentUuid|tool_use_id|agentId)": ?"[^"]*)"/g, `$1-${copy}"`)
        .replace(/(?<="timestamp": ?")[^"]+/g, (time) => earlier(time).toISOString());
      const path = join(
        target,
        name
          .split('/')
          .slice(2)
          .join('/')
          .replace(/^[^/.]+/, `$&-${copy}`),
      );
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, own);
      const saved = new Date(own.match(/(?<="timestamp": ?")[^"]+/g).at(-1));
      utimesSync(path, saved, saved);
    }
  }
  copyFileSync(join(folder, '.mcp.json'), join(project, '.mcp.json'));
  return { project, target };
}

async function targets() {
  const SWEEP = `sweep ${FOUR} --policies eager,auto:10,lazy --turns 4..13 --tools-needed 0..9 --trials 690 --out sweep`;
  const packages = ['@playwright/mcp', '@notionhq/notion-mcp-server', '@upstash/context7-mcp', '@sentry/mcp-server'];
  write('.mcp.json', {
    mcpServers: Object.fromEntries(packages.map((name, n) => [`s${n}`, { command: 'npx', args: [name] }])),
  });
  writeFileSync(join(folder, 'CLAUDE.md'), readFileSync(here('../../README.md')));
  writeHistory();
  const { project, target } = writeRealHistory();
  const jobs = {
    S: [script('yardstick.js', GITHUB)],
    L: [script('yardstick.js', LARGE)],
    'compare, four servers': [cli(`compare ${FOUR}`), 'S', 0.3, 0.15],
    'plain toolsim, on a setup': [{ args: [CLI], folder }, 'S', 0.3, 0.15],
    'plain toolsim, 3,300 sessions': [{ args: [CLI], folder: project }, 'S', 0.7, 0.4],
    'count, one dump': [cli('count', GITHUB), 'S', 0.2, 0.12],
    'lint, one dump': [cli('lint', GITHUB), 'S', 0.22, 0.12],
    'count, large': [cli('count', LARGE), 'L', 0.3, 0.15],
    'compare with bm25, large': [cli('compare --client api --search bm25', LARGE), 'L', 0.6, 0.35],
    'compare with regex, large': [cli('compare --client api --search regex', LARGE), 'L', 0.75, 0.35],
    'whatif, large': [cli('whatif --add postgres', LARGE), 'L', 0.6, 0.35],
    'advise, large': [cli('advise', LARGE), 'L', 0.6, 0.35],
    'lint, large': [cli('lint', LARGE), 'L', 0.6, 0.35],
    'sweep, per 20M requests': [cli(SWEEP), 'L', 0.7, 0.3],
    'replay, 500 MB': [cli('replay history'), 'L', 1.3, 0.7],
    'replay, 3,300 sessions': [cli('replay', target), 'L', 2, 1],
    'explore, large': [cli('explore --out large.html', LARGE), 'L', 1.2, 0.5],
    'compare --sensitivity': [cli(`compare ${FOUR} --sensitivity`), 'compare, four servers', 6, 3],
  };
  const experiments = bundledExperiments().map((name) => ({ name, job: cli(`sweep ${name} --out out-${name}`) }));
  const slowest = greatest(experiments, ({ job }) => measure([job], 1)[0].milliseconds);
  jobs[`slowest experiment: ${slowest.name}`] = [slowest.job, 'L', 1.5, 0.7];
  const timed = measure(
    Object.values(jobs).map(([job]) => job),
    Number(process.env.ROUNDS ?? 5),
  );
  const times = Object.fromEntries(Object.keys(jobs).map((name, index) => [name, timed[index]]));

  // The three policies all differ, so every one of these requests was simulated.
  const cells = parse(readFileSync(join(folder, 'sweep/results.csv')), { columns: true });
  times['sweep, per 20M requests'].milliseconds *= 20e6 / sum(cells, (row) => row.trials * row.requests_mean);
  for (const [name, servers, must, aim] of [
    ['redraw, five servers', [...FOUR.split(' '), 'notion'], 0.1, 0.03],
    ['redraw, all servers', ALL, 0.3, 0.1],
  ]) {
    execFileSync(process.execPath, cli('explore --out page.html', ...servers).args, { cwd: folder });
    const { table: answer, charts } = await timeRedraw(join(folder, 'page.html'));
    Object.assign(jobs, { [name]: [null, 'S', must, aim], [`${name}: charts too`]: [null, 'S'] });
    Object.assign(times, { [name]: { milliseconds: answer }, [`${name}: charts too`]: { milliseconds: charts } });
  }

  const hardest = await timeHardest(join(folder, 'page.html'));
  Object.assign(jobs, { 'hardest table': [null, 'S', 1, 0.3], 'hardest charts': [null, 'S', 3, 1] });
  Object.assign(times, {
    'hardest table': { milliseconds: hardest.table },
    'hardest charts': { milliseconds: hardest.charts },
  });

  const rows = Object.entries(jobs).map(([name, [, unit, must, aim]]) => {
    const { milliseconds, megabytes } = times[name];
    const ratio = milliseconds / times[unit]?.milliseconds;
    const shown = unit ? `${ratio.toFixed(2)} ${unit.length === 1 ? unit : '×'}` : '';
    const limits = must ? [`${must}`, `${aim}`, verdict(ratio, must)] : ['', '', ''];
    return [name, milliseconds.toFixed(0), megabytes?.toFixed(0) ?? '', shown, ...limits];
  });
  print(['Job', 'ms', 'MB', 'Ratio', 'Must', 'Aim', ''], rows);
  console.log(`replay of 500 MB in under 200 MB: ${verdict(times['replay, 500 MB'].megabytes, 200)}`);
  console.log(`replay of 3,300 sessions in under 250 MB: ${verdict(times['replay, 3,300 sessions'].megabytes, 250)}\n`);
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
  const [bare, capture, compare, advise] = measure(
    [
      { ...script('bare-capture.js', 'config.json'), isIsolated: true },
      { ...cli('capture config.json --out captured.json --yes'), isIsolated: true },
      cli('compare', ...ALL),
      cli('advise', ...ALL),
    ],
    7,
  );
  const [largest] = measure([cli('compare --client api --search bm25,regex', writeCatalog(10_000))], 1);
  const rows = [
    ['capture ÷ a bare SDK script', capture, capture.milliseconds / bare.milliseconds, 1.3],
    ['advise ÷ compare, all servers', advise, advise.milliseconds / compare.milliseconds, 10],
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
    const [small, large] = measure([jobAt(1), jobAt(10)], 3);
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
