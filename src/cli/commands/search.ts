import { type Command, Option } from 'commander';
import { InputError } from '../../base/error.js';
import { plural } from '../../base/format.js';
import { VERSIONS } from '../../base/validate.js';
import { writeOutputs } from '../../files/outputs.js';
import { formatRecall, formatSearch } from '../../report/text/search.js';
import { measureRecall, search, seededQueries } from '../../studies/search.js';
import {
  CATALOG_HELP,
  describe,
  forceFlag,
  jsonFlag,
  readStudy,
  type SharedFlags,
  settingFlags,
  withoutFlag,
} from '../flags.js';
import { EXIT, report, tell } from '../terminal.js';

type Flags = SharedFlags & { readonly query?: string; readonly exportQueries?: string };

export function define(command: Command): void {
  describe(
    command,
    'run one search, or measure recall on labelled queries',
    "search github --search bm25 --query 'comment on an issue'",
    'search tools.json --search bm25 --queries queries.csv',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .addOption(new Option('--query <TEXT>', 'words, a Python regex, or select:NAME,NAME').conflicts('queries'))
    .option('--queries <FILE>', 'JSON Lines or CSV with "query" and "expected"')
    .option('--export-queries <FILE>', "write the simulation's queries as JSON Lines, for your own search to rank")
    .option('--rankings <FILE>', 'measure the recall of your own search: those queries, each with a "ranking"');
  settingFlags(jsonFlag(withoutFlag(forceFlag(command))), [
    'client',
    'model',
    'tokenizer',
    'search',
    'limit',
    'alwaysLoad',
    'seed',
    'noise',
  ]).action(run);
}

function run(sources: readonly string[], flags: Flags): void {
  const { catalog, options, inputs } = readStudy(sources, flags);
  if (flags.exportQueries !== undefined) {
    const lines = seededQueries(catalog, options).map(
      (record) => `${JSON.stringify({ format: 'toolsim-queries', version: VERSIONS.queries, ...record })}\n`,
    );
    writeOutputs([{ path: flags.exportQueries, kind: 'list of queries', content: lines.join('') }], inputs);
    tell(
      `Saved ${plural(lines.length, 'query', 'queries')}. Add a "ranking" of tool names to each, and pass that file as --rankings.`,
    );
    return;
  }
  if (options.queries || (flags.rankings !== undefined && flags.query === undefined)) {
    report(
      measureRecall(catalog, options.queries ?? seededQueries(catalog, options), { ...options, queries: undefined }),
      flags,
      formatRecall,
    );
    return;
  }
  if (flags.query === undefined)
    throw new InputError('search', 'there is nothing to search for', 'Give --query TEXT or --queries FILE.');
  const result = search(catalog, flags.query, options);
  report(result, flags, () => (result.error ? '' : formatSearch(result)));
  if (!result.error) return;
  tell(`error: --query: ${result.error}: ${result.message}. Rewrite the query.`);
  process.exitCode = EXIT.badInput;
}
