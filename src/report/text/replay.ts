import { sum } from 'd3-array';
import { basename } from 'pathe';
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
import { formatAnswer, isThere, type Style } from './answer.js';
import { describePolicies, formatSeconds, orBlank } from './figures.js';
import { BLANK, type Table } from './layout.js';

const MOST_ROWS = 12;

/** Whole dollars, unless the bill is small. */
function moneyFor({ billed }: Replay): (usd: number | null | undefined) => string {
  const format = (usd: number): string =>
    (billed.usd ?? 0) < 100 ? formatUsd(usd) : usd > 0 && usd < 0.5 ? '<$1' : formatUsd(usd, 0);
  return (usd) => orBlank(usd, format);
}

const shareOf = (part: number | null, whole: number | null): string =>
  part === null || !whole ? BLANK : formatPercent((100 * part) / whole);

function headline(replay: Replay): string[] {
  const { sessions, billed, period, usdPerMonth, toolsUsd, toolsUsdRange, best, isSubscription, addedServers } = replay;
  const money = moneyFor(replay);
  const when = period
    ? period.from === period.to
      ? ` on ${period.from}`
      : ` from ${period.from} to ${period.to}`
    : '';
  const subject = `${plural(sessions, 'session')}${when}`;
  if (billed.usd === null) return [`${subject} made ${plural(billed.requests, 'request')}, at an unknown price.`];
  const pace = usdPerMonth === null ? '' : `, or about ${money(usdPerMonth)} a month`;
  const isLow = billed.unpriced.length > 0;
  const spent = `${subject} ${isSubscription ? 'would have cost' : 'cost'} ${isLow ? 'at least ' : ''}${money(billed.usd)} at list prices${pace}.`;
  if (toolsUsd === null) return [spent];
  const amount = (usd: number): string =>
    isSubscription ? `${shareOf(usd, billed.usd)} of the usage` : `${money(usd)} (${shareOf(usd, billed.usd)})`;
  const [low, high] = [toolsUsdRange?.low, toolsUsdRange?.high].map(money);
  const tools = `Tools took ${replay.mayHideServers ? 'at least ' : ''}${amount(toolsUsd)}${low === high ? '' : `, or ${low} to ${high} given the tools of unknown size`}.`;
  const added = addedServers.length > 0 ? ` With ${listSome(addedServers)} in every session,` : '';
  const saving =
    best && best.savedUsd > 0.001 * billed.usd
      ? `${added} ${added ? 'the' : 'The'} best policy, ${best.policy}, would have saved ${amount(best.savedUsd)}.`
      : `${added} ${added ? 'no' : 'No'} policy would have saved anything.`;
  return isSubscription ? [tools + saving, spent] : [spent, tools + saving];
}

/** The first rows of a list, and a row that sums the rest. */
function withRest<T>(
  items: readonly T[],
  isWhole: boolean,
  rowOf: (item: T) => string[],
  restOf: (rest: readonly T[]) => string[],
): string[][] {
  const shown = isWhole || items.length <= MOST_ROWS + 1 ? items : items.slice(0, MOST_ROWS);
  return [...shown.map(rowOf), ...(shown.length < items.length ? [restOf(items.slice(shown.length))] : [])];
}

function serverTable(replay: Replay, isWhole: boolean): Table {
  const money = moneyFor(replay);
  const cost = (usd: number | null): string[] => [money(usd), shareOf(usd, replay.billed.usd)];
  return {
    caption: 'By server',
    headings: [
      'Server',
      'Sessions\nthat had it',
      'Sessions\nthat used it',
      'Removing it\nwould save',
      'Share of\nthe bill',
    ],
    elasticColumn: 0,
    rows: [
      ['Built-in tools', formatCount(replay.sessions), BLANK, ...cost(replay.builtinsUsd)],
      ...withRest(
        replay.servers,
        isWhole,
        ({ server, sessionsListed, sessionsUsed, usd, isEstimated }) => [
          server + (isEstimated ? '*' : ''),
          formatCount(sessionsListed),
          formatCount(sessionsUsed),
          ...cost(usd),
        ],
        (rest) => [plural(rest.length, 'other server'), BLANK, BLANK, ...cost(sum(rest, ({ usd }) => usd))],
      ),
    ],
  };
}

