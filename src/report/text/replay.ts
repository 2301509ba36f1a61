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
import type { Replay, ReplayedPolicy } from '../../studies/replay/replay.js';
import { orBlank } from './figures.js';
import { bullets, paragraph, sections, table } from './layout.js';

const BOUNDS: Readonly<Record<ReplayedPolicy['status'], string>> = {
  estimate: '',
  'lower-bound': 'at least ',
  'upper-bound': 'at most ',
  unknown: '',
};

function costOf({ status, usd }: ReplayedPolicy): string {
  return usd === null ? 'unknown' : BOUNDS[status] + formatUsd(usd);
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

export function formatReplay(replay: Replay): string {
  const { billed, policies, servers } = replay;
  const used = servers.filter(({ sessionsUsed }) => sessionsUsed > 0);
  const unused = servers.filter(({ sessionsUsed }) => sessionsUsed === 0).map(({ server }) => server);
  return sections(
    paragraph(headline(replay)),
    table({
      headings: ['', 'Uncached', 'Written', 'Read', 'Output', 'Cost'],
      rows: [
        [
          'Billed',
          ...[billed.inputTokens, billed.cacheWriteTokens, billed.cacheReadTokens, billed.outputTokens].map(
            formatCount,
          ),
          orBlank(billed.usd, formatUsd),
        ],
      ],
    }),
    table({
      headings: ['Policy', 'Requests', 'Input tokens', 'Cost'],
      rows: policies.map((row) => [
        row.policy,
        orBlank(row.requests, formatCount),
        orBlank(row.sessionInputTokens, formatShort),
        costOf(row),
      ]),
    }),
    bullets([
      ...used.map(
        ({ server, sessionsUsed, tools }) =>
          `${server} was used in ${plural(sessionsUsed, 'session')}: ${listSome(
            tools.map(({ name, requests }) => `${name} ×${formatCount(requests)}`),
            6,
          )}.`,
      ),
      unused.length > 0 && `Listed and never used: ${listSome(unused, 12)}.`,
      ...replay.notes,
    ]),
  );
}
