import type { Command } from 'commander';
import { formatCount, formatShort } from '../../base/format.js';
import { asObject, asText } from '../../base/values.js';
import { bundledServers } from '../../files/catalogs.js';
import { Inputs } from '../../files/inputs.js';
import { bundledNames, bundledPath } from '../../files/package.js';
import { shorten } from '../../report/safe-text.js';
import { BLANK, bullets, paragraph, sections, table } from '../../report/text/layout.js';
import { describeTier } from '../../studies/shared/assumptions.js';
import { CLIENT_IDS, findClient } from '../../vendors/clients.js';
import { findModel, MODEL_IDS } from '../../vendors/models.js';
import { describe, jsonFlag } from '../flags.js';
import { report } from '../terminal.js';

export function define(command: Command): void {
  jsonFlag(describe(command, 'bundled catalogs, clients, models and experiments', 'list')).action(run);
}

function run(flags: { readonly json?: boolean }): void {
  const catalogs = bundledServers().map(({ name, tools, source }) => ({ name, tools: tools.length, ...source }));
  const clients = CLIENT_IDS.map((name) => {
    const { id, asOf, source, searches, baselines } = findClient(name);
    return { name, id, asOf, source, searches, recordedModels: baselines.map(({ model }) => model) };
  });
  const models = MODEL_IDS.map((id) => findModel(id));
  const experiments = bundledNames('experiments').map((name) => ({
    name,
    title: asText(asObject(new Inputs().document(bundledPath('experiments', name) as string)).title) ?? '',
  }));
  const graded = (figure: string | number, grade: string | undefined): string => `${figure} ${grade ?? ' '}`;

  report({ catalogs, clients, models, experiments, incomplete: false }, flags, () =>
    sections(
      table({
        headings: ['Catalog', 'Package', 'Version', 'Date', 'Tools'],
        textColumns: 4,
        rows: catalogs.map((entry) => [
          entry.name,
          shorten(entry.package ?? BLANK, 31),
          shorten(entry.version ?? BLANK, 10),
          entry.capturedAt ?? BLANK,
          String(entry.tools),
        ]),
      }),
      table({
        headings: ['Client', 'Record', 'Searches'],
        textColumns: 3,
        rows: clients.map(({ name, id, searches }) => [name, id, searches.join(', ')]),
      }),
      table({
        headings: ['Model', 'Input', 'Read  ', 'Output', 'Window', 'Cache\nminimum  ', 'Preamble  ', 'Tokenizer  '],
        rows: models.map(({ id, usdPerMillionTokens: usd, grades, ...model }) => [
          id,
          usd.input.toFixed(2),
          graded(usd.read.toFixed(2), grades.readPrice),
          usd.output.toFixed(2),
          formatShort(model.windowTokens),
          graded(formatCount(model.cacheMinimumTokens), grades.cacheMinimum),
          graded(model.preambleTokens, grades.preamble),
          graded(model.generation, grades.tokenizer),
        ]),
      }),
      bullets([
        `Dollars per million tokens, as of ${models[0]?.asOf}. S: second-hand. A: assumed.`,
        ...models.flatMap((model) => describeTier(model).map((tier) => `${model.id}: ${tier}.`)),
        'A client can hold a model to a smaller window. A result then says so.',
      ]),
      ['Experiment', ...experiments.map(({ name, title }) => paragraph(title, ' '.repeat(23), name.padEnd(23)))].join(
        '\n',
      ),
    ),
  );
}
