import type { Command } from 'commander';
import { bundledServers } from '../../catalog/bundled.js';
import { loadCatalog } from '../../files/catalogs.js';
import { Inputs } from '../../files/inputs.js';
import { checkOutput, writeOutputs } from '../../files/outputs.js';
import { loadHistory } from '../../files/transcripts.js';
import { formatWorkload } from '../../files/workloads.js';
import { parseModel } from '../../providers/providers.js';
import { formatReplay } from '../../report/text/replay.js';
import { fitWorkload } from '../../studies/replay/fit-workload.js';
import { replay } from '../../studies/replay/replay.js';
import { collect, describe, forceFlag, jsonFlag, policiesFlag } from '../flags.js';
import { progress, report, tell } from '../terminal.js';

interface Flags {
  readonly catalog?: readonly string[];
  readonly policies?: readonly string[];
  readonly modelFile?: readonly string[];
  readonly saveWorkload?: string;
  readonly json?: boolean;
  readonly force?: boolean;
}

export function define(command: Command): void {
  describe(
    command,
    'what past sessions were billed, and would cost under each policy',
    'replay ~/.claude/projects --catalog catalog.json --save-workload mine.yaml',
  )
    .argument('<TRANSCRIPT...>', 'Claude Code transcripts, logs of Messages responses, or folders of them')
    .option('--catalog <CATALOG>', 'the definitions of your servers; repeatable', collect)
    .option('--model-file <FILE>', "a model's record, for one that is unknown or repriced; repeatable", collect)
    .option('--save-workload <FILE>', 'save settings fitted to these sessions, for --workload');
  jsonFlag(policiesFlag(forceFlag(command))).action(run);
}

async function run(paths: readonly string[], flags: Flags): Promise<void> {
  const inputs = new Inputs(flags.force);
  const catalog = loadCatalog(flags.catalog ?? [], { inputs });
  const models = flags.modelFile?.map((file) => parseModel(inputs.document(file, 'yaml'), file));
  if (flags.saveWorkload !== undefined) checkOutput(flags.saveWorkload, 'workload', inputs);
  const history = await loadHistory(paths, inputs, progress('transcripts'));
  const options = { catalog, bundled: bundledServers(), policies: flags.policies, models };
  const result = replay(history, options);
  if (flags.saveWorkload !== undefined) {
    writeOutputs(
      [
        {
          path: flags.saveWorkload,
          kind: 'workload',
          content: formatWorkload(fitWorkload(history, options), flags.saveWorkload),
        },
      ],
      inputs,
    );
    tell(`Saved ${flags.saveWorkload}.`);
  }
  report(result, flags, formatReplay);
}
