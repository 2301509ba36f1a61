import { sort } from 'd3-array';
import { InputError, suggest } from '../../base/error.js';
import { foldKey } from '../../base/values.js';
import {
  type ChartRequest,
  DEFINITION_TOKENS,
  type Experiment,
  isNumeric,
  variedAxes,
} from '../../settings/experiment.js';

const FILE_STEMS = { curves: 'savings', bars: 'savings', map: 'break-even', growth: 'growth' };

/** The name of each chart's files, without the ending. */
export function chartNames(charts: readonly ChartRequest[]): string[] {
  const stems = charts.map(({ type }) => FILE_STEMS[type]);
  return stems.map((stem, index) => {
    const earlier = stems.slice(0, index).filter((other) => other === stem).length;
    return earlier === 0 ? stem : `${stem}-${earlier + 1}`;
  });
}

/** The charts that an experiment asks for, or those that suit its axes, with the axes of each filled in and checked. */
export function planCharts(experiment: Experiment): ChartRequest[] {
  const varied = variedAxes(experiment);
  const numeric = sort(varied.filter(isNumeric), ({ values }) => -values.length).map(({ name }) => name);
  const suited: ChartRequest[] = [
    { type: numeric.length > 0 ? 'curves' : 'bars' },
    ...(numeric.length > 1 ? [{ type: 'map' } as const] : []),
  ];
  return (experiment.charts ?? suited).map((chart, index) => {
    const axis = (given: string | undefined, known: readonly string[]): string => {
      const name = given === undefined ? known[0] : known.find((candidate) => foldKey(candidate) === foldKey(given));
      if (name) return name;
      throw new InputError(
        `charts[${index}]`,
        `${given ?? `a ${chart.type} chart`} needs an axis that varies${given ? ' under that name' : ''}`,
        suggest(given ?? '', known),
      );
    };
    const x = chart.type === 'curves' || chart.type === 'map' ? axis(chart.x, numeric) : undefined;
    const others = (names: readonly string[]): string[] => names.filter((name) => name !== x);
    return {
      title: index === 0 ? experiment.title : undefined,
      across: x === 'serverCount' && chart.type === 'curves' ? DEFINITION_TOKENS : undefined,
      ...chart,
      x,
      y: chart.type === 'map' ? axis(chart.y, others(numeric)) : undefined,
      lines: chart.lines && axis(chart.lines, others(varied.map(({ name }) => name))),
    };
  });
}
