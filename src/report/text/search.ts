import { sum } from 'd3-array';
import { formatCount, formatPercent, plural } from '../../base/format.js';
import type { Recall, SearchResult } from '../../studies/search.js';
import { safeText } from '../safe-text.js';
import { bullets, paragraph, sections, table } from './layout.js';

const MOST_MISSES_LISTED = 20;

export function formatSearch({ matches = [], matchTokens = [], search, toolCount, notes }: SearchResult): string {
  const searched = `${search} search over ${plural(toolCount, 'server tool')}`;
  return sections(
    matches.length > 0
      ? `${searched}; loading these adds ${plural(sum(matchTokens), 'token')}.`
      : `${searched}: no match.`,
    matches
      .map(
        ({ tool_name }, index) =>
          `${String(index + 1).padStart(3)}  ${formatCount(matchTokens[index] ?? 0).padStart(6)}  ${safeText(tool_name)}`,
      )
      .join('\n'),
    bullets(notes),
  );
}

export function formatRecall(result: Recall): string {
  const { recall, limit, queries, meanReciprocalRank, medianRank, rankDepth, invalidQueries, missed } = result;
  const rank =
    medianRank === null ? '' : `, and the median rank is ${medianRank} among those found in the top ${rankDepth}`;
  return sections(
    paragraph(
      `${result.search} search finds ${formatPercent(100 * recall)} of the expected tools in its top ${limit}, over ${plural(queries, 'query', 'queries')}. The mean reciprocal rank is ${meanReciprocalRank.toFixed(3)}${rank}.`,
    ),
    missed.length > 0 &&
      table({
        headings: ['Missed', 'Times', 'Of'],
        rows: missed
          .slice(0, MOST_MISSES_LISTED)
          .map((tool) => [tool.tool, formatCount(tool.misses), formatCount(tool.queries)]),
      }),
    bullets([
      missed.length > MOST_MISSES_LISTED && `--json lists all ${formatCount(missed.length)} tools that were missed.`,
      invalidQueries > 0 &&
        `The API would refuse ${plural(invalidQueries, 'query', 'queries')} as too long or invalid; they count as misses.`,
      ...result.notes,
    ]),
  );
}
