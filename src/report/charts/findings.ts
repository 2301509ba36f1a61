// The titles of charts. Each is a sentence that is true of everything drawn.

import { greatest, groups, least, max, mean, min } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { formatPercent, formatRough, listAll, plural } from '../../base/format.js';
import type { Estimate } from '../../engine/statistics.js';
import type { Ledger } from '../../studies/simulate.js';
import { formatFlip } from '../text/figures.js';
import type { BarGroup } from './bars.js';
import type { CurvePanel } from './curves.js';
import type { MapGrid } from './map.js';
import type { MetricStyle } from './metrics.js';

export const lowerFirst = (text: string): string => text.replace(/^[A-Z](?![A-Z ])/, (letter) => letter.toLowerCase());
export const upperFirst = (text: string): string => text.replace(/^(?!auto:)./, (letter) => letter.toUpperCase());

/** Says where on an axis a value is, as "in 2-turn sessions" does. */
export type Where = (value: number) => string;

/** A figure, and the words for where it is found. */
interface Spot {
  readonly y: number;
  readonly place: string;
}

const figure = (metric: MetricStyle, value: number): string =>
  metric.isSaving ? formatPercent(value, Math.abs(value) < 0.95 ? 1 : 0) : metric.figure(value);
const ofWhat = (metric: MetricStyle): string =>
  metric.isSaving && metric.label.includes('tokens') ? ' of the tokens' : '';

/** The best and the worst of some figures, which between them bound all the others. */
function extremesIn(subject: string, metric: MetricStyle, spots: readonly Spot[]): string | undefined {
  const [low, high] = [least(spots, ({ y }) => y), greatest(spots, ({ y }) => y)];
  if (!low || !high) return undefined;
  const [from, to] = [low, high].map(({ y }) => figure(metric, Math.abs(y)));
  const isLevel = figure(metric, low.y) === figure(metric, high.y);
  if (!metric.isGain) {
    const noun = upperFirst(`${subject && `under ${subject}, `}the ${lowerFirst(metric.title)}`);
    return isLevel
      ? `${noun} is ${from} throughout`
      : `${noun} is lowest ${low.place} (${figure(metric, low.y)}), and highest ${high.place} (${figure(metric, high.y)})`;
  }
  const name = upperFirst(subject);
  if (isLevel)
    return low.y < 0 ? `${name} costs ${from} more throughout` : `${name} saves ${from}${ofWhat(metric)} throughout`;
  if (high.y <= 0) return `${name} never saves, and costs up to ${from} more ${low.place}`;
  return low.y < 0
    ? `${name} saves up to ${to}${ofWhat(metric)} ${high.place}, but costs ${from} more ${low.place}`
    : `${name} saves as much as ${to}${ofWhat(metric)} ${high.place}, and as little as ${from} ${low.place}`;
}

/**
 * The range of the first metric, over every panel of it.
 * @param line The one policy to speak of, or undefined where the lines are an axis of their own.
 */
export function rangeOfCurves(
  panels: readonly CurvePanel[],
  subject: string,
  line: number | undefined,
  where: Where,
): string | undefined {
  const { metric } = at(panels, 0);
  const spots = panels
    .filter((panel) => panel.metric === metric)
    .flatMap(({ heading, curves }) =>
      (line === undefined ? curves : [at(curves, line)]).flatMap(({ label, points }) =>
        points.flatMap(({ x, setting = x, value, isFlip }) => {
          const place = [line === undefined && `for ${label}`, where(setting), heading && `(${heading})`]
            .filter(Boolean)
            .join(' ');
          return value && !isFlip ? { y: value.mean, place } : [];
        }),
      ),
    );
  return extremesIn(subject, metric, spots);
}

/** Where the last line that flips once does so, in each panel. */
export function flipsIn(panels: readonly CurvePanel[]): string | undefined {
  const own = panels.filter(({ metric }) => metric === at(panels, 0).metric);
  const flips = own.flatMap(({ heading, curves }) =>
    curves.flatMap(({ label, points }) =>
      unique(points.flatMap(({ x, isFlip }) => (isFlip ? x : []))).map((x) => ({ label, heading, x })),
    ),
  );
  const [label, places] = groups(flips, (flip) => flip.label).findLast(([, all]) => all.length === own.length) ?? [];
  const amounts = places?.map(
    ({ x, heading }, index) => `${formatRough(x)}${index === 0 ? ' tokens' : ''}${heading && ` with ${heading}`}`,
  );
  return amounts && `${label} defers nothing until tools reach ${amounts.join(', or ')}`;
}

