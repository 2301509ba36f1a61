import { extent, max } from 'd3-array';
import { scaleLinear } from 'd3-scale';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import { gapReason, type MetricStyle } from './metrics.js';
import { policyStyle } from './styles.js';
import { type Canvas, type Caption, element, fitText, frame, line, MARGIN, text, textWidth } from './svg.js';

export interface BarGroup {
  readonly heading: string;
  readonly bars: readonly { readonly label: string; readonly result: PolicyResult }[];
}

const ROW_HEIGHT = 26;
const FIGURE_WIDTH = 84;

/** A row for each policy and a column for each metric. Every bar has its figure, and a saving its interval. */
export function drawBars(
  caption: Caption,
  groups: readonly BarGroup[],
  metrics: readonly MetricStyle[],
  canvas: Canvas,
): string {
  const bars = groups.flatMap((group) => group.bars);
  const left = MARGIN + 14 + (max(bars, ({ label }) => textWidth(label)) ?? 0);
  const columnWidth = (canvas.width - MARGIN - left) / metrics.length;
  const columns = metrics.map((metric, index) => {
    const peers = metric.isSaving ? metrics.filter(({ isSaving }) => isSaving) : [metric];
    const values = peers.flatMap((peer) =>
      bars.flatMap(({ result }) => Object.values(peer.of(result) ?? {}).map(Number)),
    );
    const [low = 0, high = 0] = extent([0, ...values]);
    const start = left + index * columnWidth;
    return {
      metric,
      start,
      x: scaleLinear([low, high === low ? 1 : high], [start, start + columnWidth - FIGURE_WIDTH]),
    };
  });

  const parts = columns.map(({ metric, start }) =>
    text(start, 14, fitText(metric.label, columnWidth - 8), canvas.muted),
  );
  let y = 24;
  for (const { heading, bars: own } of groups) {
    if (heading)
      parts.push(
        text(MARGIN, y + 18, fitText(heading, canvas.width - 2 * MARGIN, true), canvas.ink, { 'font-weight': 'bold' }),
      );
    y += heading ? ROW_HEIGHT : 0;
    for (const { label, result } of own) {
      const middle = y + ROW_HEIGHT / 2;
      parts.push(text(MARGIN, middle + 4, label, canvas.ink));
      for (const { metric, x } of columns) {
        const value = metric.of(result);
        const [from, to] = [x(Math.min(0, value?.mean ?? 0)), x(Math.max(0, value?.mean ?? 0))];
        parts.push(
          line(x(0), y, x(0), y + ROW_HEIGHT, canvas.muted),
          element('rect', {
            x: from,
            y: y + 4,
            width: to - from,
            height: ROW_HEIGHT - 8,
            fill: policyStyle(result).color,
          }),
        );
        if (value && value.low !== null && value.high !== null)
          parts.push(line(x(value.low), middle, x(value.high), middle, canvas.ink, { 'stroke-width': 1.5 }));
        parts.push(
          text(
            Math.max(to, x(value?.high ?? 0)) + 6,
            middle + 4,
            value ? metric.figure(value.mean) : gapReason(result),
            value ? canvas.ink : canvas.muted,
          ),
        );
      }
      y += ROW_HEIGHT;
    }
    y += 6;
  }
  return frame(caption, canvas, { height: y, markup: parts.join('') });
}
