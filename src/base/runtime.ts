// The two things that the engine needs of Node. package.json maps "#runtime" here, or for the page to its twin.
import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import type { TiktokenBPE } from 'js-tiktoken/lite';
import { lazy } from './collections.js';

/** The o200k vocabulary. It is 2 MB, so it is read only when there is text to count. */
export function loadRanks(): TiktokenBPE {
  return createRequire(import.meta.url)('js-tiktoken/ranks/o200k_base');
}

const sandbox = lazy(() => ({ context: createContext({}), script: new Script('run()') }));

/** Stops a function, even inside a regular expression, with the error code ERR_SCRIPT_EXECUTION_TIMEOUT. */
export function runWithin<T>(milliseconds: number, run: () => T): T {
  const { context, script } = sandbox();
  context.run = run;
  return script.runInContext(context, { timeout: milliseconds });
}
