import { at, unique } from '../../base/collections.js';
import { formatShort, listAll, plural } from '../../base/format.js';
import { lookUpModel } from '../../providers/providers.js';
import { variedSettings } from '../../settings/experiment.js';
import { changedSettings, STATED_APART } from '../../studies/shared/assumptions.js';
import { type Cell, describeFailures, type Sweep, seriesWhere } from '../../studies/sweep/sweep.js';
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
  const names = unique(
    [...sweep.catalogs.values()].flatMap(({ servers: known, missing }) =>
      [...known, ...missing].map(({ name }) => name),
    ),
  );
  const searches = unique(cells.map(({ labels }) => String(labels.search)));
  const { question } = sweep.experiment;
  const near = seriesWhere(cells, ({ result }) => result.isNearThreshold);
  const hypothetical = seriesWhere(cells, ({ result }) => result.hypothetical);
  return {
    subtitle: `${question ? `${question} ` : ''}${drawn}${servers.map((phrase) => `, for ${phrase}`).join('')}.`,
    notes: [
      ...describeUnknown(catalog.missing),
      ...(hypothetical.length > 0 ? [describeHypothetical(cells)] : []),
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

/** Names what the client cannot be set to: a search, or a whole policy. */
function describeHypothetical(cells: readonly Cell[]): string {
  const names = cells.flatMap(({ rows, labels }) =>
    rows.flatMap(({ series, result }) =>
      result.hypothetical ? (result.deferred ? `${series} with ${labels.search} search` : series) : [],
    ),
  );
  return `The figures for ${listAll(unique(names))} are hypothetical, since the client has no such setting.`;
}
