import { configureGlobal } from 'fast-check';

configureGlobal({ seed: 20_270_102, numRuns: 200 });
