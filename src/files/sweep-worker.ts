// One thread of a large sweep. It sends each of its cells in turn, or null for one that fails.

import { parentPort, workerData } from 'node:worker_threads';
import { Sweep } from '../studies/sweep/sweep.js';
import type { SweepJob } from './sweep-workers.js';

const { experiment, catalogs, base, thread, threads }: SweepJob = workerData;
const sweep = new Sweep(experiment, catalogs, base);
for (let index = thread; index < sweep.size; index += threads) {
  try {
    parentPort?.postMessage(sweep.run(index));
  } catch {
    parentPort?.postMessage(null);
  }
}
