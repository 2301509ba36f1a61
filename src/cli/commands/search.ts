import { type Command, Option } from 'commander';
import { InputError } from '../../base/error.js';
import { formatRecall, formatSearch } from '../../report/text/search.js';
import { measureRecall, search } from '../../studies/search.js';
import { CATALOG_HELP, describe, jsonFlag, readStudy, type SharedFlags, settingFlags, withoutFlag } from '../flags.js';
import { EXIT, report, tell } from '../terminal.js';

type Flags = SharedFlags & { readonly query?: string };

export function define(command: Command): void {
  describe(
    command,
    'run one search, or measure recall on labelled queries',
    "search github --search bm25 --query 'comment on an issue'",
    'search tools.json --search bm25 --queries queries.csv',
  )
    .argument('<CATALOG...>', CATALOG_HELP)
    .addOption(new Option('--query <TEXT>', 'words, a Python regex, or select:NAME,NAME').conflicts('queries'))
    .option('--queries <FILE>', 'JSON Lines or CSV with "query" and "expected"');
  settingFlags(jsonFlag(withoutFlag(command)), [
    'client',
    'model',
    'tokenizer',
    'search',
    'limit',
    'alwaysLoad',
  ]).action(run);
}

function run(sources: readonly string[], flags: Flags): void {
  const { catalog, options } = readStudy(sources, flags);
  if (options.queries) {
    report(measureRecall(catalog, options.queries, { ...options, queries: undefined }), flags, formatRecall);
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
