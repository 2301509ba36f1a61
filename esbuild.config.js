import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';

const MCP_CLIENT = '@modelcontextprotocol/client';

/** V8 reads JSON much sooner than the same data as code. */
const jsonAsText = {
  name: 'json-as-text',
  setup: (bundle) =>
    bundle.onLoad({ filter: /\.json$/ }, ({ path }) => ({
      contents: `export default JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(readFileSync(path, 'utf8'))))})`,
    })),
};

/** The entry point of one command's own bundle. */
const entryOf = (name) => ({
  contents: `import * as command from './commands/${name}.js';
    import { main } from './main.js';
    void main(process.argv.slice(2), { ${name}: async () => command });`,
  resolveDir: 'src/cli',
});

// Bundling takes start-up from hundreds of module reads to one. Large or native packages stay outside, and are loaded
// only by the commands that use them.
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['@anthropic-ai/sdk', MCP_CLIENT, '@resvg/resvg-js', 'canvas', 'cross-spawn', 'undici'],
};

// CommonJS starts sooner than Node's ES module loader does.
const script = (name, options) =>
  build({
    ...forNode,
    outfile: `dist/${name}.cjs`,
    format: 'cjs',
    tsconfig: 'tsconfig.json',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
    plugins: [jsonAsText],
    ...options,
  });

await Promise.all([
  build({ ...forNode, entryPoints: ['src/index.ts'], outfile: 'dist/node/index.js', format: 'esm' }),
  script('commands/all', { entryPoints: ['src/cli/bin.ts'] }),
  ...['capture', 'compare', 'count', 'lint', 'sweep'].map((name) =>
    script(`commands/${name}`, {
      stdin: entryOf(name),
      // capture always needs the MCP client, which loads sooner from its bundle.
      external: forNode.external.filter((outside) => name !== 'capture' || outside !== MCP_CLIENT),
    }),
  ),
  script('node/sweep-worker', { entryPoints: ['src/files/sweep-worker.ts'] }),
  script('plot', { entryPoints: ['src/base/plot-node.ts'], plugins: [] }),
  script('parsers', { entryPoints: ['src/base/parsers.ts'] }),
  build({
    entryPoints: { page: 'src/page/main.ts' },
    outdir: 'dist',
    bundle: true,
    minify: true,
    platform: 'browser',
    target: 'es2022',
    alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' },
  }),
  build({ entryPoints: ['src/page/page.css'], outdir: 'dist', minify: true }),
]);
copyFileSync('src/cli/launcher.cjs', 'dist/cli.cjs');
chmodSync('dist/cli.cjs', 0o755);