function partsTable(heading: string, parts: readonly ReplayedPart[], replay: Replay, isWhole: boolean): Table | false {
  const money = moneyFor(replay);
  const best = replay.policies.findIndex(({ policy }) => policy === replay.best?.policy);
  // A project is named by its folder, unless two have the same.
  const short = (name: string): string =>
    parts.filter((part) => basename(part.name) === basename(name)).length > 1 ? name : basename(name);
  const rowOf = (name: string, own: readonly ReplayedPart[]): string[] => {
    const total = (pick: (part: ReplayedPart) => number | null | undefined): number | null =>
      own.some((part) => typeof pick(part) === 'number') ? sum(own, pick) : null;
    const [billed, tools, under] = [
      total((part) => part.billedUsd),
      total((part) => part.toolsUsd),
      total((part) => part.usd[best]),
    ];
    return [
      name,
      formatCount(sum(own, ({ sessions }) => sessions)),
      money(billed),
      money(tools),
      shareOf(tools, billed),
      money(billed === null || under === null ? null : billed - under),
    ];
  };
  return (
    parts.length > (heading === 'Person' ? 0 : 1) && {
      caption: `By ${heading.toLowerCase()}`,
      headings: [
        heading,
        'Sessions',
        'Spent',
        'On tools',
        'Share',
        `${replay.best?.policy ?? 'A policy'} would\nhave saved`,
      ],
      elasticColumn: 0,
      rows: withRest(
        parts,
        isWhole || heading === 'Month',
        (part) => rowOf(short(part.name), [part]),
        (rest) => rowOf(`${rest.length} more`, rest),
      ),
    }
  );
}

function policyTable(replay: Replay): Table {
  const money = moneyFor(replay);
  const costOf = ({ status, usd, usdRange }: ReplayedPolicy): string =>
    usd === null
      ? 'unknown'
      : status === 'upper-bound'
        ? `at most ${money(usdRange?.high ?? usd)}`
        : unique([usdRange?.low ?? usd, usdRange?.high ?? usd].map(money)).join(' to ');
  return {
    caption: 'Under each policy',
    headings: ['Policy', 'Requests', 'Input tokens', 'Cost', 'Added wait'],
    rows: replay.policies.map((row) => [
      row.policy,
      orBlank(row.requests, formatCount),
      orBlank(row.sessionInputTokens, formatShort),
      costOf(row),
      orBlank(row.addedSeconds, (seconds) => signed(seconds, formatSeconds)),
    ]),
  };
}

export function formatReplay(replay: Replay, style: Style = {}): string {
  const { billed, servers, actual, policies, best } = replay;
  const isWhole = style.verbose === true;
  const tokens = [billed.inputTokens, billed.cacheWriteTokens, billed.cacheReadTokens, billed.outputTokens];
  const details = [
    actual &&
      `Simulated as they ran (${listAll(actual.policies)}), the input cost is ${signed(actual.inputErrorPercent, formatPercent)} from the bill.`,
    ...servers.map(({ server, aliases, tools }) => {
      const calls = tools.map(({ name, requests }) => `${name} ×${formatCount(requests)}`);
      return (
        calls.length + aliases.length > 0 &&
        `${server}${aliases.length > 0 ? ` (also ${listAll(aliases)})` : ''}: ${calls.join(', ') || 'never used'}.`
      );
    }),
  ];
  return formatAnswer(
    {
      title: 'What tools cost',
      subject: [],
      headline: headline(replay),
      tables: [
        replay.toolsUsd !== null && serverTable(replay, isWhole),
        partsTable('Person', replay.sources, replay, isWhole),
        partsTable('Project', replay.projects, replay, isWhole),
        partsTable('Month', replay.months, replay, isWhole),
        isWhole && policyTable(replay),
        isWhole && {
          caption: 'Tokens billed',
          headings: ['Uncached', 'Written', 'Read', 'Output'],
          textColumns: 0,
          rows: [tokens.map(formatCount)],
        },
      ],
      legend: [
        "Tools' cost is that of their definitions, names and searches, and not of the work done with them.",
        describePolicies(policies.filter(({ policy }) => isWhole || policy === best?.policy)),
        servers.some(({ isEstimated }) => isEstimated) && '* marks a server with tools whose sizes are estimated.',
      ]
        .filter(isThere)
        .join(' '),
      remarks: isWhole ? [...replay.notes, ...replay.details, ...details] : replay.notes,
    },
    style,
  );
}
