// The titles of charts. Each states what its data shows.

import { greatest, least, max, mean, min } from 'd3-array';
import { at } from '../../base/collections.js';
import { formatPercent, formatShort, listAll, plural } from '../../base/format.js';
import type { Estimate } from '../../engine/statistics.js';
import type { Ledger } from '../../studies/simulate.js';
import { formatFlip } from '../text/figures.js';
import type { BarGroup } from './bars.js';
import type { Curve, CurvePanel } from './curves.js';
import type { MapGrid } from './map.js';
import type { MetricStyle } from './metrics.js';

export const lowerFirst = (text: string): string => text.replace(/^[A-Z](?![A-Z ])/, (letter) => letter.toLowerCase());
export const upperFirst = (text: string): string => text.replace(/^./, (letter) => letter.toUpperCase());
const figure = (metric: MetricStyle, value: number): string =>
  metric.isSaving ? formatPercent(value, 0) : metric.figure(value);
const nounOf = ({ title }: MetricStyle): string => `the ${lowerFirst(title)}`;

function known({ points }: Curve): { x: number; y: number; label?: string }[] {
  return points.flatMap(({ x, value, isFlip, label }) => (value && !isFlip ? { x, y: value.mean, label } : []));
}

/** How one line moves from its first point to its last, in each metric of the first facet. */
export function trendIn(panels: readonly CurvePanel[], line: number, xLabel: string): string | undefined {
  const own = panels.filter(({ heading }) => heading === at(panels, 0).heading).slice(0, 2);
  const { heading, curves } = at(own, 0);
  const xs = known(at(curves, line)).map(({ x }) => formatShort(x));
  const moves = own.flatMap(({ metric, curves: lines }) => {
    const ys = known(at(lines, line)).map(({ y }) => y);
    const [first, last] = [ys[0], ys.at(-1)];
    if (first === undefined || last === undefined) return [];
    const [from, to] = [figure(metric, first), figure(metric, last)];
    return `${nounOf(metric)} ${from === to ? `starts and ends at ${from}` : `${last > first ? 'rises' : 'falls'} from ${from} to ${to}`}`;
  });
  const where = `${lowerFirst(xLabel)} ${/^\w+s\b|tools/.test(xLabel) ? 'go' : 'goes'} from ${xs[0]} to ${xs.at(-1)}${heading && ` (${heading})`}`;
  return moves.length > 0 ? `Under ${at(curves, line).label}, ${moves.join(' while ')}, as ${where}` : undefined;
}

/** The best and the worst of several lines, each at its own best. */
export function contestIn({ metric, curves }: CurvePanel, xLabel: string): string | undefined {
  const better = ({ y }: { y: number }): number => (metric.isGain ? y : -y);
  const bests = curves.flatMap((curve) => {
    const point = greatest(known(curve), better);
    return point ? { ...point, name: curve.label } : [];
  });
  const [first, last] = [greatest(bests, better), least(bests, better)];
  if (!first || !last) return undefined;
  const place = `${lowerFirst(xLabel)}: ${first.label ?? formatShort(first.x)}`;
  const rival = last === first ? '' : `, against ${figure(metric, last.y)} at best for ${last.name}`;
  return `${upperFirst(nounOf(metric))} is ${metric.isGain ? 'highest' : 'lowest'} for ${first.name}, at ${figure(metric, first.y)} (${place})${rival}`;
}

export function thresholdIn({ metric, curves, heading }: CurvePanel): string | undefined {
  const [before, after] = curves.flatMap(({ points }) => points.filter(({ isFlip }) => isFlip));
  if (!before?.value || !after?.value) return undefined;
  const [under, over] = [before.value, after.value].map(({ mean }) => figure(metric, mean));
  return `auto:N is all or nothing: ${nounOf(metric)} is ${under} up to N = ${formatFlip(before.x)}, and ${over} past it${heading && ` (${heading})`}`;
}

/** The range of one metric: over the groups for the bar that does best, or else over the bars. */
export function rangeIn(
  groups: readonly BarGroup[],
  metrics: readonly MetricStyle[],
  column: number,
): string | undefined {
  const metric = at(metrics, column);
  const isOverGroups = groups.length > 1;
  const merit = (index: number): number | undefined =>
    mean(groups, ({ bars }) => (metric.isGain ? 1 : -1) * Object(bars[index]?.values[column]).mean);
  // Of bars that do equally well, the last is named.
  const main = greatest([...at(groups, 0).bars.keys()].reverse(), merit) ?? 0;
  const named = groups.flatMap(({ heading, bars }) =>
    (isOverGroups ? bars.slice(main, main + 1) : bars).flatMap(({ label, values }) =>
      typeof values[column] === 'object'
        ? { name: isOverGroups ? heading : label, y: (values[column] as Estimate).mean }
        : [],
    ),
  );
  const [low, high] = [least([...named].reverse(), ({ y }) => y), greatest(named, ({ y }) => y)];
  if (!low || !high) return undefined;
  const [from, to] = [low, high].map(({ name, y }) => `${figure(metric, y)} (${name})`);
  const subject = isOverGroups
    ? `Under ${at(groups, 0).bars[main]?.label}, ${nounOf(metric)}`
    : upperFirst(nounOf(metric));
  return low === high ? `${subject} is ${from}` : `${subject} runs from ${from} to ${to}`;
}

export function outcomesIn({ cells, policy, xLabel }: MapGrid): string {
  const count = (outcome: string): number => cells.filter((cell) => cell.outcome === outcome).length;
  const lastLoss = max(cells, ({ x, outcome }) => (outcome === 'loses' ? x : undefined));
  const isBounded = lastLoss !== undefined && lastLoss < (max(cells, ({ x }) => x) as number);
  const [losses, onlyFits] = [count('loses'), count('fits where eager does not')];
  const others = [onlyFits > 0 && `is the only one to fit in ${onlyFits}`, `loses in ${losses || 'none'}`].filter(
    (phrase) => phrase !== false,
  );
  const where = isBounded ? `. It loses only with ${formatShort(lastLoss)} or fewer ${lowerFirst(xLabel)}` : '';
  return `${upperFirst(policy)} ${listAll([`saves in ${count('saves')} of ${plural(cells.length, 'case')}`, ...others])}${where}`;
}

export function growthIn(ledgers: readonly Ledger[]): string {
  const compacts = ledgers.some(({ totals }) => totals?.compactions);
  const phrases = ledgers.map(({ policy, totals, requests }) => {
    if (!totals) return `does not fit under ${policy}`;
    const start = formatShort(
      min(requests, ({ contextTokens, depth }) => (depth === 0 ? contextTokens : undefined)) ?? 0,
    );
    return compacts
      ? `is compacted ${plural(totals.compactions, 'time')} under ${policy}`
      : `grows from ${start} to ${formatShort(totals.peakTokens)} tokens under ${policy}`;
  });
  return `The context ${listAll(phrases).replace(/(?<=.) is compacted/g, '')}`;
}
