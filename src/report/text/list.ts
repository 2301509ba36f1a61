import { groups } from 'd3-array';
import { formatCount, formatShort, listSome } from '../../base/format.js';
import type { Source } from '../../catalog/catalog.js';
import { describeTier } from '../../studies/shared/assumptions.js';
import type { Model } from '../../vendors/records.js';
import { shorten } from '../safe-text.js';
import { BLANK, bullets, paragraph, sections, table } from './layout.js';

export interface Listing {
  readonly catalogs: readonly (Source & { readonly name: string; readonly tools: number; readonly tokens: number })[];
  readonly clients: readonly { readonly name: string; readonly id: string; readonly searches: readonly string[] }[];
  readonly models: readonly Model[];
  readonly experiments: readonly { readonly name: string; readonly title: string }[];
}

function serverTable(catalogs: Listing['catalogs'], showsNotes: boolean): string {
  const rows = table({
    headings: ['Server', 'Package or URL', 'Date', 'Tools', 'Tokens'],
    textColumns: 3,
    rows: catalogs.map((entry) => [
      entry.name + (entry.note ? '*' : ''),
      shorten(entry.package ?? BLANK, 26),
      entry.capturedAt ?? BLANK,
      String(entry.tools),
      formatCount(entry.tokens),
    ]),
  });
  const noted = catalogs.filter(({ note }) => note);
  const notes = showsNotes
    ? noted.map(({ name, note }) => `${name}: ${note}`)
    : [noted.length > 0 && '* The dump may be partial or old. toolsim list NAME says why.'];
  return `${rows}\n\n${bullets(['Tokens are the definitions as Claude Code sends them to the default model.', ...notes])}`;
}

function modelTable(models: readonly Model[]): string {
  const graded = (figure: string | number, grade: string | undefined): string => `${figure} ${grade ?? ' '}`;
  const rows = table({
    headings: ['Model', 'Input', 'Read  ', 'Output', 'Window', 'Cache\nminimum  ', 'Preamble  ', 'Tokenizer  '],
    rows: models.map(({ id, usdPerMillionTokens: usd, grades, ...model }) => [
      id,
      usd.input.toFixed(2),
      graded(usd.read.toFixed(2), grades.readPrice ?? grades.prices),
      usd.output.toFixed(2),
      formatShort(model.windowTokens),
      graded(formatCount(model.cacheMinimumTokens), grades.cacheMinimum),
      graded(model.preambleTokens, grades.preamble),
      graded(model.generation, grades.tokenizer),
    ]),
  });
  const notes = bullets([
    `Dollars per million tokens, as of ${models[0]?.asOf}. S: second-hand. A: assumed.`,
    models.some(({ grades }) => grades.prices) && 'All GPT prices are second-hand.',
    ...groups(models, (model) => describeTier(model).join()).map(
      ([tier, own]) =>
        tier !== '' &&
        `${listSome(
          own.map(({ id }) => id),
          2,
        )}: ${tier}.`,
    ),
    'A client can hold a model to a smaller window. A result then says so.',
  ]);
  return `${rows}\n\n${notes}`;
}

/** @param word What the listing was narrowed by. */
export function formatListing({ catalogs, clients, models, experiments }: Listing, word?: string): string {
  return sections(
    catalogs.length + clients.length + models.length + experiments.length === 0 &&
      paragraph(`Nothing bundled matches ${word}. For a server of your own, run toolsim capture.`),
    catalogs.length > 0 && serverTable(catalogs, word !== undefined),
    clients.length > 0 &&
      table({
        headings: ['Client', 'Record', 'Searches'],
        textColumns: 3,
        rows: clients.map(({ name, id, searches }) => [name, id, searches.join(', ')]),
      }),
    models.length > 0 && modelTable(models),
    experiments.length > 0 &&
      ['Experiment', ...experiments.map(({ name, title }) => paragraph(title, ' '.repeat(23), name.padEnd(23)))].join(
        '\n',
      ),
  );
}
