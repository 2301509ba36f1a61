import { compareText } from '../../base/collections.js';
import { formatUsd, listSome } from '../../base/format.js';
import { isObject } from '../../base/values.js';
import { hasText, type Server, type Tool } from '../../catalog/catalog.js';
import { isFeasible, runTrials } from '../../engine/trials.js';
import { EAGER } from '../../policies/eager.js';
import { planFor } from '../../policies/policies.js';
import type { Testbed } from '../shared/testbed.js';
import { excerpt, type Finding } from './rule.js';

const contentOf = (tool: Tool): unknown => (hasText(tool) ? [tool.description, tool.inputSchema] : tool);
const sortKeys = (_: string, value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;
/** Dates, times, counters and random ids. */
const withoutStamps = (text: string): string => text.replace(/\b[0-9a-f]{8,}\b|\d+/gi, '0');

function howChanged(
  older: string,
  newer: string,
  sortedOlder: string,
  sortedNewer: string,
): 'same' | 'key-order' | 'timestamp' | 'text' {
  if (older === newer) return 'same';
  if (sortedOlder === sortedNewer) return 'key-order';
  return withoutStamps(sortedOlder) === withoutStamps(sortedNewer) ? 'timestamp' : 'text';
}

const PROBLEMS = {
  'tool-order': ['The tools come in another order', 'List tools in a fixed order, such as by name.'],
  'tool-set': ['The set of tools differs', 'List the same tools on every start.'],
  'key-order': ['Only the order of keys differs', 'Serialise schemas with sorted keys.'],
  timestamp: ['A date, counter or id differs', 'Return changing values from a tool, and keep them out of definitions.'],
  text: ['The text differs', 'Keep definitions the same from one start to the next.'],
} as const;

/** What differs between two dumps of one server, priced for a client that sends its tools up front. */
export function findCacheBreaks(testbed: Testbed, older: Server, newer: Server): Finding[] {
  const olderTools = new Map(older.tools.map((tool) => [tool.name, tool]));
  const newerNames = new Set(newer.tools.map(({ name }) => name));
  const pairs = [
    ...newer.tools.flatMap((tool) =>
      olderTools.has(tool.name)
        ? { name: tool.name, was: contentOf(olderTools.get(tool.name) as Tool), is: contentOf(tool) }
        : [],
    ),
    { name: 'the instructions', was: older.instructions ?? '', is: newer.instructions ?? '' },
  ];
  const changes = pairs.map(({ name, was, is }) => {
    const [before, after] = [JSON.stringify(was), JSON.stringify(is)];
    return {
      name,
      before,
      after,
      kind: howChanged(before, after, JSON.stringify(was, sortKeys), JSON.stringify(is, sortKeys)),
    };
  });

  const found: { kind: keyof typeof PROBLEMS; names: string[]; detail?: string }[] = [];
  const onOneSide = [...olderTools.keys(), ...newerNames].filter(
    (name) => !(olderTools.has(name) && newerNames.has(name)),
  );
  if (onOneSide.length > 0) found.push({ kind: 'tool-set', names: onOneSide });
  if (
    [...olderTools.keys()].filter((name) => newerNames.has(name)).join() !==
    [...newerNames].filter((name) => olderTools.has(name)).join()
  )
    found.push({ kind: 'tool-order', names: [] });
  for (const kind of ['key-order', 'timestamp', 'text'] as const) {
    const changed = changes.filter((change) => change.kind === kind);
    const [first] = changed;
    const showsText = kind !== 'key-order' && newer.tools.every(hasText);
    if (first)
      found.push({
        kind,
        names: changed.map(({ name }) => name),
        detail: showsText ? firstDifference(first.before, first.after) : undefined,
      });
  }
  if (found.length === 0) return [];

  const { tokens, usd, words } = priceOfBreak(testbed);
  return found.map(({ kind, names, detail }) => ({
    rule: `cache-${kind}`,
    server: newer.name,
    tool: names.length === 1 && newerNames.has(names.join()) ? names.join() : null,
    tokens,
    usd,
    message: `${PROBLEMS[kind][0]}${names.length > 0 ? ` in ${listSome(names)}` : ''}${detail ? `, at ${detail}` : ''}. ${words}`,
    fix: PROBLEMS[kind][1],
  }));
}

function firstDifference(before: string, after: string): string {
  let index = 0;
  while (index < after.length && before[index] === after[index]) index++;
  return excerpt(after.slice(Math.max(0, index - 20), index + 20));
}

/** The same sessions with the prefix still cached from the last one, with it lost once, and with it lost every time. */
function priceOfBreak(testbed: Testbed): { tokens: number; usd?: number; words: string } {
  const { scenario } = testbed;
  const variants = [{ warmShare: 1 }, { warmShare: 0 }, { unstableTools: true }];
  const plans = variants.map((change) =>
    planFor({ ...scenario, settings: { ...scenario.settings, ...change } }, EAGER),
  );
  const outcomeOf = runTrials(plans, testbed);
  const [warm, cold, unstable] = plans
    .map(outcomeOf)
    .map((outcome) => (isFeasible(outcome) ? outcome.means.usd : undefined));
  const tokens = plans[0]?.prefixTokens ?? 0;
  if (warm === undefined || cold === undefined || unstable === undefined)
    return { tokens, words: 'These tools do not fit up front, so this is unpriced.' };
  return {
    tokens,
    usd: cold - warm,
    words: `With tools up front, that costs ${formatUsd(cold - warm)} at each start, or ${formatUsd(unstable - warm)} a session if it changes on every request.`,
  };
}
