import { type Command, Option } from 'commander';
import { sort } from 'd3-array';
import { unique } from '../../base/collections.js';
import { InputError } from '../../base/error.js';
import type { Catalog } from '../../catalog/catalog.js';
import { loadAdded, loadCatalog, loadCheckouts, loadProject } from '../../files/catalogs.js';
import { Inputs } from '../../files/inputs.js';
import { formatWhatIf } from '../../report/text/whatif.js';
import { names } from '../../settings/kinds.js';
import type { StudyOptions } from '../../studies/shared/question.js';
import { alignVersions, changeCatalog } from '../../studies/whatif/catalog-change.js';
import { type WhatIf, whatIf } from '../../studies/whatif/whatif.js';
import {
  CATALOG_HELP,
  collect,
  describe,
  identified,
  markdownFlag,
  numberFlag,
  policiesFlag,
  readOptions,
  type SharedFlags,
  sessionFlags,
  setupFlags,
} from '../flags.js';
import { report } from '../terminal.js';

type Flags = SharedFlags & {
  readonly add?: readonly string[];
  readonly remove?: readonly string[];
  readonly against?: readonly string[];
  readonly base?: string;
  readonly policies?: readonly string[];
  readonly useAdded?: boolean;
  readonly budgetTokens?: number;
  readonly budgetPercent?: number;
  readonly budgetUsd?: number;
};

export function define(command: Command): void {
  describe(
    command,
    'what a change of servers or settings costs',
    'whatif --add linear',
    'whatif slack sentry --add github --remove slack',
    'whatif --base ../main --markdown --budget-tokens 500',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .option('--add <SERVER>', 'a bundled name, file, package, image or URL', collect)
    .option('--remove <SERVER[/TOOL]>', 'repeatable, as --add is', collect)
    .option('--against <OLD>', 'the earlier version of CATALOG', collect)
    .addOption(new Option('--base <FOLDER>', 'another checkout of this project').conflicts('against'))
    .option('--use-added', 'sessions also use the added tools')
    .option('--budget-tokens <N>', 'exit 1 if the first request grows by more', numberFlag('--budget-tokens', 'whole'))
    .option(
      '--budget-percent <N>',
      'exit 1 if it grows by a larger percentage',
      numberFlag('--budget-percent', 'decimal'),
    )
    .option('--budget-usd <N>', 'exit 1 if a month costs this much more', numberFlag('--budget-usd', 'decimal'));
  sessionFlags(policiesFlag(setupFlags(markdownFlag(command)))).action(run);
}

/** The two sides to compare: one pair, or with --base a pair for each client. */
function readSides(
  sources: readonly string[],
  flags: Flags,
): { before: Catalog; after: Catalog; options: StudyOptions }[] {
  const { add, remove, against, base, from } = flags;
  if (base !== undefined && sources.length > 0)
    throw new InputError(
      '--base',
      "reads this folder's setup, so it takes no CATALOG",
      'To compare files, use --against.',
    );
  const inputs = new Inputs();
  const options = readOptions(flags, inputs);
  const loading = { inputs, from, client: options.client };
  const sized = (catalog: Catalog): Catalog => identified(catalog, flags, inputs, false);
  const changed = (catalog: Catalog): Catalog =>
    changeCatalog(sized(catalog), {
      add:
        add &&
        sized(
          loadAdded(
            add.flatMap((item) => (/\s|:\/\//.test(item) ? item : names.parse(item, '--add'))),
            loading,
          ),
        ),
      remove: remove && names.parse(remove, '--remove'),
    });
  if (base !== undefined)
    return loadCheckouts(base, loading).map(({ before, after, history }) => ({
      before: sized(before),
      after: changed(after),
      options: { ...options, history },
    }));
  const { catalog, history } = (sources.length === 0 && loadProject(loading)) || {
    catalog: loadCatalog(sources, loading),
  };
  const before = against ? alignVersions(loadCatalog(names.parse(against, '--against'), loading), catalog) : catalog;
  return [{ before: sized(before), after: changed(catalog), options: { ...options, history } }];
}

function run(sources: readonly string[], flags: Flags): void {
  const { add, remove, against, base, policies, useAdded } = flags;
  if (!add && !remove && !against && base === undefined)
    throw new InputError('whatif', 'there is no change to study', 'Give --add, --remove, --against or --base.');
  const budget = { tokens: flags.budgetTokens, percent: flags.budgetPercent, usd: flags.budgetUsd };
  const results = readSides(sources, flags).map(({ before, after, options }) =>
    whatIf(before, after, { ...options, policies, useAdded, budget }),
  );
  // The clients whose setups have changed come first.
  const [first, ...others] = sort(
    results,
    ({ overBudget }) => overBudget.length === 0,
    ({ changes }) => changes.length === 0,
  ) as [WhatIf, ...WhatIf[]];
  const hasFailed = results.some(
    (result) => result.overBudget.length > 0 || result.policies.every(({ after }) => after.infeasible),
  );
  const text = (): string =>
    [first, ...others.filter(({ changes }) => changes.length > 0)]
      .map((result) => formatWhatIf(result, flags))
      .join('\n');
  const warnings = unique(results.flatMap((result) => result.warnings));
  report({ ...first, warnings, ...(base !== undefined && { otherClients: others }) }, flags, text, hasFailed);
}
