import type { Command } from 'commander';
import { loadCatalog } from '../../files/catalogs.js';
import { formatLint } from '../../report/text/lint.js';
import { areDumpsOfOneServer, lint } from '../../studies/lint/lint.js';
import { CATALOG_HELP, describe, jsonFlag, readStudy, type SharedFlags, settingFlags, withoutFlag } from '../flags.js';
import { report } from '../terminal.js';

type Flags = SharedFlags & { readonly against?: string; readonly strict?: boolean };

export function define(command: Command): void {
  describe(
    command,
    "what a server's author should fix, in tokens",
    'lint tools.json',
    'lint second-dump.json --against first-dump.json',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .option('--against <DUMP>', 'another dump of the same server, to find what breaks the cache')
    .option('--queries <FILE>', 'labelled queries with which to look for hard-to-find tools')
    .option('--strict', 'exit 1 if there is any finding');
  settingFlags(jsonFlag(withoutFlag(command)), [
    'client',
    'model',
    'tokenizer',
    'descriptionCap',
    'search',
    'limit',
    'cache',
    'window',
    'seed',
    'trials',
  ]).action(run);
}

function run(sources: readonly string[], flags: Flags): void {
  const isPair =
    sources.length === 2 &&
    !flags.against &&
    areDumpsOfOneServer(loadCatalog(sources.slice(0, 1)), loadCatalog(sources.slice(1)));
  const against = isPair ? sources[0] : flags.against;
  const { catalog, options, inputs } = readStudy(isPair ? sources.slice(1) : sources, flags);
  const result = lint(catalog, {
    ...options,
    against: against === undefined ? undefined : loadCatalog([against], { inputs }),
  });
  report(result, flags, formatLint, flags.strict === true && result.findings.length > 0);
}
