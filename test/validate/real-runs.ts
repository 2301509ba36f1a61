import { range } from 'd3-array';
import { compare, findModel, loadCatalog } from '../../src/index.js';
import { CLIENT, size, sizedCatalog } from '../support/toy.js';

// Published runs of eager against lazy in Claude Code, each set up from what its study states. They ran back to back.

const serverOf = (count, tokens, nameTokens) =>
  sizedCatalog({ tools: Object.fromEntries(range(count).map((index) => [`tool_${index}`, tokens])) }, {}, nameTokens);

/** The studies do not give the sizes of outputs and results, so these are assumed. */
const SHORT_TASK = {
  preset: 'task',
  model: 'claude-opus-5-5',
  cache: '1h',
  requestsPerTurn: 2,
  outputTokens: 100,
  growthTokens: 200,
  promptTokens: 0,
  missRate: 0,
};

/**
 * worklore/research has no built-ins. Its first requests give 3,147 + 171 tokens a tool under eager, and 3,855 + 15 a
 * tool under lazy. 2,800 of them come after the cached prefix.
 */
const BARE_CLIENT = {
  ...CLIENT,
  baselines: [
    {
      model: SHORT_TASK.model,
      systemTokens: size(3147 - 2800 - findModel(SHORT_TASK.model).preambleTokens),
      firstMessageTokens: { eager: size(2800), lazy: size(2800) },
      builtinTools: [{ name: 'ToolSearch', role: 'search', tokens: size(3855 - 3147), nameTokens: size(4) }],
    },
  ],
};

const RUNS = [
  ...Object.entries({ 5: -31, 25: -33, 50: -38, 100: -26 }).map(([tools, real]) => ({
    name: `worklore, ${tools} tools`,
    real,
    catalog: serverOf(Number(tools), 171, 14),
    options: { ...SHORT_TASK, client: BARE_CLIENT, toolsNeeded: 1.2 },
  })),
  { name: 'olaservo', real: 54, catalog: serverOf(237, 1140, 14), options: { ...SHORT_TASK, toolsNeeded: 1.8 } },
  {
    name: 'agentmaxx',
    real: 8,
    catalog: loadCatalog([]),
    options: { model: 'claude-sonnet-5-5', turns: 1, warmShare: 1 },
  },
];

/** Lazy's saving in each run, as published and as simulated, in percent. */
export function checkRealRuns() {
  return RUNS.map(({ name, real, catalog, options }) => {
    const [, lazy] = compare(catalog, { ...options, policies: ['eager', 'lazy'] }).policies;
    return { name, real, simulated: lazy.saving.percent.mean };
  });
}