export function thresholdIn(panels: readonly CurvePanel[]): string | undefined {
  const { metric, curves, heading } = at(panels, 0);
  const [before, after] = curves.flatMap(({ points }) => points.filter(({ isFlip }) => isFlip));
  if (!before?.value || !after?.value) return undefined;
  const [under, over] = [before.value, after.value].map(({ mean }) => figure(metric, mean));
  const [flip, place] = [`N = ${formatFlip(before.x)}`, heading && ` (${heading})`];
  return metric.isGain && before.value.mean > 0 && after.value.mean <= 0
    ? `auto:N saves ${under} up to ${flip}, and nothing above it${place}`
    : `The ${lowerFirst(metric.title)} is ${under} up to ${flip}, and ${over} above it${place}`;
}

/** The range of one metric: over the groups for the bar that does best, or else over the bars. */
export function rangeIn(
  groupsOfBars: readonly BarGroup[],
  metrics: readonly MetricStyle[],
  column: number,
): string | undefined {
  const metric = at(metrics, column);
  const { bars: firstBars } = at(groupsOfBars, 0);
  const isOverGroups = groupsOfBars.length > 1;
  const merit = (index: number): number | undefined =>
    mean(groupsOfBars, ({ bars }) => (metric.isGain ? 1 : -1) * Object(bars[index]?.values[column]).mean);
  // Of bars that do equally well, the last is named.
  const main = greatest([...firstBars.keys()].reverse(), merit) ?? 0;
  const spots = groupsOfBars.flatMap(({ heading, bars }) =>
    (isOverGroups ? bars.slice(main, main + 1) : bars).flatMap(({ label, values }) =>
      typeof values[column] === 'object'
        ? { place: isOverGroups ? `with ${heading}` : `under ${label}`, y: (values[column] as Estimate).mean }
        : [],
    ),
  );
  const named = isOverGroups && (metric.isGain || firstBars.length > 1) ? firstBars[main]?.label : undefined;
  return extremesIn(named ?? (metric.isGain ? 'deferring' : ''), metric, spots);
}

export function outcomesIn({ cells, policy, metric }: MapGrid, whereX: Where, whereY: Where): string | undefined {
  const lastDoubt = max(cells, ({ x, outcome }) =>
    outcome === 'saves' || outcome === 'fits where eager does not' ? undefined : x,
  );
  const safe = min(cells, ({ x }) => (lastDoubt !== undefined && x > lastDoubt ? x : undefined));
  const worst = least(cells, ({ value }) => value);
  if (safe !== undefined && metric.isGain && worst?.value !== undefined && worst.value < 0)
    return `${upperFirst(policy)} pays off ${whereX(safe)} or more, but can cost ${figure(metric, -worst.value)} more ${whereX(worst.x)}`;
  const spots = cells.flatMap(({ x, y, value }) =>
    value === undefined ? [] : { y: value, place: `${whereX(x)} ${whereY(y)}` },
  );
  return extremesIn(policy, metric, spots);
}

export function growthIn(ledgers: readonly Ledger[]): string {
  const compacts = ledgers.some(({ totals }) => totals?.compactions);
  const times = (count: number): string => ['not at all', 'once', 'twice'][count] ?? plural(count, 'time');
  const phrases = ledgers.map(({ policy, totals, requests }) => {
    if (!totals) return `does not fit under ${policy}`;
    const start = min(requests, ({ contextTokens, depth }) => (depth === 0 ? contextTokens : undefined)) ?? 0;
    return compacts
      ? `is compacted ${times(totals.compactions)} under ${policy}`
      : `grows from ${formatRough(start)} to ${formatRough(totals.peakTokens)} tokens under ${policy}`;
  });
  return `The context ${listAll(phrases).replace(/(?<=.) is compacted/g, '')}`;
}
