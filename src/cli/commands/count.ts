import type { Command } from 'commander';
import type { Catalog } from '../../catalog/catalog.js';
import { formatProfile } from '../../catalog/profile-format.js';
import { PROFILE_NOTICE, profileCatalog } from '../../clients/profile.js';
import { checkOutput, writeOutputs } from '../../files/outputs.js';
import { buildScenario } from '../../policies/scenario.js';
import { formatCountReport } from '../../report/text/count.js';
import type { Options } from '../../settings/settings.js';
import { count, DEFAULT_MONTHLY_REQUESTS } from '../../studies/count.js';
import { resolveQuestion } from '../../studies/shared/question.js';
import {
  CATALOG_HELP,
  describe,
  forceFlag,
  jsonFlag,
  numberFlag,
  readStudy,
  type SharedFlags,
  settingFlags,
  withoutFlag,
} from '../flags.js';
import { progress, report, tell } from '../terminal.js';

type Flags = SharedFlags & {
  readonly requests?: number;
  readonly top: number;
  readonly saveProfile?: string;
  readonly exact?: boolean;
};

export function define(command: Command): void {
  describe(
    command,
    'tokens and share per server and tool, and their monthly cost',
    'count github notion --requests 20000',
    'count tools.json --save-profile profile.json',
  )
    .argument('[CATALOG...]', CATALOG_HELP)
    .option(
      '--requests <N>',
      `requests a month (default: ${DEFAULT_MONTHLY_REQUESTS})`,
      numberFlag('--requests', 'whole'),
    )
    .option('--workload <FILE>', 'price a month of these sessions: coding, chat, task, or a saved workload')
    .option('--top <N>', 'how many servers and tools to list, or 0 for all', numberFlag('--top', 'whole'), 25)
    .option('--save-profile <FILE>', 'save sizes and word counts, with no sentences')
    .option('--exact', "check the count against the API's token counter (needs ANTHROPIC_API_KEY)");
  settingFlags(jsonFlag(withoutFlag(forceFlag(command))), [
    'client',
    'model',
    'tokenizer',
    'descriptionCap',
    'batch',
    'subscription',
    'window',
  ]).action(run);
}

async function run(sources: readonly string[], flags: Flags): Promise<void> {
  const { inputs, ...given } = readStudy(sources, flags);
  if (flags.saveProfile !== undefined) checkOutput(flags.saveProfile, 'profile', inputs);
  const { catalog, options } = flags.exact ? await withExactCounts(given.catalog, given.options) : given;
  const result = count(catalog, { ...options, requests: flags.requests });
  if (flags.saveProfile !== undefined) {
    const caps = options.descriptionCap === undefined ? [] : [options.descriptionCap];
    writeOutputs(
      [{ path: flags.saveProfile, kind: 'profile', content: formatProfile(profileCatalog(catalog, caps)) }],
      inputs,
    );
    tell(`Saved ${flags.saveProfile}. ${PROFILE_NOTICE}`);
  }
  report(result, flags, () => formatCountReport(result, flags.top, flags));
}

async function withExactCounts(catalog: Catalog, options: Options): Promise<{ catalog: Catalog; options: Options }> {
  const { countExactly } = await import('../../capture/exact-count.js');
  const { toolset, windowTokens } = buildScenario(catalog, resolveQuestion(catalog, options).settings);
  const { catalog: counted, preambleTokens } = await countExactly(toolset, progress('definitions counted'));
  const { preamble: _, ...grades } = toolset.model.grades;
  return {
    catalog: counted,
    options: { ...options, window: windowTokens, model: { ...toolset.model, preambleTokens, grades } },
  };
}
