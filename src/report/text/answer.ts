// The one shape of an answer: what was asked about, the answer in words, tables, a few remarks, and what it rests on.

import { formatCount, formatShort, listSome, plural } from '../../base/format.js';
import type { Edit } from '../../clients/editor.js';
import type { Assumed } from '../../studies/shared/assumptions.js';
import type { ResultContext } from '../../studies/shared/context.js';
import { safeText } from '../safe-text.js';
import { assumptionsLine, bullets, paragraph, sections, snippet, type Table, table } from './layout.js';

const MOST_REMARKS = 3;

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
  readonly result?: Pick<ResultContext, 'setup'> & Partial<Assumed>;
}

export function isThere<T>(item: Maybe<T>): item is T {
  return Boolean(item);
}

export function describeScenario({ client, model, windowTokens, cache }: Omit<ResultContext, 'servers'>): string {
  return `${client}, ${model}, ${formatShort(windowTokens)} window, cache ${cache}`;
}

export function describeServers({
  servers,
  toolCount,
  unknownServers = [],
}: Pick<ResultContext, 'servers' | 'toolCount'> & Partial<ResultContext>): string {
  const unknown =
    unknownServers.length > 0
      ? [
          `${listSome(
            unknownServers.map(({ name }) => name),
            8,
          )} of unknown size`,
        ]
      : [];
  const known = servers.length > 0 ? [`${listSome(servers, 8)} (${plural(toolCount, 'tool')})`] : [];
  return [...known, ...unknown].join(', and ') || 'no servers';
}

export function subjectOf(context: ResultContext): string[] {
  return [
    `${context.setup ? `Your ${context.setup.client} setup: ` : ''}${describeServers(context)}`,
    describeScenario(context),
  ];
}

export function describeEdit({ file }: Edit): string {
  return file === null ? '' : `Merge this into ${file}:`;
}

/** What was read, what was not seen, and what is assumed. */
function basisOf(
  { setup, assumptions = [], mainAssumptions }: NonNullable<Answer['result']>,
  isWhole: boolean,
  hiddenRemarks = 0,
): string[] {
  const own = setup?.ownTokens ? ` Your own text in every request is ${formatCount(setup.ownTokens)} tokens.` : '';
  const more = `--verbose has the rest${hiddenRemarks > 0 ? `, and ${plural(hiddenRemarks, 'more remark')}` : ''}.`;
  return [
    setup && setup.read.length > 0 && `Read: ${setup.read.join(', ')}.${own}`,
    setup && setup.observed.length > 0 && `From your latest session: ${setup.observed.join('; ')}.`,
    setup && setup.unseen.length > 0 && `Not seen: ${setup.unseen.join('; ')}.`,
    isWhole
      ? assumptions.length > 0 && assumptionsLine(assumptions)
      : `${mainAssumptions ? `Assumes ${mainAssumptions}. ` : ''}${more}`,
  ].filter(isThere);
}

export function formatAnswer(answer: Answer, { verbose = false, markdown = false }: Style = {}): string {
  const all = answer.remarks.filter(isThere);
  const { result, items = [] } = answer;
  const shown = verbose || !result ? all : all.slice(0, MOST_REMARKS);
  const remarks = [...(answer.asides ?? []), ...shown];
  const basis = result ? basisOf(result, verbose, all.length - shown.length) : [];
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
    ...headline.map((text) => paragraph(text)),
    ...edits.map(({ lead, lines }) => [paragraph(lead), snippet(...lines)].filter(Boolean).join('\n')),
    ...tables.map((own) => (own.caption ? `${paragraph(`${own.caption}:`)}\n` : '') + table(own)),
    ...items.map(({ heading, paragraphs }) =>
      [paragraph(heading), ...paragraphs.map((text) => paragraph(text, '  '))].join('\n'),
    ),
    answer.legend && paragraph(answer.legend),
    bullets(remarks),
    basis.map((line) => paragraph(line)).join('\n'),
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
