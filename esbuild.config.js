import { chmodSync } from 'node:fs';
import { build } from 'esbuild';

// Bundling takes start-up from hundreds of module reads to one. Large or native packages stay outside, and are loaded
// only by the commands that use them.
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['@anthropic-ai/sdk', '@modelcontextprotocol/client', '@resvg/resvg-js', 'cross-spawn', 'undici'],
};

await Promise.all([
  build({
    ...forNode,
    entryPoints: ['src/index.ts'],
    outfile: 'dist/node/index.js',
    format: 'esm',
    external: [...forNode.external, 'yaml'],
  }),
  // CommonJS starts sooner than Node's ES module loader does.
  build({
    ...forNode,
    entryPoints: { cli: 'src/cli/bin.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
  }),
  build({
    ...forNode,
    entryPoints: ['src/base/plot-node.ts'],
    outfile: 'dist/plot.cjs',
    format: 'cjs',
    minify: true,
    external: ['canvas'],
  }),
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
chmodSync('dist/cli.cjs', 0o755);
