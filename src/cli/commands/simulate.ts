import type { Command } from 'commander';
import { LIMITS } from '../../base/limits.js';
import { simulationChart } from '../../report/charts/study-charts.js';
import { ledgerCsv } from '../../report/csv.js';
import { formatSimulation } from '../../report/text/simulate.js';
import { simulate } from '../../studies/simulate.js';
import { checkExports, type ExportFlags, exportFlags, writeExports } from '../exports.js';
import {
  CATALOG_HELP,
  describe,
  numberFlag,
  readStudy,
  type SharedFlags,
  sessionFlags,
  withoutFlag,
} from '../flags.js';
import { report } from '../terminal.js';

type Flags = SharedFlags & ExportFlags & { readonly policy?: string; readonly trial?: number };

export function define(command: Command): void {
  describe(
    command,
    'one session, request by request',
    'simulate github slack --policy lazy --turns 2',
    'simulate memory --policy eager --script session.yaml',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .option('--policy <POLICY>', "eager, lazy, auto, auto:N, overflow:N or gateway (default: your setup's, or lazy)")
    .option('--script <FILE>', 'a written session, in YAML or JSON')
    .option(
      '--trial <N>',
      'which generated session to run (default: 1)',
      numberFlag('--trial', 'whole', 1, LIMITS.trials),
    );
  sessionFlags(withoutFlag(exportFlags(command)), 'trials', 'sessionsPerMonth').action(run);
}

async function run(sources: readonly string[], flags: Flags): Promise<void> {
  const { catalog, options, inputs } = readStudy(sources, flags, false);
  checkExports(flags, inputs);
  const simulation = simulate(catalog, { ...options, policy: flags.policy, trial: flags.trial });
  await writeExports(flags, inputs, {
    chart: () => simulationChart(simulation),
    csv: () => ledgerCsv(simulation),
  });
  report(simulation, flags, formatSimulation, simulation.infeasible !== null);
}
