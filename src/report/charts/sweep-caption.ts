import { at, unique } from '../../base/collections.js';
import { formatShort, listAll, listSome, plural } from '../../base/format.js';
import { variedAxes } from '../../settings/experiment.js';
import { assumptionsOf } from '../../studies/shared/assumptions.js';
import { contextOf } from '../../studies/shared/context.js';
import { type Cell, notesOn, type Sweep, seriesWhere } from '../../studies/sweep/sweep.js';
import { footnoteOf } from './study-charts.js';
import type { Caption } from './svg.js';

/** The caption for a chart of some of a sweep's cells: what they have in common, and all that they assume. */
export function sweepCaption(
  sweep: Sweep,
  cells: readonly Cell[],
  title: string,
  notes: readonly (string | false)[],
): Caption {
  const axes = cells.length > 1 ? variedAxes(sweep.experiment) : [];
  const varied = unique(axes.flatMap(({ values }) => values.flatMap(({ change }) => Object.keys(change))));
  const testbed = sweep.testbed(at(cells, cells.length - 1).index);
  const context = contextOf(testbed.scenario);
  const isConstant = (label: string): boolean =>
    cells.every(({ labels }) => labels[label] === at(cells, 0).labels[label]);
  const constant = (label: string, phrase: string): string[] => (isConstant(label) ? [phrase] : []);

  const servers = varied.includes('servers')
    ? []
    : sweep.experiment.axes.some(({ name }) => name === 'catalogSize')
      ? ['Tools sampled from real servers']
      : [listSome(context.servers, varied.includes('serverCount') ? 12 : 5) || 'No servers'];
  const subtitle = [
    ...servers,
    ...constant('tools', plural(context.toolCount, 'tool')),
    ...constant('client', context.client),
    ...constant('model', context.model),
    ...constant('window', `${formatShort(context.windowTokens)} window`),
  ];
  const windows = unique(cells.map(({ labels }) => `${labels.model} ${formatShort(Number(labels.window))}`));
  // lazy is hypothetical only by its search, which the cells' own notes name.
  const hypothetical = seriesWhere(cells, ({ series, result }) => result.hypothetical && series !== 'lazy');
  const remarks = [
    ...notes,
    !isConstant('window') && !varied.includes('window') && `Windows: ${windows.join(', ')}.`,
    hypothetical.length > 0 && `Hypothetical for this client in some or all cells: ${listAll(hypothetical)}.`,
    ...notesOn(cells),
  ];
  return {
    title,
    subtitle: subtitle.join('; '),
    footnote: footnoteOf(
      unique([...assumptionsOf(testbed, varied), ...cells.flatMap(({ units }) => units)]),
      remarks.filter((note) => note !== false),
    ),
  };
}
