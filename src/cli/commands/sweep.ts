import type { Command } from 'commander';
import { InputError } from '../../base/error.js';
import { asObject, foldKey } from '../../base/values.js';
import { loadCatalog } from '../../files/catalogs.js';
import { findExperiment } from '../../files/experiments.js';
import { Inputs } from '../../files/inputs.js';
import { differencesFrom } from '../../files/manifest.js';
import { loadQueries, loadRankings } from '../../files/queries.js';
import { writeSweep } from '../../files/sweep-folder.js';
import { readWorkload } from '../../files/workloads.js';
import { formatSweep } from '../../report/text/sweep.js';
import { CATALOG_AXES, catalogNamesOf, parseExperiment, withOwnPolicies } from '../../settings/experiment.js';
import { flagOf } from '../../settings/settings.js';
import { Sweep } from '../../studies/sweep/sweep.js';
import { collect, describe, forceFlag, POLICIES_HELP, type SharedFlags, sessionFlags, settingsIn } from '../flags.js';
import { progress, report } from '../terminal.js';

type Flags = SharedFlags & {
  readonly out: string;
  readonly policies?: string;
  readonly servers?: readonly string[];
  readonly serverCount?: string;
  readonly catalogSize?: string;
};

export function define(command: Command): void {
  describe(
    command,
    'savings curves as CSV and charts; any setting takes a list or a range',
    'sweep turns --out results',
    'sweep github slack --turns 1,5,20 --tools-needed 0..10:2 --policies eager,lazy --out results',
  )
    .argument('[EXPERIMENT|CATALOG...]', 'a bundled or YAML experiment, or a manifest; then catalogs to run it on')
    .requiredOption('--out <FOLDER>', 'where to write')
    .option('--policies <LIST>', `${POLICIES_HELP}; a range is auto:0..20`)
    .option('--servers <LIST>', 'one set of catalogs; repeat it to make an axis', collect)
    .option('--script <FILE>', 'one written session, in place of generated ones');
  for (const [name, { help }] of Object.entries(CATALOG_AXES)) command.option(`${flagOf(name)} <N>`, help);
  sessionFlags(forceFlag(command)).action(run);
}

async function run(args: readonly string[], flags: Flags): Promise<void> {
  const inputs = new Inputs(flags.force);
  const read = (path: string): unknown => inputs.document(path, 'yaml');
  const written = args[0] === undefined ? undefined : findExperiment(args[0], inputs);
  const sources = written ? args.slice(1) : args;
  const servers =
    flags.servers?.map((set) => [...sources, ...set.split(',').filter(Boolean)]) ??
    (sources.length > 0 ? sources : undefined);
  const { policies, serverCount, catalogSize, script } = flags;
  const stored = written?.stored;
  const workload = flags.workload === undefined ? stored?.workload : readWorkload(flags.workload, inputs);
  // A workload file replaces an experiment's own keys, as a flag does.
  const replaced = flags.workload === undefined ? [] : Object.keys(workload ?? {}).map(foldKey);
  const kept = Object.entries(asObject(written?.document)).filter(([key]) => !replaced.includes(foldKey(key)));
  const asked = parseExperiment(
    ...(written ? [replaced.length > 0 ? { ...written, document: Object.fromEntries(kept) } : written] : []),
    { document: { servers, policies, serverCount, catalogSize, script, ...settingsIn(flags) }, read },
  );
  if (!asked.axes.some(({ name }) => name === 'servers'))
    throw new InputError(
      written?.file ?? 'sweep',
      'names no servers',
      'Give catalogs after the command, or list them under "servers".',
    );

  const pathOf = (name: string): string => (servers ? undefined : stored?.catalogs.get(name)) ?? name;
  const files = {
    catalogs: new Map(catalogNamesOf(asked).map((name) => [name, pathOf(name)])),
    queries: flags.queries ?? stored?.queries,
    rankings: flags.rankings ?? stored?.rankings,
  };
  const catalogs = new Map([...files.catalogs].map(([name, path]) => [name, loadCatalog([path], { inputs })]));
  const experiment = withOwnPolicies(asked, [...catalogs.values()]);
  const sweep = new Sweep(experiment, catalogs, {
    workload,
    queries: files.queries === undefined ? undefined : loadQueries(files.queries, inputs),
    search: files.rankings === undefined ? undefined : loadRankings(files.rankings, inputs),
  });
  const { manifest, ...result } = await writeSweep(sweep, flags.out, { inputs, files, onProgress: progress('cells') });
  const warnings = [...(stored ? differencesFrom(stored.manifest, manifest) : []), ...result.warnings];
  const fitsNowhere = result.cells.every(({ rows }) => rows.every((row) => row.result.infeasible));
  report({ ...result, warnings }, flags, () => formatSweep({ ...result, experiment }), fitsNowhere);
}
