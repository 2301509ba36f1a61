import { sum } from 'd3-array';
import { formatCount, formatPercent, plural } from '../../base/format.js';
import type { Recall, SearchResult } from '../../studies/search.js';
import { formatAnswer } from './answer.js';

const MOST_MISSES_LISTED = 20;

export function formatSearch({ matches = [], matchTokens = [], search, toolCount, notes }: SearchResult): string {
  const searched = `${search} search over ${plural(toolCount, 'server tool')}`;
  return formatAnswer({
    title: 'One search',
    subject: [],
    headline: [
      matches.length > 0
        ? `${searched}; loading these adds ${plural(sum(matchTokens), 'token')}.`
        : `${searched}: no match.`,
    ],
    tables: [
      matches.length > 0 && {
        headings: ['Match', 'Tokens'],
        widestCell: 70,
        rows: matches.map(({ tool_name }, index) => [tool_name, formatCount(matchTokens[index] ?? 0)]),
      },
    ],
    remarks: notes,
  });
}

export function formatRecall(result: Recall): string {
  const { recall, limit, queries, meanReciprocalRank, medianRank, rankDepth, invalidQueries, missed } = result;
  const rank =
    medianRank === null ? '' : `, and the median rank is ${medianRank} among those found in the top ${rankDepth}`;
  return formatAnswer({
    title: 'How often a search finds its tool',
    subject: [],
    headline: [
      `${result.search} search finds ${formatPercent(100 * recall)} of the expected tools in its top ${limit}, over ${plural(queries, 'query', 'queries')}. The mean reciprocal rank is ${meanReciprocalRank.toFixed(3)}${rank}.`,
    ],
    tables: [
      missed.length > 0 && {
        headings: ['Missed', 'Times', 'Of'],
        rows: missed
          .slice(0, MOST_MISSES_LISTED)
          .map((tool) => [tool.tool, formatCount(tool.misses), formatCount(tool.queries)]),
      },
    ],
    remarks: [
      missed.length > MOST_MISSES_LISTED && `--json lists all ${formatCount(missed.length)} tools that were missed.`,
      invalidQueries > 0 &&
        `The API would refuse ${plural(invalidQueries, 'query', 'queries')} as too long or invalid; they count as misses.`,
      ...result.notes,
    ],
  });
}
