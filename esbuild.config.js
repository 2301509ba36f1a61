import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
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

const onlyCommand = (name) => ({
  name: 'only-command',
  setup: (bundle) =>
    bundle.onLoad({ filter: /cli.commands.\w+\.ts$/ }, ({ path }) =>
      basename(path, '.ts') === name ? undefined : { contents: '' },
    ),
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
const script = (entry, name, plugins = []) =>
  build({
    ...forNode,
    // capture always needs the MCP client, which loads sooner from its bundle.
    external: forNode.external.filter((outside) => name !== 'cli/capture' || outside !== MCP_CLIENT),
    entryPoints: [entry],
    outfile: `dist/${name}.cjs`,
    format: 'cjs',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
    plugins,
  });

await Promise.all([
  build({ ...forNode, entryPoints: ['src/index.ts'], outfile: 'dist/node/index.js', format: 'esm' }),
  script('src/cli/bin.ts', 'cli/all', [jsonAsText]),
  ...['capture', 'compare', 'count', 'lint'].map((name) =>
    script('src/cli/bin.ts', `cli/${name}`, [jsonAsText, onlyCommand(name)]),
  ),
  script('src/files/sweep-worker.ts', 'sweep-worker', [jsonAsText]),
  script('src/base/plot-node.ts', 'plot'),
  script('src/base/parsers.ts', 'parsers'),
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
