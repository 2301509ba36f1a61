// The one shape of an answer: what was asked about, the answer in words, tables, a few remarks, and what it rests on.

import { range } from 'd3-array';
import { at } from '../../base/collections.js';
import { formatCount, formatShort, listSome, plural } from '../../base/format.js';
import type { Edit } from '../../clients/editor.js';
import type { Assumed } from '../../studies/shared/assumptions.js';
import type { ResultContext } from '../../studies/shared/context.js';
import { safeText, widthOf } from '../safe-text.js';
import { assumptionsLine, bullets, LINE_WIDTH, paragraph, sections, snippet, type Table, table } from './layout.js';

const MOST_REMARKS = 3;
/** A short answer fits one screen. */
const SCREEN_LINES = 24;

export interface Style {
  /** Every remark and assumption. */
  readonly verbose?: boolean;
  readonly markdown?: boolean;
}

export type Maybe<T> = T | false | null | undefined;

export interface Answer {
  /** The heading in Markdown. */
  readonly title: string;
  readonly subject: readonly string[];
  /** Paragraphs. */
  readonly headline: readonly Maybe<string>[];
  readonly edits?: readonly (Edit & { readonly lead?: string })[];
  readonly tables: readonly Maybe<Table>[];
  /** Findings or other entries, which are never cut. */
  readonly items?: readonly { readonly heading: string; readonly paragraphs: readonly string[] }[];
  /** Explains the words in the tables. */
  readonly legend?: Maybe<string>;
  /** Remarks that are never cut. */
  readonly asides?: readonly string[];
  /** The most pressing first. */
  readonly remarks: readonly Maybe<string>[];
  /** What it rests on. Without this, every remark is shown. */
  readonly result?: Pick<ResultContext, 'setup'> & Partial<Assumed & Pick<ResultContext, 'provenance'>>;
  /** Our own checks, which only `verbose` shows. */
  readonly checks?: readonly Maybe<string>[];
  /** The answer leaves out its least pressing lines to fit one screen. */
  readonly isShort?: boolean;
}

export function isThere<T>(item: Maybe<T>): item is T {
  return Boolean(item);
}

export function describeScenario({ client, model, windowTokens, cache }: Omit<ResultContext, 'servers'>): string {
  return `${client}, ${model}, ${formatShort(windowTokens)} window, cache ${cache}`;
}

export function describeServers(
  { servers, toolCount, unknownServers = [] }: Pick<ResultContext, 'servers' | 'toolCount'> & Partial<ResultContext>,
  most = 8,
): string {
  const unknown =
    unknownServers.length > 0
      ? [
          `${listSome(
            unknownServers.map(({ name }) => name),
            most,
          )} of unknown size`,
        ]
      : [];
  const known = servers.length > 0 ? [`${listSome(servers, most)} (${plural(toolCount, 'tool')})`] : [];
  return [...known, ...unknown].join(', and ') || 'no servers';
}

export function subjectOf(context: ResultContext): string[] {
  const lead = context.setup ? `Your ${context.setup.client} setup: ` : '';
  return [onOneLine(lead, context), describeScenario(context)];
}

/** Some words and then the servers, with as many of their names as one line holds. */
export function onOneLine(lead: string, context: Parameters<typeof describeServers>[0]): string {
  const lines = range(8, 0, -1).map((most) => lead + describeServers(context, most));
  return lines.find((line) => widthOf(line) <= LINE_WIDTH) ?? at(lines, lines.length - 1);
}

export function describeEdit({ file, where }: Edit): string {
  return (file ?? where) ? `Merge this into ${file ?? where}:` : '';
}

/** The lines under an answer: its remarks, and what it rests on. */
interface Foot {
  readonly remarks: readonly string[];
  readonly basis: readonly string[];
}

