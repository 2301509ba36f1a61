import type { Command } from 'commander';
import { unique } from '../../base/collections.js';
import { InputError } from '../../base/error.js';
import { loadOtherSetups } from '../../files/catalogs.js';
import { loadRankings } from '../../files/queries.js';
import { comparisonChart } from '../../report/charts/study-charts.js';
import { comparisonCsv } from '../../report/csv.js';
import { formatComparison } from '../../report/text/compare.js';
import { findSearch } from '../../search/searches.js';
import { compare } from '../../studies/compare/compare.js';
import { summarise } from '../../studies/compare/other-clients.js';
import { checkExports, type ExportFlags, exportFlags, writeExports } from '../exports.js';
import {
  CATALOG_HELP,
  describe,
  markdownFlag,
  policiesFlag,
  readStudy,
  type SharedFlags,
  sessionFlags,
  withoutFlag,
} from '../flags.js';
import { report } from '../terminal.js';

type Flags = SharedFlags &
  ExportFlags & {
    readonly search?: string;
    readonly policies?: readonly string[];
    readonly current?: string;
    readonly sensitivity?: boolean;
  };

export function define(command: Command): void {
  describe(
    command,
    'what your tools cost under each way of loading them, with a verdict',
    'compare',
    'compare github slack sentry grafana',
    'compare .mcp.json --turns 20 --search select,bm25,regex',
  );
  policiesFlag(command)
    .argument('[CATALOG...]', CATALOG_HELP)
    .option('--current <POLICY>', 'the policy that you use now, to price a change')
    .option('--sensitivity', 'swing each assumption, and show where the verdict flips')
    .option('--script <FILE>', 'one written session, in place of generated ones');
  sessionFlags(withoutFlag(exportFlags(markdownFlag(command)))).action(run);
}

async function run(sources: readonly string[], flags: Flags): Promise<void> {
  const [search, ...named] = unique(flags.search?.split(',').map((name) => findSearch(name).name) ?? []);
  const { catalog, options, inputs } = readStudy(sources, { ...flags, search, rankings: undefined });
  const otherSearches = [...named, ...(flags.rankings === undefined ? [] : [loadRankings(flags.rankings, inputs)])];
  checkExports(flags, inputs);
  const comparison = compare(catalog, {
    ...options,
    policies: flags.policies,
    current: flags.current,
    otherSearches,
    sensitivity: flags.sensitivity,
  });
  if (comparison.unpriced && flags.chart !== undefined)
    throw new InputError(
      '--chart',
      `${comparison.unpriced}, so there is no cost to draw`,
      'Give --client and --model.',
    );
  const asked = sources.length > 0 || flags.from || flags.client ? [] : loadOtherSetups({ inputs });
  const otherClients = asked.map(({ id, catalog: own }) =>
    summarise(id, own, { workload: options.workload, trials: options.trials }),
  );
  await writeExports(flags, inputs, {
    chart: () => comparisonChart(comparison),
    csv: () => comparisonCsv(comparison),
  });
  const fitsNowhere = comparison.verdict === null && !comparison.unpriced;
  report({ ...comparison, otherClients }, flags, formatComparison, fitsNowhere);
}
