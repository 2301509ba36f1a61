import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { median } from 'd3-array';
import { LOOPBACK_ONLY } from '../support/reference-servers.js';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const CLI = here('../../dist/cli.cjs');

/** Runs Node once in a scratch folder, and gives the whole process's time. */
function runOnce({ args, folder, isIsolated }, preload = []) {
  const [program, ...words] = [...(isIsolated ? LOOPBACK_ONLY : []), process.execPath, ...preload, ...args];
  const env = { PATH: process.env.PATH, HOME: folder };
  const start = performance.now();
  const { status, stderr } = spawnSync(program, words, { cwd: folder, env, stdio: ['ignore', 'ignore', 'pipe'] });
  // Exit 1 is still a result, as from a transcript of a model that has no price.
  if (status > 1 || /^error|Error/m.test(stderr)) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return { milliseconds: performance.now() - start, stderr: String(stderr) };
}

/** Each job's median time, from rounds in which the jobs take turns, and its peak memory from one more run. */
export function measure(jobs, rounds) {
  const peaks = jobs.map((job) => /peak (\d+)/.exec(runOnce(job, ['--require', here('peak.cjs')]).stderr)[1]);
  const times = Array.from({ length: rounds }, () => jobs.map((job) => runOnce(job).milliseconds));
  return jobs.map((_, index) => ({
    milliseconds: median(times, (round) => round[index]),
    megabytes: peaks[index] / 1024,
  }));
}