/** The foot of an answer, and then ever shorter forms of it. */
function feetOf({ remarks: given, checks = [], asides = [], result }: Answer, isWhole: boolean): Foot[] {
  const all = [...given, ...checks].filter(isThere);
  if (!result) return [{ remarks: all, basis: [] }];
  const { setup, assumptions = [], mainAssumptions, provenance = [] } = result;
  const own = setup?.ownTokens ? ` Your own text in every request is ${formatCount(setup.ownTokens)} tokens.` : '';
  const read = setup?.read.length ? [`Read: ${setup.read.join(', ')}.${own}`] : [];
  const observed = setup?.observed.length ? [`From your latest session: ${setup.observed.join('; ')}.`] : [];
  const unseenUpTo = (most: number): string[] => {
    const { length: count = 0 } = setup?.unseen ?? {};
    return count > 0
      ? [`Not seen: ${setup?.unseen.slice(0, most).join('; ')}${count > most ? `; and ${count - most} more` : ''}.`]
      : [];
  };
  const unseen = unseenUpTo(Number.POSITIVE_INFINITY);
  if (isWhole)
    return [
      {
        remarks: [...asides, ...all],
        basis: [...read, ...observed, ...unseen, ...(assumptions.length > 0 ? [assumptionsLine(assumptions)] : [])],
      },
    ];
  const pressing = given.filter(isThere).filter((remark) => !provenance.includes(remark));
  const foot = (remarks: number, ...basis: readonly string[][]): Foot => ({
    remarks: [...asides, ...pressing.slice(0, remarks)],
    basis: [...basis.flat(), `${mainAssumptions ? `Assumes ${mainAssumptions}. ` : ''}More: --verbose`],
  });
  return [
    foot(MOST_REMARKS, read, observed, unseen),
    ...[MOST_REMARKS, 2, 1].map((remarks) => foot(remarks, observed, unseen)),
    foot(1, unseen),
    foot(1, unseenUpTo(1)),
    foot(0, unseenUpTo(1)),
    foot(0),
  ];
}

export function formatAnswer(answer: Answer, { verbose = false, markdown = false }: Style = {}): string {
  const texts = feetOf(answer, verbose).map((foot) => layOut(answer, foot, markdown));
  const fits = (text: string): boolean => markdown || !answer.isShort || text.split('\n').length <= SCREEN_LINES + 1;
  // Where a long table leaves no way to fit, nothing is gained by saying less.
  return texts.find(fits) ?? at(texts, 0);
}

function layOut(answer: Answer, { remarks, basis }: Foot, markdown: boolean): string {
  const { items = [] } = answer;
  const edits = (answer.edits ?? []).map((edit) => ({
    ...edit,
    lead: [edit.lead, describeEdit(edit)].filter(Boolean).join(' '),
  }));
  const [headline, tables] = [answer.headline.filter(isThere), answer.tables.filter(isThere)];
  if (markdown)
    return sections(
      `### ${answer.title}`,
      ...[answer.subject.join('; '), ...headline].map(escapeMarkdown),
      ...edits.map(({ lead, lines }) => `${escapeMarkdown(lead)}\n\n${snippet(...lines.map((line) => `  ${line}`))}`),
      ...tables.flatMap((own) => [own.caption && `**${escapeMarkdown(own.caption)}**`, markdownTable(own)]),
      ...items.map(
        ({ heading, paragraphs }) => `**${escapeMarkdown(heading)}** ${escapeMarkdown(paragraphs.join(' '))}`,
      ),
      answer.legend && escapeMarkdown(answer.legend),
      remarks.map((remark) => `- ${escapeMarkdown(remark)}`).join('\n'),
      basis.length > 0 && `<sub>${escapeMarkdown(basis.join(' '))}</sub>`,
    );
  return sections(
    answer.subject.map((line) => paragraph(line)).join('\n'),
    ...(answer.isShort ? [headline.join(' ')] : headline).map((text) => paragraph(text)),
    ...edits.map(({ lead, lines }) => [paragraph(lead), snippet(...lines)].filter(Boolean).join('\n')),
    ...tables.map((own) => (own.caption ? `${paragraph(`${own.caption}:`)}\n` : '') + table(own)),
    ...items.map(({ heading, paragraphs }) =>
      [paragraph(heading), ...paragraphs.map((text) => paragraph(text, '  '))].join('\n'),
    ),
    [answer.legend && paragraph(answer.legend), bullets(remarks), ...basis.map((line) => paragraph(line))]
      .filter(Boolean)
      .join('\n'),
  );
}

/** In a pull request's comment, a name must not become a link, a mention or markup. */
function escapeMarkdown(text: string): string {
  return safeText(text)
    .replace(/[\\`*_[\]|~#!$]|(?<=^\d+)\./g, '\\$&')
    .replace(/[<>&@]|:(?=\/\/)/g, (char) => `&#${char.charCodeAt(0)};${char === '@' ? '&#8203;' : ''}`);
}

function markdownTable({ headings, rows, textColumns = 1 }: Table): string {
  const escaped = (cells: readonly string[]): string[] =>
    cells.map((cell) => escapeMarkdown(cell.replaceAll('\n', ' ')));
  const rule = headings.map((_, column) => (column < textColumns ? '---' : '--:'));
  return [escaped(headings), rule, ...rows.map(escaped)].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
