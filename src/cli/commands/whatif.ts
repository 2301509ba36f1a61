import type { Command } from 'commander';
import { InputError } from '../../base/error.js';
import { loadCatalog } from '../../files/catalogs.js';
import { formatWhatIf } from '../../report/text/whatif.js';
import { names } from '../../settings/kinds.js';
import { alignVersions, changeCatalog } from '../../studies/whatif/catalog-change.js';
import { whatIf } from '../../studies/whatif/whatif.js';
import {
  CATALOG_HELP,
  collect,
  describe,
  identified,
  markdownFlag,
  numberFlag,
  policiesFlag,
  readStudy,
  type SharedFlags,
  sessionFlags,
  setupFlags,
} from '../flags.js';
import { report } from '../terminal.js';

type Flags = SharedFlags & {
  readonly add?: readonly string[];
  readonly remove?: readonly string[];
  readonly against?: readonly string[];
  readonly policies?: readonly string[];
  readonly useAdded?: boolean;
  readonly budgetTokens?: number;
  readonly budgetPercent?: number;
  readonly budgetUsd?: number;
};

export function define(command: Command): void {
  describe(
    command,
    'before and after a change of servers, under each policy',
    'whatif --add linear',
    'whatif slack sentry --add github --remove slack',
    'whatif new.json --against old.json --markdown --budget-tokens 500',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .option('--add <CATALOG>', 'repeatable', collect)
    .option('--remove <SERVER[/TOOL]>', 'repeatable', collect)
    .option('--against <OLD>', 'the earlier version of CATALOG; repeatable', collect)
    .option('--use-added', 'sessions also use the added tools; by default both sides do the same work')
    .option(
      '--budget-tokens <N>',
      'exit 1 if the first request grows by more tokens',
      numberFlag('--budget-tokens', 'whole'),
    )
    .option(
      '--budget-percent <N>',
      'exit 1 if it grows by a larger percentage',
      numberFlag('--budget-percent', 'decimal'),
    )
    .option('--budget-usd <N>', 'exit 1 if a month costs this much more', numberFlag('--budget-usd', 'decimal'));
  sessionFlags(policiesFlag(setupFlags(markdownFlag(command)))).action(run);
}

function run(sources: readonly string[], flags: Flags): void {
  const { add, remove, against, policies, useAdded } = flags;
  if (!add && !remove && !against)
    throw new InputError('whatif', 'there is no change to study', 'Give --add, --remove or --against.');
  const { catalog, options, inputs } = readStudy(sources, flags, false);
  const load = (listed: readonly string[]): ReturnType<typeof loadCatalog> =>
    identified(loadCatalog(names.parse(listed, 'whatif'), { inputs, client: options.client }), flags, false);
  const before = against ? alignVersions(load(against), catalog) : catalog;
  const after = changeCatalog(catalog, { add: add && load(add), remove: remove && names.parse(remove, '--remove') });
  const budget = { tokens: flags.budgetTokens, percent: flags.budgetPercent, usd: flags.budgetUsd };
  const result = whatIf(before, after, { ...options, policies, useAdded, budget });
  const hasFailed = result.overBudget.length > 0 || result.policies.every((change) => change.after.infeasible);
  report(result, flags, formatWhatIf, hasFailed);
}
