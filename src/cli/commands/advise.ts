import { type Command, Option } from 'commander';
import { loadHistory } from '../../files/transcripts.js';
import { formatAdvice } from '../../report/text/advise.js';
import { advise } from '../../studies/advise/advise.js';
import {
  CATALOG_HELP,
  collect,
  describe,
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
    'the best policy and servers to pin, with the settings to paste',
    'advise github slack postgres --usage postgres=1,github=0.5',
    'advise catalog.json --transcripts ~/.claude/projects --round-trip-usd 0.05',
  )
    .argument('<CATALOG...>', CATALOG_HELP)
    .addOption(
      new Option('--transcripts <PATH>', 'take usage from past sessions; repeatable')
        .argParser(collect)
        .conflicts(['usage', 'toolsNeeded']),
    )
    .option('--current <POLICY>', "the policy that you use now (default: the catalog's, or the client's)")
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
  sessionFlags(withoutFlag(command), 'threshold').action(run);
}

async function run(sources: readonly string[], flags: Flags): Promise<void> {
  const { catalog, options, inputs } = readStudy(sources, flags);
  const history = flags.transcripts && (await loadHistory(flags.transcripts, inputs, progress('transcripts')));
  const { current, roundTripUsd, maxOpening: maxOpeningTokens } = flags;
  const advice = advise(catalog, { ...options, history, current, roundTripUsd, maxOpeningTokens });
  report(advice, flags, formatAdvice, advice.policy === null);
}
