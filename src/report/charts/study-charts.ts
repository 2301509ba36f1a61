import type { Comparison } from '../../studies/compare/compare.js';
import type { ResultContext } from '../../studies/shared/context.js';
import type { Simulation } from '../../studies/simulate.js';
import { describeScenario, describeServers } from '../text/answer.js';
import { labelledRows } from '../text/compare-remarks.js';
import { assumptionsLine } from '../text/layout.js';
import { drawBars } from './bars.js';
import { drawGrowth } from './growth.js';
import { metricStyle } from './metrics.js';
import { type Canvas, type Caption, LIGHT } from './svg.js';

export function footnoteOf(assumptions: readonly string[], notes: readonly string[]): string {
  return [...notes, 'Simulated with toolsim.', assumptionsLine(assumptions)].join(' ');
}

function captionOf(
  title: string,
  result: ResultContext & { readonly assumptions: readonly string[] },
  notes: readonly string[],
): Caption {
  return {
    title,
    subtitle: `${describeServers(result)}; ${describeScenario(result)}`,
    footnote: footnoteOf(result.assumptions, [...notes, ...result.notes]),
  };
}

export function comparisonChart(comparison: Comparison, canvas: Canvas = LIGHT): string {
  const bars = labelledRows(comparison);
  const notes = [
    'A black line is a 95% interval.',
    ...(bars.some(({ result }) => result.hypothetical) ? ['Some rows are hypothetical for this client.'] : []),
    ...comparison.policies.flatMap(({ policy, otherOutcome }) =>
      otherOutcome ? `${policy} is too close to its threshold to call.` : [],
    ),
  ];
  return drawBars(
    captionOf('What a session costs under each way of loading tools', comparison, notes),
    [{ heading: '', bars }],
    ['firstRequest', 'usd', 'usdSaved'].map(metricStyle),
    canvas,
  );
}

export function simulationChart(simulation: Simulation, canvas: Canvas = LIGHT): string {
  return drawGrowth(
    captionOf(`How the context grows in one session under ${simulation.policy}`, simulation, []),
    [simulation],
    canvas,
  );
}
