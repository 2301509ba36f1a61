// What every chart has: a title, a subtitle, a legend, panels in a grid, and a footer.

import type { Markish, PlotOptions } from '@observablehq/plot';
import { max, range } from 'd3-array';
import { loadPlot } from '#runtime';
import { escapeMarkup, safeText, widthOf } from '../safe-text.js';
import type { Canvas } from './canvas.js';
import type { LineStyle } from './styles.js';

export interface Caption {
  readonly title: string;
  readonly subtitle: string;
  readonly notes: readonly string[];
  readonly footer: string;
}

export interface Legend {
  /** What the entries are values of. */
  readonly variable: string;
  readonly entries: readonly { readonly label: string; readonly style: LineStyle }[];
}

export interface Panel {
  readonly heading?: string;
  /** What its figures are, with their unit. */
  readonly label?: string;
  readonly options: PlotOptions & { readonly height: number };
}

interface Block {
  readonly height: number;
  readonly markup: string;
}

const MARGIN = 22;
const FONT_SIZE = 12;
const LINE_HEIGHT = 1.3;
/** Plot wraps text for a narrower font than ours. */
const WIDER = { normal: 1.13, bold: 1.3 };
export const CHAR_WIDTH = 7.2;
const NARROWEST_PANEL = 270;

function render(options: PlotOptions): Element {
  const { Plot, document } = loadPlot();
  const svg = Plot.plot({ ...options, document, figure: false });
  svg.querySelector('style')?.remove();
  return svg;
}

/** In the text of a chart, a hyphen before an amount becomes a true minus sign. */
const markupOf = (svg: Element): string =>
  svg.innerHTML.replaceAll('&nbsp;', ' ').replace(/>[^<]+</g, (text) => text.replace(/(?<=[>\s(])-(?=\$?\d)/g, '−'));
const placed = (x: number, y: number, markup: string): string => `<g transform="translate(${x},${y})">${markup}</g>`;

function stacked(blocks: readonly Block[]): Block {
  return blocks.reduce(
    (above, { height, markup }) => ({
      height: above.height + height,
      markup: above.markup + placed(0, above.height, markup),
    }),
    { height: 0, markup: '' },
  );
}

const gap = (height: number): Block => ({ height, markup: '' });

function words(
  content: string | undefined,
  width: number,
  fontSize: number,
  fill: string,
  fontWeight: keyof typeof WIDER = 'normal',
): Block {
  if (!content) return gap(0);
  const lineWidth = width / fontSize / WIDER[fontWeight];
  const style = { fontSize, fontWeight, fill, lineWidth, lineHeight: LINE_HEIGHT, frameAnchor: 'top-left' } as const;
  const svg = render({ width, height: 100, margin: 0, marks: [loadPlot().Plot.text([safeText(content)], style)] });
  const lines = svg.querySelectorAll('tspan').length || 1;
  return { height: Math.ceil(lines * fontSize * LINE_HEIGHT) + 4, markup: markupOf(svg) };
}

export function strokeOf({ color, width, opacity, dash }: LineStyle): object {
  return { stroke: color, strokeWidth: width, strokeOpacity: opacity, strokeDasharray: dash, strokeLinecap: 'butt' };
}

function legendBlock({ variable, entries }: Legend, width: number, canvas: Canvas): Block {
  const { Plot } = loadPlot();
  const [swatch, rowHeight] = [26, 20];
  let [x, y] = [CHAR_WIDTH * variable.length + 16, rowHeight / 2];
  const marks: Markish[] = [
    Plot.text([[0, y]], { text: () => `${variable}:`, textAnchor: 'start', fill: canvas.muted }),
  ];
  for (const { label, style } of entries) {
    const room = swatch + 20 + CHAR_WIDTH * widthOf(safeText(label));
    if (x + room > width) [x, y] = [0, y + rowHeight];
    marks.push(
      Plot.line(
        [
          [x, y],
          [x + swatch, y],
        ],
        strokeOf(style),
      ),
      Plot.text([[x + swatch + 6, y]], { text: () => safeText(label), textAnchor: 'start' }),
    );
    x += room;
  }
  const [height, pixels] = [y + rowHeight, { type: 'identity', axis: null } as const];
  return { height, markup: markupOf(render({ width, height, x: pixels, y: pixels, marks })) };
}

export function columnsFor(panels: number, { width }: Canvas, most = panels === 4 ? 2 : 3): number {
  return Math.max(1, Math.min(panels, most, Math.floor((width - 2 * MARGIN) / NARROWEST_PANEL)));
}

function gridOf(panels: readonly Panel[], columns: number, room: number, canvas: Canvas): Block[] {
  const width = Math.floor(room / columns);
  return range(0, panels.length, columns).flatMap((first) => {
    const row = panels.slice(first, first + columns);
    const parts = [
      row.map(({ heading }) => words(heading, width - 12, FONT_SIZE, canvas.ink, 'bold')),
      row.map(({ label }) => words(label, width - 12, FONT_SIZE, canvas.muted)),
      row.map(({ options }) => ({ height: options.height + 12, markup: markupOf(render({ ...options, width })) })),
    ];
    return parts.map((blocks) => ({
      height: max(blocks, ({ height }) => height) as number,
      markup: blocks.map(({ markup }, column) => placed(column * width, 0, markup)).join(''),
    }));
  });
}

export function frame(
  { title, subtitle, notes, footer }: Caption,
  body: { readonly panels: readonly Panel[]; readonly columns: number; readonly legend?: Legend },
  canvas: Canvas,
): string {
  const { width, ink, muted, paper } = canvas;
  const room = width - 2 * MARGIN;
  const whole = stacked([
    words(title, room, width < 600 ? 15 : 19, ink, 'bold'),
    words(subtitle, room, 13, muted),
    gap(8),
    body.legend ? legendBlock(body.legend, room, canvas) : gap(6),
    ...gridOf(body.panels, body.columns, room, canvas),
    words(notes.join(' '), room, 11, muted),
    words(footer, room, 11, muted),
  ]);
  const height = whole.height + 2 * MARGIN - 8;
  const size = `width="${width}" height="${height}"`;
  const style = `font-family="DejaVu Sans, Verdana, sans-serif" font-size="${FONT_SIZE}" text-anchor="middle" color="${ink}" fill="currentColor"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${width} ${height}" role="img" ${style}><title>${escapeMarkup(title)}</title><rect ${size} fill="${paper}"/>${placed(MARGIN, MARGIN, whole.markup)}</svg>\n`;
}

/** The margins, grid and axes of a panel with a figure upward and a setting across. */
export function axesOf(
  x: PlotOptions['x'],
  y: PlotOptions['y'],
  height: number,
  canvas: Canvas,
  marks: readonly Markish[],
  marginRight = 26,
): Panel['options'] {
  const { Plot } = loadPlot();
  return {
    height: canvas.height ?? height,
    marginLeft: 58,
    marginRight,
    marginTop: 16,
    marginBottom: 42,
    x: { labelAnchor: 'center', labelArrow: 'none', labelOffset: 38, ...x },
    y: { label: null, tickSize: 0, ticks: 5, nice: true, ...y },
    marks: [Plot.gridY({ stroke: canvas.grid, strokeOpacity: 1, ticks: 5 }), ...marks],
  };
}
