import { at, unique } from '../../base/collections.js';
import { formatShort, listAll, listSome, plural } from '../../base/format.js';
import { variedSettings } from '../../settings/experiment.js';
import { changedSettings } from '../../studies/shared/assumptions.js';
import { type Cell, describeFailures, type Sweep, seriesWhere } from '../../studies/sweep/sweep.js';
import type { Caption } from './frame.js';
import { describeUnknown, footerOf } from './study-charts.js';

/** What a chart of some of a sweep's cells must say besides its finding. The manifest has the rest. */
export function sweepCaption(sweep: Sweep, cells: readonly Cell[], drawn: string): Omit<Caption, 'title'> {
  const { scenario, settings } = sweep.testbed(at(cells, cells.length - 1).index);
  const { catalog } = scenario.toolset;
  const constant = (label: string, phrase: (value: string | number) => string = String): string[] => {
    const values = unique(cells.map(({ labels }) => labels[label] ?? ''));
    return values.length === 1 ? [phrase(at(values, 0))] : [];
  };
  const names =
    listSome(
      catalog.servers.map(({ name }) => name),
      5,
    ) || 'no servers';
  const servers = sweep.experiment.axes.some(({ name }) => name === 'catalogSize')
    ? ['tools sampled from real servers']
    : constant('tools', (count) => `${names} (${plural(Number(count), 'tool')})`);
  const near = seriesWhere(cells, ({ result }) => result.isNearThreshold);
  const hypothetical = seriesWhere(cells, ({ result }) => result.hypothetical);
  return {
    subtitle: `${drawn}${servers.map((phrase) => `, for ${phrase}`).join('')}.`,
    notes: [
      ...describeUnknown(catalog.missing),
      ...(hypothetical.length > 0
        ? [`Some or all of ${listAll(hypothetical)} is hypothetical: the client lacks that policy or search.`]
        : []),
      ...(near.length > 0 ? [`In some cases ${listAll(near)} is too close to its threshold to call.`] : []),
      ...describeFailures(cells),
      ...(settings.preset === 'chat' ? ['The chat workload is assumed.'] : []),
    ],
    footer: footerOf([
      ...constant('client'),
      ...constant('model'),
      ...constant('window', (tokens) => `${formatShort(Number(tokens))} window`),
      ...constant('cache', (cache) => `cache ${cache}`),
      ...constant('turns', (turns) => plural(Number(turns), 'turn')),
      ...changedSettings(settings, [
        'client',
        'model',
        'window',
        'cache',
        'turns',
        'warmPrefix',
        ...variedSettings(sweep.experiment),
      ]),
    ]),
  };
}
