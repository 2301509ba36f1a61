import type { Command } from 'commander';
import { sort } from 'd3-array';
import { asObject, asText } from '../../base/values.js';
import { libraryIndex } from '../../catalog/bundled.js';
import { entriesAbout } from '../../catalog/library.js';
import { CLIENT_IDS, findClient } from '../../clients/clients.js';
import { Inputs } from '../../files/inputs.js';
import { bundledExperiments, experimentPath } from '../../files/package.js';
import { findModel, MODEL_IDS } from '../../providers/providers.js';
import { formatListing } from '../../report/text/list.js';
import { describe, jsonFlag } from '../flags.js';
import { report } from '../terminal.js';

export function define(command: Command): void {
  describe(command, 'bundled servers, clients, models and experiments', 'list', 'list jira').argument(
    '[WORD]',
    'list only the servers and models that it matches',
  );
  jsonFlag(command).action(run);
}

function run(word: string | undefined, flags: { readonly json?: boolean }): void {
  const matches = (name: string): boolean => name.includes(word?.toLowerCase() ?? '');
  const catalogs = sort(
    word === undefined ? libraryIndex() : entriesAbout(word, libraryIndex()),
    ({ tokens }) => -tokens,
  ).map(({ name, tools, tokens, source }) => ({ name, tools, tokens, ...source }));
  const clients = CLIENT_IDS.filter(matches).map((name) => {
    const { id, asOf, source, searches, baselines } = findClient(name);
    return { name, id, asOf, source, searches, recordedModels: baselines.map(({ model }) => model) };
  });
  const models = MODEL_IDS.filter(matches).map((id) => findModel(id));
  const experiments = bundledExperiments()
    .filter(matches)
    .map((name) => ({
      name,
      title: asText(asObject(new Inputs().document(experimentPath(name) as string)).description) ?? '',
    }));
  const listing = { catalogs, clients, models, experiments };
  report({ ...listing, warnings: [] }, flags, () => formatListing(listing, word));
}
