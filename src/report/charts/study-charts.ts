import { sort } from 'd3-array';
import { loadPlot } from '#runtime';
import { unique } from '../../base/collections.js';
import { formatPercent, formatShort, formatUsd, listAll, listSome, plural } from '../../base/format.js';
import { EAGER } from '../../policies/eager.js';
import { flagOf } from '../../settings/settings.js';
import type { Comparison } from '../../studies/compare/compare.js';
import type { Sensitivity } from '../../studies/compare/sensitivity.js';
import type { Replay } from '../../studies/replay/replay.js';
import type { Assumed } from '../../studies/shared/assumptions.js';
import type { ResultContext } from '../../studies/shared/context.js';
import type { Simulation } from '../../studies/simulate.js';
import { describeServers, isThere } from '../text/answer.js';
import { labelledRows } from '../text/compare-remarks.js';
import { formatSwingValue, savingSpan } from '../text/sensitivity.js';
import { type Bar, drawBars } from './bars.js';
import { type Canvas, LIGHT } from './canvas.js';
import { growthIn, upperFirst } from './findings.js';
import { type Caption, frame } from './frame.js';
import { drawGrowth } from './growth.js';
import { figureOf, metricStyle } from './metrics.js';
import { LOSS_COLOR, PALETTE, policyStyle } from './styles.js';

export const GROWTH_SUBTITLE = 'Tokens in each request of one session, with ▼ at each search';

export function footerOf(facts: readonly string[]): string {
  return `Simulated with toolsim${facts.length > 0 ? ': ' : ''}${facts.join(', ')}.`;
}

export function describeUnknown(servers: readonly { readonly name: string }[]): string[] {
  return servers.length > 0
    ? [`The size of ${listSome(servers.map(({ name }) => name))} is unknown, and is taken to be typical.`]
    : [];
}

export const CHANCE_NOTE = 'Bands and whiskers show chance alone (95%), and not the error of any assumption.';
const MOST_SERVERS_NAMED = 24;

/** The end of a footer: the servers, and the date of the prices. */
export function sourcesOf(servers: readonly string[], dates: readonly (string | null | undefined)[]): string {
  const known = sort(unique(dates.filter(isThere)));
  return ` Servers: ${listSome(servers, MOST_SERVERS_NAMED) || 'none'}.${known.length > 0 ? ` Prices as of ${listAll(known)}.` : ''}`;
}

function captionOf(
  title: string,
  drawn: string,
  result: ResultContext & Assumed,
  notes: readonly string[] = [],
): Caption {
  const { client, model, windowTokens, cache, search, changedSettings, servers, unknownServers } = result;
  return {
    title,
    subtitle: `${drawn}, for ${describeServers(result)}.`,
    notes: [...describeUnknown(result.unknownServers), ...notes],
    footer:
      footerOf([
        client,
        model,
        `${formatShort(windowTokens)} window`,
        `cache ${cache}`,
        `${search} search`,
        ...changedSettings,
      ]) + sourcesOf([...servers, ...unknownServers.map(({ name }) => name)], [result.pricesAsOf]),
  };
}

/** The comparison as bars or, where it has them, the swings of its assumptions. */
export function comparisonChart(comparison: Comparison, canvas: Canvas = LIGHT): string {
  if (comparison.sensitivity) return sensitivityChart(comparison, comparison.sensitivity, canvas);
  const rows = labelledRows(comparison);
  const fails = rows.some(({ result }) => result.failedShare);
  const metrics = ['firstRequest', 'usd', 'usdSaved', ...(fails ? ['failedShare'] : [])].map(metricStyle);
  const bars = rows.map(({ label, result }) => ({
    label,
    color: policyStyle(result).color,
    values: metrics.map((metric) => figureOf(metric, result)),
  }));
  const best = rows.find(({ result }) => result.isBest);
  const eager = rows.find(({ result }) => result.kind === EAGER.kind && !result.isBest)?.result.usdPerSession;
  const title = best
    ? `${upperFirst(best.label)} is best, at ${formatUsd(best.result.usdPerSession ?? 0)} a session${eager ? `, against ${formatUsd(eager)} for eager` : ''}`
    : 'No policy can run these sessions';
  const notes = rows.flatMap(({ label, result }) => [
    ...(result.hypothetical
      ? [`The figures for ${label} are hypothetical, since this client has no such setting.`]
      : []),
    ...(result.otherOutcome ? [`${label} is too close to its threshold to call.`] : []),
  ]);
  const drawn = 'A session under each way of loading tools';
  return drawBars(
    captionOf(title, drawn, comparison, [...notes, CHANCE_NOTE]),
    [{ heading: '', bars }],
    metrics,
    canvas,
  );
}

