import { execFile } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { build } from 'esbuild';
import o200k from 'js-tiktoken/ranks/o200k_base';

/** V8 reads JSON much sooner than the same data as code. */
const jsonAsText = {
  name: 'json-as-text',
  setup: (bundle) =>
    bundle.onLoad({ filter: /\.json$/ }, ({ path }) => ({
      contents: `export default JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(readFileSync(path, 'utf8'))))})`,
    })),
};

// Bundling takes start-up from hundreds of module reads to one. Large or native packages stay outside, and are loaded
// only by the commands that use them.
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['@modelcontextprotocol/client', 'canvas', 'cross-spawn', 'undici'],
};

// CommonJS starts sooner than Node's ES module loader does.
export const script = (name, options) =>
  build({
    ...forNode,
    outfile: `dist/${name}.cjs`,
    format: 'cjs',
    tsconfig: 'tsconfig.json',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename', PACKAGE_JSON: '"../../package.json"' },
    plugins: [jsonAsText],
    ...options,
  });

const library = build({ ...forNode, entryPoints: ['src/index.ts'], outfile: 'dist/node/index.js', format: 'esm' });

const forPage = async (entry) => {
  const { outputFiles } = await build({
    entryPoints: [entry],
    write: false,
    bundle: true,
    minify: true,
    platform: 'browser',
    target: 'es2022',
    alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' },
  });
  return outputFiles[0].text;
};

/** Packs the parts that every explorer page has. src/page/unpack.ts reads them. */
async function packPage() {
  const pack = async (content) => (await promisify(gzip)(await content, { level: 9 })).toString('base64');
  const vocabulary = (generation) => readFileSync(`src/tokens/vocabularies/claude-${generation}.json`, 'utf8');
  // As their lengths, a zero and then their bytes, the tokens pack much smaller than in base64.
  const tokens = o200k.bpe_ranks
    .trim()
    .split(' ')
    .slice(2)
    .map((token) => Buffer.from(token, 'base64'));
  const index = JSON.parse(readFileSync('catalogs/library/index.json', 'utf8')).map(
    ({ name, answersTo, keywords }) => ({ name, answersTo, keywords }),
  );
  const parts = {
    style: forPage('src/page/page.css'),
    script: pack(forPage('src/page/main.ts')),
    bundled: pack(
      library
        .then(() => import('./dist/node/index.js'))
        .then((api) => JSON.stringify({ servers: api.bundledServers(), index })),
    ),
    claude: pack(JSON.stringify({ pattern: o200k.pat_str, new: vocabulary('new'), old: vocabulary('old') })),
    o200k: pack(Buffer.concat([Buffer.from(tokens.map(({ length }) => length)), Buffer.of(0), ...tokens])),
  };
  const entries = await Promise.all(Object.entries(parts).map(async ([name, text]) => [name, await text]));
  writeFileSync('dist/page.json', JSON.stringify(Object.fromEntries(entries)));
}

/** Builds the command, runs it on some usual jobs, and keeps the code that V8 compiled. src/cli/start.ts reads that. */
async function buildCommand() {
  await script('cli', { entryPoints: ['src/cli/start.ts'], banner: { js: '#!/usr/bin/env node' } });
  await script('main', {
    entryPoints: ['src/cli/bin.ts'],
    banner: { js: '(function (require, __filename, commandLine) {' },
    footer: { js: '})' },
    define: { 'import.meta.url': '__filename', PACKAGE_JSON: '"../package.json"' },
  });
  const warmUp = `
    const filename = path.resolve('dist/main.cjs');
    const script = new vm.Script(fs.readFileSync(filename, 'utf8'), { filename });
    for (const command of ['compare', 'count', 'lint'])
      script.runInThisContext()(require, filename, [command, 'slack', 'catalogs/examples/bookshop.json']);
    process.on('exit', () => fs.writeFileSync('dist/main.cache', script.createCachedData()));`;
  await promisify(execFile)(process.execPath, ['-e', warmUp]);
}

await Promise.all([
  library,
  buildCommand(),
  script('node/sweep-worker', { entryPoints: ['src/files/sweep-worker.ts'] }),
  script('plot', { entryPoints: ['src/base/plot-node.ts'], plugins: [] }),
  script('parsers', { entryPoints: ['src/base/parsers.ts'] }),
  packPage(),
]);
chmodSync('dist/cli.cjs', 0o755);
