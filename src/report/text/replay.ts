import { unique } from '../../base/collections.js';
import {
  formatCount,
  formatPercent,
  formatShort,
  formatUsd,
  listAll,
  listSome,
  plural,
  signed,
} from '../../base/format.js';
import type { Replay, ReplayedPart, ReplayedPolicy } from '../../studies/replay/replay.js';
import { isThere, type Style } from './answer.js';
import { formatSeconds, orBlank } from './figures.js';
import { bullets, paragraph, sections, type Table, table } from './layout.js';

const MOST_PARTS = 12;

function costOf({ status, usd, usdRange }: ReplayedPolicy): string {
  if (usd === null) return 'unknown';
  if (status === 'upper-bound') return `at most ${formatUsd(usdRange?.high ?? usd)}`;
  return unique([usdRange?.low ?? usd, usdRange?.high ?? usd].map((cost) => formatUsd(cost))).join(' to ');
}

function partsTable(heading: string, parts: readonly ReplayedPart[], { policies }: Replay): Table | false {
  const rows = parts.map(({ name, sessions, billedUsd, usd }) => [
    name.length > 26 ? `…${name.slice(-25)}` : name,
    formatCount(sessions),
    ...[billedUsd, ...usd].map((cost) => orBlank(cost, formatUsd)),
  ]);
  return (
    parts.length > 1 && { headings: [heading, 'Sessions', 'Billed', ...policies.map(({ policy }) => policy)], rows }
  );
}

function describeBill({ sessions, billed }: Replay): string {
  const bound = billed.unpriced.length > 0 ? 'no less than ' : '';
  const price =
    billed.usd === null ? 'at an unknown price' : `billed at ${bound}${formatUsd(billed.usd)} at list prices`;
  return `${plural(sessions, 'session')} made ${plural(billed.requests, 'request')}, ${price}.`;
}

function headline(replay: Replay): string {
  const { policies, actual, addedServers } = replay;
  const known = policies.filter(({ usd, thresholdPercent }) => usd !== null && thresholdPercent === null).reverse();
  const how = addedServers.length > 0 ? ` with ${listSome(addedServers)} added to the sessions that lacked them` : '';
  return [
    describeBill(replay),
    actual &&
      `Simulated as they ran (${listAll(actual.policies)}), the input cost is ${signed(actual.inputErrorPercent, formatPercent)} from the bill.`,
    known.length > 0 &&
      `Replayed${how}, they cost ${listAll(known.map((row) => `${costOf(row)} under ${row.policy}`))}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function formatReplay(replay: Replay, style: Style = {}): string {
  const { billed, policies, servers, projects, months } = replay;
  const used = servers.filter(({ sessionsUsed }) => sessionsUsed > 0);
  const unused = servers.filter(({ sessionsUsed }) => sessionsUsed === 0).map(({ server }) => server);
  const tokens = [billed.inputTokens, billed.cacheWriteTokens, billed.cacheReadTokens, billed.outputTokens];
  const most = style.verbose ? undefined : MOST_PARTS;
  const tables = [
    {
      headings: ['', 'Uncached', 'Written', 'Read', 'Output', 'Cost'],
      rows: [['Billed', ...tokens.map(formatCount), orBlank(billed.usd, formatUsd)]],
    },
    {
      headings: ['Policy', 'Requests', 'Input tokens', 'Cost', 'Added wait'],
      rows: policies.map((row) => [
        row.policy,
        orBlank(row.requests, formatCount),
        orBlank(row.sessionInputTokens, formatShort),
        costOf(row),
        orBlank(row.addedSeconds, (seconds) => signed(seconds, formatSeconds)),
      ]),
    },
    partsTable('Project', projects.slice(0, most), replay),
    partsTable('Month', months, replay),
  ];
  const uses = used.map(({ server, sessionsUsed, tools }) => {
    const calls = tools.map(({ name, requests }) => `${name} ×${formatCount(requests)}`);
    return `${server} was used in ${plural(sessionsUsed, 'session')}: ${listSome(calls, 6)}.`;
  });
  return sections(
    paragraph(headline(replay)),
    ...tables.filter(isThere).map(table),
    bullets([
      projects.length > (most ?? projects.length) && `--verbose lists all ${projects.length} projects.`,
      Math.max(projects.length, months.length) > 1 &&
        policies.some(({ usdRange }) => usdRange) &&
        'By project and by month, each policy is priced with the unsized servers at a typical size.',
      ...replay.notes,
      ...uses,
      unused.length > 0 && `Listed and never used: ${listSome(unused, 12)}.`,
    ]),
  );
}
