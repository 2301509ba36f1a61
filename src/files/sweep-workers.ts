// Shares a large sweep's cells among threads. A cell depends only on its index, so the results are the same.

import { EventEmitter, once } from 'node:events';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { range } from 'd3-array';
import { packagePath } from '../base/runtime.js';
import type { CellResult, Sweep } from '../studies/sweep/sweep.js';

/** A thread takes about as long to start as this many requests take to simulate. */
const REQUESTS_PER_THREAD = 4e6;
const MOST_THREADS = 8;

export interface SweepJob extends Pick<Sweep, 'experiment' | 'catalogs' | 'base'> {
  /** The index of the next cell that no thread has taken, in shared memory. */
  readonly next: Int32Array;
}

/** Null for a cell that failed. */
export type Finished = readonly [index: number, cell: CellResult | null];

/** Runs the next cell that no thread has taken, if there is one. */
export function runNext(sweep: Sweep, next: Int32Array): Finished | undefined {
  const index = Atomics.add(next, 0, 1);
  try {
    return index < sweep.size ? [index, sweep.run(index)] : undefined;
  } catch {
    return [index, null];
  }
}

/** A caller's own policy or search is a function, which cannot be sent to a thread. */
function canBeSent(sweep: Sweep): boolean {
  const changes = sweep.experiment.axes.flatMap(({ values }) => values.map(({ change }) => change));
  return [sweep.base, ...changes].every(({ search }) => search === undefined || typeof search === 'string');
}

export async function* cellsOf(sweep: Sweep): AsyncGenerator<CellResult> {
  const { experiment, catalogs, base, size, requests } = sweep;
  const wanted = Math.min(availableParallelism(), MOST_THREADS, size, Math.floor(requests / REQUESTS_PER_THREAD));
  const next = new Int32Array(new SharedArrayBuffer(4));
  const workerData: SweepJob = { experiment, catalogs, base, next };
  const finished = new Map<number, CellResult | null>();
  const events = new EventEmitter();
  let failure: unknown;
  const workers = range(1, canBeSent(sweep) ? wanted : 1).map(() =>
    new Worker(packagePath('dist', 'node', 'sweep-worker.cjs'), { workerData })
      .on('message', (cell: Finished) => finished.set(...cell) && events.emit('change'))
      .on('error', (error) => {
        failure = error;
        events.emit('change');
      }),
  );
  try {
    for (let index = 0; index < size; index++) {
      while (!finished.has(index)) {
        if (failure) throw failure;
        const own = runNext(sweep, next);
        if (own) finished.set(...own);
        await (own ? setImmediate() : once(events, 'change'));
      }
      // A cell that failed is run again here, so that its error is thrown as it would be without threads.
      yield finished.get(index) ?? sweep.run(index);
      finished.delete(index);
    }
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
