import { defineConfig } from 'vitest/config';

const project = (name, include) => ({
  test: { name, include, testTimeout: 120_000, hookTimeout: 600_000 },
});

export default defineConfig({
  test: {
    globalSetup: 'test/build.ts',
    projects: [
      project('unit', ['test/*.test.ts']),
      project('browser', ['test/browser/*.test.ts']),
      project('package', ['test/package/*.test.ts']),
    ],
  },
});
