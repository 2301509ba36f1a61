import { sort, sum } from 'd3-array';
import { formatCount, formatPercent, formatShort, formatUsd, listSome, plural } from '../../base/format.js';
import { toolKey } from '../../catalog/catalog.js';
import type { Count } from '../../studies/count.js';
import type { UnknownServerSize } from '../../studies/shared/context.js';
import { formatAnswer, type Style } from './answer.js';
import { formatMonthly } from './figures.js';

export function formatCountReport(count: Count, top: number, style: Style = {}): string {
  const { totalTokens, overheadTokens, instructionTokens, windowTokens, unknownServers } = count;
  const largest = <T extends { readonly tokens: number }>(items: readonly T[]): T[] =>
    sort(items, ({ tokens }) => -tokens).slice(0, top || undefined);
  const share = (fraction: number): string => formatPercent(100 * fraction);
  const sent = count.tools.filter(({ dropped }) => !dropped);
  const [servers, tools] = [largest(count.servers), largest(sent)];
  const isCut = servers.length < count.servers.length || tools.length < sent.length;
  const between = (own: readonly UnknownServerSize[]): string =>
    `${formatShort(sum(own, ({ tokens }) => tokens.low))} to ${formatShort(sum(own, ({ tokens }) => tokens.high))}`;
  const known =
    `${plural(sent.length, 'tool definition takes', 'tool definitions take')} ${plural(totalTokens, 'token')}, ${share(totalTokens / windowTokens)} of the window. ` +
    describeMonth(count);
  return formatAnswer(
    {
      title: 'Where the tokens are',
      subject: [`Definitions as ${count.client} sends them to ${count.model}`],
      headline: [
        (sent.length > 0 || unknownServers.length === 0) && known,
        unknownServers.length > 0 &&
          `The size of ${listSome(unknownServers.map(({ name }) => name))} is unknown: going by the bundled servers, ${between(unknownServers)} tokens${sent.length > 0 ? ' more' : ''}.`,
      ],
      tables: [
        {
          headings: ['Server', 'Tools', 'Tokens', 'Share'],
          rows: [
            ...servers.map((server) => [
              server.name,
              formatCount(server.tools),
              formatCount(server.tokens),
              share(server.share),
            ]),
            ...(count.servers.length > 1 ? [['Total', formatCount(sent.length), formatCount(totalTokens), '']] : []),
            ...unknownServers.map((server) => [`${server.name}, unknown`, '', between([server]), '']),
            ...(overheadTokens > 0 ? [['Preamble, once', '', formatCount(overheadTokens), '']] : []),
            ...(instructionTokens > 0
              ? [['Instructions, under any policy', '', formatCount(instructionTokens), '']]
              : []),
          ],
        },
        tools.length > 0 && {
          headings: ['Tool', 'Tokens', 'Share'],
          rows: tools.map((tool) => [toolKey(tool), formatCount(tool.tokens), share(tool.share)]),
        },
      ],
      legend: isCut && `These are the ${top} largest; --top 0 lists them all.`,
      remarks: count.notes,
      result: { ...count, mainAssumptions: count.added?.assumes ?? count.assumptions[0] },
    },
    style,
  );
}

function describeMonth({ added, monthly, isSubscription, unpriced }: Count): string {
  if (unpriced) return `${unpriced}, so there are no dollars.`;
  if (!added)
    return `If sent with each of ${plural(monthly.requests, 'request')} a month, they cost ${formatUsd(monthly.uncachedUsd)} uncached, or ${formatUsd(monthly.cachedUsd)} when always read from the cache.`;
  const share = formatPercent((100 * added.usdPerMonth) / added.billUsdPerMonth);
  const dollars = `${formatMonthly(added.usdPerMonth)} of ${formatMonthly(added.billUsdPerMonth)} a month`;
  return `Under ${added.policy}, which you have now, your servers take ${isSubscription ? `${share} of your usage (${dollars} at list prices)` : `${dollars} (${share})`}.`;
}
