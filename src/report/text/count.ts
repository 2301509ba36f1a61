import { sort } from 'd3-array';
import { formatCount, formatPercent, formatUsd, plural } from '../../base/format.js';
import { toolKey } from '../../catalog/catalog.js';
import type { Count } from '../../studies/count.js';
import { assumptionsLine, bullets, paragraph, sections, table } from './layout.js';

export function formatCountReport(count: Count, top: number): string {
  const { totalTokens, overheadTokens, instructionTokens, monthly, windowTokens } = count;
  const largest = <T extends { readonly tokens: number }>(items: readonly T[]): T[] =>
    sort(items, ({ tokens }) => -tokens).slice(0, top || undefined);
  const share = (fraction: number): string => formatPercent(100 * fraction);
  const sent = count.tools.filter(({ dropped }) => !dropped);
  const [servers, tools] = [largest(count.servers), largest(sent)];
  const isCut = servers.length < count.servers.length || tools.length < sent.length;
  return sections(
    paragraph(`Definitions as ${count.client} sends them to ${count.model}`),
    table({
      headings: ['Server', 'Tools', 'Tokens', 'Share'],
      rows: [
        ...servers.map((server) => [
          server.name,
          formatCount(server.tools),
          formatCount(server.tokens),
          share(server.share),
        ]),
        [`All ${plural(count.servers.length, 'server')}`, formatCount(sent.length), formatCount(totalTokens), ''],
        ...(overheadTokens > 0 ? [['Preamble, once', '', formatCount(overheadTokens), '']] : []),
        ...(instructionTokens > 0 ? [['Instructions, under any policy', '', formatCount(instructionTokens), '']] : []),
      ],
    }),
    tools.length > 0 &&
      table({
        headings: ['Tool', 'Tokens', 'Share'],
        rows: tools.map((tool) => [toolKey(tool), formatCount(tool.tokens), share(tool.share)]),
      }),
    isCut && `These are the ${top} largest; --top 0 lists them all.`,
    paragraph(
      `Up front, the definitions${overheadTokens > 0 ? ' and preamble' : ''} take ${share((totalTokens + overheadTokens) / windowTokens)} of the window. ` +
        `At ${plural(monthly.requests, 'request')} a month they cost ${formatUsd(monthly.uncachedUsd)} uncached, or ${formatUsd(monthly.cachedUsd)} if always read from the cache.`,
    ),
    bullets(count.notes),
    paragraph(assumptionsLine(count.assumptions)),
  );
}
