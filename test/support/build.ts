import { execFileSync } from 'node:child_process';

/** The command-line tests run the bundle, so it must be current. */
export default function setup() {
  execFileSync(process.execPath, ['esbuild.config.js'], { stdio: 'inherit' });
}