function sensitivityChart(comparison: Comparison, sensitivity: Sensitivity, canvas: Canvas): string {
  const { Plot } = loadPlot();
  const { swings, savingPercent } = sensitivity;
  const ends = swings.flatMap(({ setting, low, high }) =>
    [low, high].flatMap((end, side) => {
      const [x, other] = [end.savingPercent, (side ? low : high).savingPercent ?? savingPercent ?? 0];
      return x === null
        ? []
        : { y: flagOf(setting), x, text: formatSwingValue(end.value), isLeft: x < other || (x === other && !side) };
    }),
  );
  const labels = [true, false].map((isLeft) =>
    Plot.text(
      ends.filter((end) => end.isLeft === isLeft),
      { x: 'x', y: 'y', text: 'text', textAnchor: isLeft ? 'end' : 'start', dx: isLeft ? -5 : 5 },
    ),
  );
  const options = {
    height: 28 * swings.length + 50,
    marginLeft: 150,
    marginTop: 4,
    marginBottom: 42,
    x: {
      inset: 52,
      label: "Share of eager's cost that lazy saves",
      labelAnchor: 'center',
      labelArrow: 'none',
      labelOffset: 38,
      tickFormat: (percent: number) => formatPercent(percent, 0),
    } as const,
    y: { label: null, tickSize: 0, domain: swings.map(({ setting }) => flagOf(setting)) },
    marks: [
      Plot.ruleX([0], { stroke: canvas.muted }),
      Plot.ruleY(ends, {
        y: 'y',
        x1: savingPercent ?? 0,
        x2: 'x',
        strokeWidth: 16,
        stroke: ({ x }) => (x < 0 ? LOSS_COLOR : PALETTE.sky),
      }),
      Plot.ruleX([savingPercent ?? 0]),
      ...labels,
    ],
  };
  const title = `As each assumption swings, lazy saves from ${savingSpan(sensitivity)}`;
  const drawn = 'The saving against eager, with each assumption at its two ends';
  return frame(captionOf(title, drawn, comparison), { panels: [{ options }], columns: 1 }, canvas);
}

export function simulationChart(simulation: Simulation, canvas: Canvas = LIGHT): string {
  return drawGrowth(captionOf(growthIn([simulation]), GROWTH_SUBTITLE, simulation), [simulation], canvas);
}

const MOST_SERVERS_DRAWN = 15;

/** What each server cost in a history. */
export function replayChart(
  { servers, builtinsUsd, toolsUsd, billed, sessions, period }: Replay,
  canvas: Canvas = LIGHT,
): string {
  const barOf = (label: string, usd: number | null, color: string): Bar => ({
    label,
    color,
    values: [usd === null ? 'unknown' : { mean: usd, low: null, high: null }],
  });
  const bars = [
    barOf('Built-in tools', builtinsUsd, PALETTE.grey),
    ...servers
      .slice(0, MOST_SERVERS_DRAWN)
      .map(({ server, usd, sessionsUsed }) => barOf(server, usd, sessionsUsed > 0 ? PALETTE.blue : PALETTE.orange)),
  ];
  const caption = {
    title:
      toolsUsd === null || !billed.usd
        ? 'What tools cost is not known'
        : `Tools took ${formatUsd(toolsUsd)} of ${formatUsd(billed.usd)}, or ${formatPercent((100 * toolsUsd) / billed.usd)} of the bill`,
    subtitle: 'What removing each server would have saved. Those in orange were never used.',
    notes:
      servers.length > MOST_SERVERS_DRAWN
        ? [`These are the ${MOST_SERVERS_DRAWN} costliest of ${servers.length} servers.`]
        : [],
    footer: footerOf([
      plural(sessions, 'session'),
      ...(period ? [`${period.from} to ${period.to}`] : []),
      'at list prices',
    ]),
  };
  return drawBars(caption, [{ heading: '', bars }], [{ ...metricStyle('usd'), label: 'US dollars' }], canvas);
}
