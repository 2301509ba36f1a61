// Shares a large sweep's cells among threads. A cell depends only on its index, so the results are the same.

import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { range } from 'd3-array';
import { at } from '../base/collections.js';
import { packagePath } from '../base/runtime.js';
import type { CellResult, Sweep } from '../studies/sweep/sweep.js';

/** A thread takes about as long to start as this many requests take to simulate. */
const REQUESTS_PER_THREAD = 4e6;
const MOST_THREADS = 8;
/** This thread runs so many of its own cells before it waits for the others'. */
const CELLS_AHEAD = 32;

export interface SweepJob extends Pick<Sweep, 'experiment' | 'catalogs' | 'base'> {
  /** It runs every cell whose index leaves this remainder. */
  readonly thread: number;
  readonly threads: number;
}

/** A caller's own policy or search is a function, which cannot be sent to a thread. */
function canBeSent(sweep: Sweep): boolean {
  const changes = sweep.experiment.axes.flatMap(({ values }) => values.map(({ change }) => change));
  return [sweep.base, ...changes].every(({ search }) => search === undefined || typeof search === 'string');
}

export async function* cellsOf(sweep: Sweep): AsyncGenerator<CellResult> {
  const { experiment, catalogs, base, size, requests } = sweep;
  const wanted = Math.min(availableParallelism(), MOST_THREADS, size, Math.floor(requests / REQUESTS_PER_THREAD));
  const threads = canBeSent(sweep) ? Math.max(1, wanted) : 1;
  const workers = range(1, threads).map(
    (thread) =>
      new Worker(packagePath('dist', 'sweep-worker.cjs'), {
        workerData: { experiment, catalogs, base, thread, threads } satisfies SweepJob,
      }),
  );
  const answers = workers.map((worker) => on(worker, 'message'));
  try {
    for (let first = 0; first < size; first += threads * CELLS_AHEAD) {
      const indexes = range(first, Math.min(size, first + threads * CELLS_AHEAD));
      const own = indexes.map((index) => (index % threads === 0 ? sweep.run(index) : undefined));
      // A cell that failed is run again here, so that its error is thrown as it would be without threads.
      for (const index of indexes)
        yield own[index - first] ?? (await at(answers, (index % threads) - 1).next()).value[0] ?? sweep.run(index);
    }
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
