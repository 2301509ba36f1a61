import { resolve } from 'node:path';
// Importing this builds dist/, which the command-line tests run.
import { script } from '../../esbuild.config.js';

export default async function setup({ provide }) {
  // The command's bundles look for package.json two folders up.
  const outfile = resolve('node_modules/.cache/toolsim-warm-cli.cjs');
  await script('', { entryPoints: ['test/support/warm-cli.js'], outfile });
  provide('warmCli', outfile);
}
