import { groups } from 'd3-array';
import { formatCount, formatShort, listSome } from '../../base/format.js';
import type { Source } from '../../catalog/catalog.js';
import type { Model } from '../../providers/model-record.js';
import { describeTier } from '../../studies/shared/assumptions.js';
import { shorten } from '../safe-text.js';
import { formatAnswer } from './answer.js';
import { BLANK, type Table } from './layout.js';

export interface Listing {
  readonly catalogs: readonly (Source & { readonly name: string; readonly tools: number; readonly tokens: number })[];
  readonly clients: readonly { readonly name: string; readonly id: string; readonly searches: readonly string[] }[];
  readonly models: readonly Model[];
  readonly experiments: readonly { readonly name: string; readonly title: string }[];
}

function serverTable(catalogs: Listing['catalogs']): Table {
  return {
    caption: 'Servers, with their tokens as Claude Code sends them to the default model',
    headings: ['Server', 'Package or URL', 'Date', 'Tools', 'Tokens'],
    textColumns: 3,
    rows: catalogs.map((entry) => [
      entry.name + (entry.note ? '*' : ''),
      shorten(entry.package ?? BLANK, 26),
      entry.capturedAt ?? BLANK,
      String(entry.tools),
      formatCount(entry.tokens),
    ]),
  };
}

function modelTable(models: readonly Model[]): Table {
  const graded = (figure: string | number, grade: string | undefined): string => `${figure} ${grade ?? ' '}`;
  return {
    caption: `Models, in dollars per million tokens as of ${models[0]?.asOf}`,
    headings: ['Model', 'Input  ', 'Read  ', 'Output', 'Window', 'Cache\nminimum  ', 'Preamble  ', 'Tokenizer  '],
    rows: models.map(({ id, usdPerMillionTokens: usd, grades, ...model }) => [
      id,
      graded(usd.input.toFixed(2), grades.prices),
      graded(usd.read.toFixed(2), grades.readPrice ?? grades.prices),
      usd.output.toFixed(2),
      formatShort(model.windowTokens),
      graded(formatCount(model.cacheMinimumTokens), grades.cacheMinimum),
      graded(model.preambleTokens, grades.preamble),
      graded(model.generation, grades.tokenizer),
    ]),
  };
}

/** @param word What the listing was narrowed by. */
export function formatListing({ catalogs, clients, models, experiments }: Listing, word?: string): string {
  const noted = catalogs.filter(({ note }) => note);
  const isEmpty = catalogs.length + clients.length + models.length + experiments.length === 0;
  return formatAnswer({
    title: 'What is bundled',
    subject: [],
    headline: [isEmpty && `Nothing bundled matches ${word}. For a server of your own, run toolsim capture.`],
    tables: [
      catalogs.length > 0 && serverTable(catalogs),
      clients.length > 0 && {
        headings: ['Client', 'Record', 'Searches'],
        textColumns: 3,
        rows: clients.map(({ name, id, searches }) => [name, id, searches.join(', ')]),
      },
      models.length > 0 && modelTable(models),
      experiments.length > 0 && {
        headings: ['Experiment', 'Shows'],
        textColumns: 2,
        widestCell: 66,
        rows: experiments.map(({ name, title }) => [name, title]),
      },
    ],
    remarks: [
      ...(word === undefined
        ? [noted.length > 0 && '* The dump may be partial or old. toolsim list NAME says why.']
        : noted.map(({ name, note }) => `${name}: ${note}`)),
      models.length > 0 && 'S: second-hand. A: assumed. A client can hold a model to a smaller window.',
      ...groups(models, (model) => describeTier(model).join()).map(
        ([tier, own]) =>
          tier !== '' &&
          `${listSome(
            own.map(({ id }) => id),
            2,
          )}: ${tier}.`,
      ),
    ],
  });
}
