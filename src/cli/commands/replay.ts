import type { Command } from 'commander';
import { groups } from 'd3-array';
import { InputError, quote } from '../../base/error.js';
import { bundledServer, bundledServers } from '../../catalog/bundled.js';
import { type History, historyBetween, mergeHistories } from '../../clients/history.js';
import { DEFAULT_CLIENT } from '../../clients/products.js';
import { tryClient } from '../../clients/setups.js';
import { loadCatalog } from '../../files/catalogs.js';
import { hostOf, thisMachine } from '../../files/host.js';
import { Inputs, statOf } from '../../files/inputs.js';
import { checkOutputs, writeOutputs } from '../../files/outputs.js';
import { userLogFolders } from '../../files/own-history.js';
import { loadHistory } from '../../files/transcripts.js';
import { formatWorkload } from '../../files/workloads.js';
import { parseModel } from '../../providers/providers.js';
import { replayChart } from '../../report/charts/study-charts.js';
import { replayCsv } from '../../report/csv.js';
import { formatReplay } from '../../report/text/replay.js';
import { fitWorkload } from '../../studies/replay/fit-workload.js';
import { replay } from '../../studies/replay/replay.js';
import { checkExports, type ExportFlags, exportFlags, writeExports } from '../exports.js';
import { collect, describe, identitiesOf, jsonFlag, markdownFlag, policiesFlag, type SharedFlags } from '../flags.js';
import { progress, report, tell } from '../terminal.js';

type Flags = Pick<SharedFlags, 'as' | 'json' | 'force' | 'verbose' | 'markdown'> &
  ExportFlags & {
    readonly catalog?: readonly string[];
    readonly policies?: readonly string[];
    readonly modelFile?: readonly string[];
    readonly saveWorkload?: string;
    readonly since?: string;
    readonly until?: string;
    readonly subscription?: boolean;
  };

export function define(command: Command): void {
  describe(
    command,
    'what past sessions cost, and how much of that paid for tools',
    'replay',
    'replay ana=logs/ana raj=logs/raj --since 2026-12 --markdown',
  )
    .argument('[[NAME=]PATH...]', "Claude Code, Codex or API logs, or folders of them (default: this user's own)")
    .option('--since <DATE>', 'from this day or month, as 2026-12-01 or 2026-12')
    .option('--until <DATE>', 'to the end of this day or month')
    .option('--catalog <CATALOG>', 'the definitions of your servers; repeatable', collect)
    .option('--as <NAME=WHAT>', 'a server is this bundled one, or this dump', collect)
    .option('--subscription', 'answer in shares of usage')
    .option('--model-file <FILE>', "a model's record, for one that is unknown or repriced; repeatable", collect)
    .option('--save-workload <FILE>', 'save settings fitted to these sessions, for --workload');
  jsonFlag(markdownFlag(exportFlags(policiesFlag(command)))).action(run);
}

/** The start of a day or a month in UTC, or its end, in seconds. */
function secondsAt(date: string, flag: string, isEnd: boolean): number {
  const [, year, month, day] = (/^(\d{4})-(\d\d?)(?:-(\d\d?))?$/.exec(date.trim()) ?? []).map(Number) as number[];
  const start = new Date(Date.UTC(year as number, (month as number) - 1, day || 1));
  if (start.getUTCMonth() + 1 !== month)
    throw new InputError(flag, `${quote(date)} is not a date`, 'Write it like 2026-12-01, or 2026-12 for a month.');
  if (isEnd && day) start.setUTCDate(day + 1);
  else if (isEnd) start.setUTCMonth(month);
  return start.getTime() / 1000;
}

async function historyAt(operands: readonly string[], inputs: Inputs): Promise<History> {
  const paths = operands.length > 0 ? operands : userLogFolders(hostOf(inputs));
  if (paths.length === 0)
    throw new InputError(
      'replay',
      'found no sessions of Claude Code or Codex on this machine',
      'Name their files or folders.',
    );
  const named = paths.map(
    (operand) => (statOf(operand) ? undefined : /^([^=]+)=(.+)$/.exec(operand)?.slice(1)) ?? [undefined, operand],
  );
  const parts: [string | undefined, History][] = [];
  for (const [name, own] of groups(named, ([source]) => source))
    parts.push([
      name,
      await loadHistory(
        own.map(([, path = '']) => path.replace(/^~(?=\/)/, thisMachine().home)),
        inputs,
        progress('logs'),
      ),
    ]);
  return mergeHistories(parts);
}

async function run(operands: readonly string[], flags: Flags): Promise<void> {
  const inputs = new Inputs(flags.force);
  const { since, until, saveWorkload } = flags;
  const [from, to] = [
    since ? secondsAt(since, '--since', false) : 0,
    until ? secondsAt(until, '--until', true) : Number.POSITIVE_INFINITY,
  ];
  const catalog = loadCatalog(flags.catalog ?? [], { inputs });
  const models = flags.modelFile?.map((file) => parseModel(inputs.document(file, 'yaml'), file));
  const identities = identitiesOf(flags, inputs).map(([name, given]) => {
    const server = typeof given === 'string' ? bundledServer(given) : given;
    if (!server)
      throw new InputError(
        '--as',
        `${quote(given)} is not a bundled server or a file`,
        'Write it like ours=github or ours=dump.json.',
      );
    return [name, server];
  });
  checkOutputs({ '--save-workload': [saveWorkload, 'workload'] }, inputs);
  checkExports(flags, inputs);
  const whole = await historyAt(operands, inputs);
  const history = since || until ? historyBetween(whole, from, to) : whole;
  if (history.conversations.length === 0)
    throw new InputError('--since, --until', 'no request falls between these dates', 'Widen them.');
  const own = operands.length === 0 ? tryClient(hostOf(inputs), DEFAULT_CLIENT) : undefined;
  const subscription = flags.subscription ?? (own instanceof InputError ? undefined : own?.setup?.isSubscription);
  const options = {
    catalog,
    bundled: bundledServers(),
    identities: Object.fromEntries(identities),
    policies: flags.policies,
    models,
    subscription,
  };
  const result = replay(history, options);
  await writeExports(flags, inputs, { chart: () => replayChart(result), csv: () => replayCsv(result) });
  if (saveWorkload !== undefined) {
    writeOutputs(
      [{ path: saveWorkload, kind: 'workload', content: formatWorkload(fitWorkload(history, options), saveWorkload) }],
      inputs,
    );
    tell(`Saved ${saveWorkload}.`);
  }
  report(result, flags, formatReplay, result.incomplete);
}
