import { greatest } from 'd3-array';
import { formatCount, formatUsd, plural } from '../../base/format.js';
import type { LedgerRow } from '../../engine/ledger.js';
import { COMPONENTS, type Components } from '../../policies/plan.js';
import type { Simulation } from '../../studies/simulate.js';
import { formatAnswer, type Style, subjectOf } from './answer.js';
import { describeHypothetical, formatSeconds, tokensOnlyAnswer } from './figures.js';

export const COMPONENT_LABELS: Readonly<Record<keyof Components, string>> = {
  system: 'system',
  builtins: 'built-ins',
  names: 'names',
  upFront: 'up-front definitions',
  loaded: 'loaded definitions',
  conversation: 'conversation',
};

function describeRequest({ kind, tool, depth }: LedgerRow): string {
  return `${'>'.repeat(depth)}${kind} ${tool?.replace(/^.*\//, '') ?? ''}`;
}

export function formatSimulation(simulation: Simulation, style: Style = {}): string {
  const { requests, totals, infeasible, policy, deferred } = simulation;
  if (simulation.unpriced && requests[0])
    return formatAnswer(tokensOnlyAnswer(simulation, requests[0].contextTokens), style);
  const main = requests.filter(({ depth }) => depth === 0);
  const moments = [main[0], greatest(main, (row) => row.contextTokens), main.at(-1)].filter((row) => row !== undefined);
  const usage = (
    row: Omit<LedgerRow, 'turn' | 'kind' | 'depth' | 'seconds' | 'waitSeconds' | 'components'>,
  ): string[] => [
    ...[row.contextTokens, row.inputTokens, row.cacheWriteTokens, row.cacheReadTokens, row.outputTokens].map(
      formatCount,
    ),
    formatUsd(row.usd, 4),
  ];
  const ledger = requests.map((row) => [String(row.turn), describeRequest(row), ...usage(row)]);
  const total = totals && [
    '',
    'total',
    ...usage({ ...totals, inputTokens: totals.contextTokens - totals.cacheWriteTokens - totals.cacheReadTokens }),
  ];
  const outcome = totals
    ? `This session costs ${formatUsd(totals.usd)} under ${policy}, which ${deferred ? 'defers' : 'does not defer'}. It makes ${plural(totals.requests, 'request')}, with ${plural(totals.searches, 'search', 'searches')} and ${plural(totals.compactions, 'compaction')}, and waits ${formatSeconds(totals.waitSeconds)}.`
    : `Infeasible under ${policy}: ${infeasible}.`;
  return formatAnswer(
    {
      title: 'One session',
      subject: subjectOf(simulation),
      headline: [outcome],
      tables: [
        ledger.length > 0 && {
          headings: ['Turn', 'Request', 'Context', 'Uncached', 'Written', 'Read', 'Output', 'Cost'],
          rows: total ? [...ledger, total] : ledger,
          textColumns: 2,
          elasticColumn: 1,
        },
        moments.length > 0 && {
          headings: ['Context', 'First', 'Peak', 'Last'],
          rows: [
            ...COMPONENTS.map((name) => [
              COMPONENT_LABELS[name],
              ...moments.map(({ components }) => formatCount(components[name])),
            ]),
            ['total', ...moments.map(({ contextTokens }) => formatCount(contextTokens))],
          ],
        },
      ],
      legend: requests.length > main.length && "> marks a subagent's request.",
      remarks: [
        totals &&
          totals.misses > 0 &&
          `${plural(totals.misses, 'search', 'searches')} missed. ${plural(totals.unfound, 'need')} never found, and still charged.`,
        simulation.hypothetical && describeHypothetical([policy], simulation.client),
        ...simulation.notes,
      ],
      result: simulation,
    },
    style,
  );
}
