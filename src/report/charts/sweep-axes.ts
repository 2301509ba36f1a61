// Names a sweep's axes, and thins their values to what a chart can hold.

import { at } from '../../base/collections.js';
import { formatRough, formatShort, plural, wordsOf } from '../../base/format.js';
import { DEFINITION_TOKENS } from '../../settings/experiment.js';
import type { Labels } from '../../studies/sweep/sweep.js';
import { upperFirst, type Where } from './findings.js';

const AXIS_LABELS: Readonly<Record<string, string>> = {
  turns: 'Turns per session',
  toolsNeeded: 'Server tools used per session',
  threshold: 'N in auto:N, as % of the window',
  serverCount: 'Servers',
  catalogSize: 'Tools in the catalog',
  limit: 'Matches per search',
  window: 'Window (tokens)',
  overhead: 'Overhead (tokens)',
  [DEFINITION_TOKENS]: 'Tokens of tool definitions',
};

const PLACES: Readonly<Record<string, Where>> = {
  turns: (turns) => `in ${turns}-turn sessions`,
  toolsNeeded: (tools) => `when sessions use ${tools === 0 ? 'no tools' : plural(tools, 'tool')}`,
  threshold: (percent) => `at N = ${percent}`,
  serverCount: (servers) => `with ${plural(servers, 'server')}`,
  catalogSize: (tools) => `with ${plural(tools, 'tool')}`,
  limit: (matches) => `at ${plural(matches, 'match', 'matches')}`,
  window: (tokens) => `in a ${formatShort(tokens)} window`,
  [DEFINITION_TOKENS]: (tokens) => `with ${formatRough(tokens)} tokens of tools`,
};

export const whereOn = (axis: string): Where =>
  PLACES[axis] ?? ((value) => `with ${wordsOf(axis)} at ${formatShort(value)}`);

export const labelOf = (axis: string): string => AXIS_LABELS[axis] ?? upperFirst(wordsOf(axis));
export const pick = (labels: Labels, names: readonly string[]): Labels =>
  Object.fromEntries(names.map((name) => [name, labels[name] as string]));

/** At most `count` items, evenly spread, with the first and the last. */
export function spread<T>(items: readonly T[], count: number): readonly T[] {
  return items.length <= count
    ? items
    : Array.from({ length: count }, (_, index) =>
        at(items, Math.round((index * (items.length - 1)) / Math.max(1, count - 1))),
      );
}
