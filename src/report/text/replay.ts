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

function headline({ sessions, billed, policies, actual }: Replay): string {
  const bill = `${plural(sessions, 'session')} made ${plural(billed.requests, 'request')}, ${billed.usd === null ? 'at an unknown price' : `billed at ${formatUsd(billed.usd)} at list prices`}.`;
  const known = policies.filter(({ usd, policy }) => usd !== null && !policy.includes(':')).reverse();
  const others =
    known.length > 0 ? ` Simulated, that is ${listAll(known.map((row) => `${costOf(row)} under ${row.policy}`))}.` : '';
  const error = actual
    ? ` For the policy that ran (${listAll(actual.policies)}), the simulated input cost is ${signed(actual.inputErrorPercent, formatPercent)} from the bill.`
    : '';
  return bill + others + error;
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
