import type { Command } from 'commander';
import { bundledServer } from '../../catalog/bundled.js';
import { PROFILE_NOTICE } from '../../clients/profile.js';
import { loadCatalog } from '../../files/catalogs.js';
import { explorerPage } from '../../files/explorer.js';
import { Inputs } from '../../files/inputs.js';
import { writeOutputs } from '../../files/outputs.js';
import { paragraph, sections } from '../../report/text/layout.js';
import { SETTING_NAMES } from '../../settings/settings.js';
import { describe, forceFlag, readOptions, type SharedFlags, settingFlags } from '../flags.js';
import { report } from '../terminal.js';

export function define(command: Command): void {
  describe(
    command,
    'the simulator as one offline page',
    'explore --out page.html',
    'explore catalog.json --out page.html',
  )
    .argument('[CATALOG...]', 'ticked at the start: bundled names, dumps, profiles, folders or MCP configs')
    .requiredOption('--out <FILE>', 'the HTML file to write');
  settingFlags(
    forceFlag(command),
    SETTING_NAMES.filter((name) => name !== 'usage'),
  ).action(run);
}

function run(sources: readonly string[], flags: SharedFlags & { readonly out: string }): void {
  const inputs = new Inputs(flags.force);
  const options = readOptions(flags, inputs);
  const catalog = loadCatalog(sources, { inputs, client: options.client });
  writeOutputs([{ path: flags.out, kind: 'page', content: explorerPage(sources, options, inputs) }], inputs);
  const hasOwn = sources.some((source) => !bundledServer(source));
  report(catalog, {}, () =>
    sections(paragraph(`Wrote ${flags.out}.${hasOwn ? ` It embeds your servers as profiles. ${PROFILE_NOTICE}` : ''}`)),
  );
}
