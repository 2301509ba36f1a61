import type { Options } from './settings.js';

export const PRESET_NAMES = ['coding', 'chat', 'task'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

/**
 * What each kind of session changes in the defaults, which are measured on coding. All of `chat` is assumed. `task` is
 * one prompt with no person, run right after another; its requests, tools and results are those of Toolathlon's runs.
 */
export const PRESETS: Readonly<Record<PresetName, Options>> = {
  coding: {},
  chat: {
    turns: 4,
    requestsPerTurn: { median: 2, mean: 2.4, p90: 4 },
    growthTokens: { median: 250, mean: 320, p90: 600 },
    outputTokens: { median: 80, mean: 105, p90: 200 },
    pauseSeconds: { median: 40, mean: 90, p90: 200 },
    requestSeconds: 3,
    promptTokens: 40,
    missRate: 0,
    popularity: 1,
    serverCallsOnly: true,
    sharedPrefix: true,
    sessionsPerMonth: 100_000,
  },
  task: {
    turns: 1,
    requestsPerTurn: { median: 17, mean: 21.8, p90: 44 },
    toolsNeeded: 7.1,
    growthTokens: { median: 530, mean: 2770, p90: 4740 },
    serverCallsOnly: true,
    builtinSearches: 0,
    warmShare: 1,
  },
};
