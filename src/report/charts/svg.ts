import { sort } from 'd3-array';
import { at } from '../../base/collections.js';
import { breakLines, escapeMarkup, safeText, shorten, widthOf } from '../safe-text.js';

export interface Canvas {
  readonly width: number;
  readonly paper: string;
  readonly ink: string;
  readonly muted: string;
  readonly grid: string;
}

export const LIGHT: Canvas = { width: 900, paper: '#ffffff', ink: '#1a1a1a', muted: '#5c5c5c', grid: '#e4e4e4' };
export const DARK: Canvas = { width: 900, paper: '#17191c', ink: '#ededed', muted: '#a9adb3', grid: '#34383e' };
export const MARGIN = 22;
const LABEL_SIZE = 12;

type Attributes = Readonly<Record<string, string | number | undefined>>;

const round = (value: number): number => Math.round(value * 10) / 10;

export function element(tag: string, attributes: Attributes, content = ''): string {
  const pairs = Object.entries(attributes).flatMap(([name, value]) =>
    value === undefined ? [] : ` ${name}="${typeof value === 'number' ? round(value) : escapeMarkup(value)}"`,
  );
  return `<${tag}${pairs.join('')}${content ? `>${content}</${tag}>` : '/>'}`;
}

export function text(x: number, y: number, content: string, fill: string, attributes: Attributes = {}): string {
  return element('text', { x, y, fill, ...attributes }, escapeMarkup(content));
}

export function line(
  x1: number,
  y1: number,
  x2: number,
  y2: number,
  stroke: string,
  attributes: Attributes = {},
): string {
  return element('line', { x1, y1, x2, y2, stroke, ...attributes });
}

export function pathOf(points: readonly (readonly [number, number])[]): string {
  return points.map(([x, y], index) => `${index === 0 ? 'M' : 'L'}${round(x)},${round(y)}`).join('');
}

/** Slightly over the width of DejaVu Sans, the widest font that a chart asks for. */
export function textWidth(content: string, size = LABEL_SIZE, isBold = false): number {
  const narrow = content.match(/[ilj.,:;'|!frt ()/-]/g)?.length ?? 0;
  const wide = content.match(/[mwMW%@±…]/g)?.length ?? 0;
  return (0.635 * widthOf(content) - 0.29 * narrow + 0.32 * wide) * size * (isBold ? 1.14 : 1);
}

export function fitText(content: string, width: number, isBold = false): string {
  return shorten(safeText(content), width, (candidate) => textWidth(candidate, LABEL_SIZE, isBold));
}

export interface Caption {
  readonly title: string;
  readonly subtitle?: string;
  readonly footnote: string;
}

/** A whole chart: its title, a body of the given height, and the footnote. */
export function frame(
  { title, subtitle = '', footnote }: Caption,
  canvas: Canvas,
  body: { readonly height: number; readonly markup: string },
): string {
  const room = canvas.width - 2 * MARGIN;
  let y = MARGIN - 4;
  const block = (content: string, size: number, fill: string, isBold = false): string => {
    const measure = (candidate: string): number => textWidth(candidate, size, isBold);
    const lines = breakLines(safeText(content), room, measure).map((item) => {
      y += size * 1.4;
      return text(MARGIN, y, shorten(item, room, measure), fill, {
        'font-size': size,
        'font-weight': isBold ? 'bold' : undefined,
      });
    });
    return lines.join('');
  };
  const head = block(title, canvas.width < 600 ? 15 : 19, canvas.ink, true) + block(subtitle, 13, canvas.muted);
  const placed = element('g', { transform: `translate(0,${round(y + 16)})` }, body.markup);
  y += 20 + body.height;
  const foot = block(footnote, 11, canvas.muted);
  const [width, height] = [canvas.width, Math.ceil(y + MARGIN)];
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    'font-family': 'DejaVu Sans, Verdana, sans-serif',
    'font-size': LABEL_SIZE,
  };
  return `${element('svg', root, element('title', {}, escapeMarkup(title)) + element('rect', { width, height, fill: canvas.paper }) + head + placed + foot)}\n`;
}

export interface EndLabel {
  readonly text: string;
  readonly color: string;
  /** The point that it names. */
  readonly x: number;
  readonly y: number;
}

/** Labels to the right of a plot, moved apart where they would overlap, each tied to its point. */
export function endLabels(
  labels: readonly EndLabel[],
  left: number,
  [top, bottom]: readonly [number, number],
  canvas: Canvas,
): string {
  const spacing = LABEL_SIZE + 3;
  const sorted = sort(labels, ({ y }) => y);
  const ys = sorted.map(({ y }) => Math.max(top, y));
  for (let index = 1; index < ys.length; index++) ys[index] = Math.max(at(ys, index), at(ys, index - 1) + spacing);
  for (let index = ys.length - 1; index >= 0; index--)
    ys[index] = Math.min(at(ys, index), (ys[index + 1] ?? bottom + spacing) - spacing);
  return sorted
    .map((label, index) => {
      const y = at(ys, index);
      const leader = line(label.x + 3, label.y, left + 10, y, label.color, {
        'stroke-width': 0.8,
        'stroke-dasharray': label.x < left - 1 ? '1 3' : undefined,
      });
      return (
        leader +
        element('rect', { x: left + 10, y: y - 4, width: 8, height: 8, fill: label.color }) +
        text(left + 22, y + 4, label.text, canvas.ink)
      );
    })
    .join('');
}

export function endLabelsWidth(texts: readonly string[]): number {
  return 28 + Math.max(0, ...texts.map((item) => textWidth(item)));
}
