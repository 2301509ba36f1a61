import { sum } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { formatCount, formatShort, listAll, plural } from '../../base/format.js';
import { namesIn } from '../../catalog/catalog.js';
import { lookUpModel } from '../../providers/providers.js';
import { variedSettings } from '../../settings/experiment.js';
import { changedSettings, STATED_APART } from '../../studies/shared/assumptions.js';
import {
  type Cell,
  describeFailures,
  describeHypothetical,
  type Sweep,
  seriesWhere,
} from '../../studies/sweep/sweep.js';
import type { Caption } from './frame.js';
import { describeUnknown, footerOf, sourcesOf } from './study-charts.js';

/** What a chart of some of a sweep's cells must say besides its finding. The manifest has the rest. */
export function sweepCaption(sweep: Sweep, cells: readonly Cell[], drawn: string): Omit<Caption, 'title'> {
  const { scenario, settings } = sweep.testbed(at(cells, cells.length - 1).index);
  const { catalog } = scenario.toolset;
  const constant = (label: string, phrase: (value: string | number) => string = String): string[] => {
    const values = unique(cells.map(({ labels }) => labels[label] ?? ''));
    return values.length === 1 ? [phrase(at(values, 0))] : [];
  };
  const isSampled = sweep.experiment.axes.some(({ name }) => name === 'catalogSize');
  const servers = isSampled
    ? ['tools sampled from real servers']
    : constant('tools', (count) => plural(Number(count), 'tool'));
  const listed = [...sweep.catalogs.values()];
  const pooled = sum(
    listed.flatMap((own) => own.servers),
    ({ tools }) => tools.length,
  );
  const isOutgrown = isSampled && cells.some(({ labels }) => Number(labels.catalogSize) > pooled);
  const names = [
    ...unique(listed.flatMap(namesIn)),
    ...(isOutgrown ? [`and past ${formatCount(pooled)} tools other bundled ones`] : []),
  ];
  const searches = unique(cells.map(({ labels }) => String(labels.search)));
  const { question } = sweep.experiment;
  const near = seriesWhere(cells, ({ result }) => result.isNearThreshold);

  return {
    subtitle: `${question ? `${question} ` : ''}${drawn}${servers.map((phrase) => `, for ${phrase}`).join('')}.`,
    notes: [
      ...describeUnknown(catalog.missing),
      ...describeHypothetical(cells),
      ...(near.length > 0 ? [`In some cases ${listAll(near)} is too close to its threshold to call.`] : []),
      ...describeFailures(cells),
      ...(settings.preset === 'chat' ? ['The chat workload is assumed.'] : []),
    ],
    footer:
      footerOf([
        ...constant('client'),
        ...constant('model'),
        ...constant('window', (tokens) => `${formatShort(Number(tokens))} window`),
        ...constant('cache', (cache) => `cache ${cache}`),
        ...constant('turns', (turns) => plural(Number(turns), 'turn')),
        `${listAll(searches)} search`,
        ...changedSettings(settings, [...STATED_APART, 'turns', ...variedSettings(sweep.experiment)]),
      ]) +
      sourcesOf(
        names,
        cells.map(({ labels }) => lookUpModel(String(labels.model))?.asOf),
      ),
  };
}
