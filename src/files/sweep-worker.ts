// One more thread for a large sweep.

import { parentPort, workerData } from 'node:worker_threads';
import { Sweep } from '../studies/sweep/sweep.js';
import { runNext, type SweepJob } from './sweep-workers.js';

const { experiment, catalogs, base, next }: SweepJob = workerData;
const sweep = new Sweep(experiment, catalogs, base);
for (let cell = runNext(sweep, next); cell; cell = runNext(sweep, next)) parentPort?.postMessage(cell);
