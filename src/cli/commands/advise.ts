import { type Command, Option } from 'commander';
import { loadHistory } from '../../files/transcripts.js';
import { formatAdvice } from '../../report/text/advise.js';
import { advise } from '../../studies/advise/advise.js';
import {
  CATALOG_HELP,
  collect,
  describe,
  markdownFlag,
  numberFlag,
  readStudy,
  type SharedFlags,
  sessionFlags,
  withoutFlag,
} from '../flags.js';
import { progress, report } from '../terminal.js';

type Flags = SharedFlags & {
  readonly transcripts?: readonly string[];
  readonly current?: string;
  readonly roundTripUsd?: number;
  readonly maxOpening?: number;
};

export function define(command: Command): void {
  describe(
    command,
    'a ranked list of changes, each with its saving and the lines to paste',
    'advise',
    'advise github slack postgres --usage postgres=1,github=0.5',
    'advise catalog.json --transcripts ~/.claude/projects --round-trip-usd 0.05',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .addOption(
      new Option('--transcripts <PATH>', "take the workload from past sessions (default: this project's); repeatable")
        .argParser(collect)
        .conflicts(['usage', 'toolsNeeded']),
    )
    .option('--current <POLICY>', "the policy that you use now (default: your setup's, or the client's)")
    .option(
      '--round-trip-usd <N>',
      'what avoiding one search is worth to you',
      numberFlag('--round-trip-usd', 'decimal'),
    )
    .option(
      '--max-opening <N>',
      'the most tokens that the opening context may take',
      numberFlag('--max-opening', 'whole'),
    );
  sessionFlags(withoutFlag(markdownFlag(command)), 'threshold').action(run);
}

async function run(sources: readonly string[], flags: Flags): Promise<void> {
  const { catalog, options, inputs } = readStudy(sources, flags);
  const history = flags.transcripts
    ? await loadHistory(flags.transcripts, inputs, progress('transcripts'))
    : options.history;
  const { current, roundTripUsd, maxOpening: maxOpeningTokens } = flags;
  const advice = advise(catalog, { ...options, history, current, roundTripUsd, maxOpeningTokens });
  report(advice, flags, formatAdvice, advice.policy === null);
}
