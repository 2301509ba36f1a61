import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const SLOW = ['browser', 'installed'];
const project = (name, folder, exclude = []) => ({
  test: {
    name,
    include: [`${folder}/**/*.test.ts`],
    exclude: exclude.map((other) => `test/${other}/**`),
    // Loading the source once for each worker, and not for each file, saves a fifth of the run.
    isolate: false,
    pool: 'threads',
    setupFiles: 'test/support/setup.ts',
    testTimeout: 180_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000 } },
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // Tests often wait on a child process, so there are more workers than cores.
    maxWorkers: availableParallelism() + 1,
    projects: [project('unit', 'test', SLOW), ...SLOW.map((name) => project(name, `test/${name}`))],
  },
});
