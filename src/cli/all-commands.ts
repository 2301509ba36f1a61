import type { Commands } from './main.js';

export const ALL_COMMANDS: Commands = {
  compare: () => import('./commands/compare.js'),
  count: () => import('./commands/count.js'),
  search: () => import('./commands/search.js'),
  simulate: () => import('./commands/simulate.js'),
  sweep: () => import('./commands/sweep.js'),
  whatif: () => import('./commands/whatif.js'),
  advise: () => import('./commands/advise.js'),
  lint: () => import('./commands/lint.js'),
  explore: () => import('./commands/explore.js'),
  capture: () => import('./commands/capture.js'),
  listen: () => import('./commands/listen.js'),
  replay: () => import('./commands/replay.js'),
  list: () => import('./commands/list.js'),
};
