import { max, sum } from 'd3-array';
import { at } from '../../base/collections.js';
import { breakLines, safeText, shorten, widthOf } from '../safe-text.js';

export const LINE_WIDTH = 80;
const WIDEST_CELL = 44;
const NARROWEST_ELASTIC_CELL = 10;

export interface Table {
  /** What it shows, where its headings do not say. */
  readonly caption?: string;
  /** A line break in a heading stacks it. */
  readonly headings: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** Stacked headings go on one line, where the table then still fits. */
  readonly isFlat?: boolean;
  /** How many columns, from the left, hold text and not numbers. */
  readonly textColumns?: number;
  /** A column that is shortened to keep the table in one piece. */
  readonly elasticColumn?: number;
  /** A longer cell is shortened. */
  readonly widestCell?: number;
}

/** Something that is not there, or not known. */
export const BLANK = '–';

export function paragraph(text: string, indent = '', firstIndent = indent): string {
  const width = LINE_WIDTH - indent.length;
  return breakLines(safeText(text), width)
    .map((line, index) => (index === 0 ? firstIndent : indent) + line)
    .join('\n');
}

export function bullets(items: readonly (string | false | null | undefined)[]): string {
  return items.flatMap((item) => (item ? paragraph(item, '  ', '- ') : [])).join('\n');
}

/** Lines to copy, which are never wrapped. */
export function snippet(...lines: readonly string[]): string {
  return lines.map((line) => `  ${safeText(line)}`).join('\n');
}

export function assumptionsLine(assumptions: readonly string[]): string {
  return `Assumes: ${assumptions.join('; ')}.`;
}

/** The parts of a report, with a blank line between those that are there. */
export function sections(...parts: readonly (string | false | null | undefined)[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** A table within 80 columns. Those that do not fit go on in a second table, which repeats the first column. */
export function table(given: Table): string {
  const { headings, rows, textColumns = 1, elasticColumn, widestCell = WIDEST_CELL } = given;
  const flat =
    given.isFlat &&
    table({
      ...given,
      isFlat: false,
      headings: headings.map((heading) => heading.replace(/-\n/, '').replace('\n', ' ')),
    });
  if (flat && !flat.includes('\n\n')) return flat;
  const stacked = headings.map((heading) => heading.split('\n'));
  const depth = max(stacked, (lines) => lines.length) ?? 1;
  const head = Array.from({ length: depth }, (_, line) =>
    stacked.map((lines) => lines[line - depth + lines.length] ?? ''),
  );
  const cells = [...head, ...rows].map((row) =>
    headings.map((_, column) => shorten(safeText(row[column] ?? ''), widestCell)),
  );
  const widths = headings.map((_, column) => max(cells, (row) => widthOf(at(row, column))) ?? 0);
  if (elasticColumn !== undefined) {
    const excess = Math.max(0, sum(widths) + widths.length - 1 - LINE_WIDTH);
    const width = Math.max(NARROWEST_ELASTIC_CELL, at(widths, elasticColumn) - excess);
    widths[elasticColumn] = width;
    for (const row of cells) row[elasticColumn] = shorten(at(row, elasticColumn), width);
  }

  const render = (columns: readonly number[]): string => {
    const fits = (gap: number, count: number): boolean =>
      sum(columns.slice(0, count), (column) => at(widths, column) + gap) - gap <= LINE_WIDTH;
    let count = columns.length;
    while (count > 2 && !fits(1, count)) count--;
    const pad = (text: string, column: number): string => {
      const space = ' '.repeat(at(widths, column) - widthOf(text));
      return column < textColumns ? text + space : space + text;
    };
    const gap = fits(2, count) ? '  ' : ' ';
    const lines = cells.map((row) =>
      columns
        .slice(0, count)
        .map((column) => pad(at(row, column), column))
        .join(gap)
        .trimEnd(),
    );
    return lines.join('\n') + (count < columns.length ? `\n\n${render([0, ...columns.slice(count)])}` : '');
  };
  return render([...headings.keys()]);
}
