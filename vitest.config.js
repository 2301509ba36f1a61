import { defineConfig } from 'vitest/config';

const project = (name, folder) => ({
  test: {
    name,
    include: [`${folder}/*.test.ts`],
    setupFiles: 'test/support/setup.ts',
    testTimeout: 180_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000 } },
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    projects: [project('unit', 'test'), project('browser', 'test/browser'), project('installed', 'test/installed')],
  },
});
