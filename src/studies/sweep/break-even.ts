import { groups, pairs, sort } from 'd3-array';
import { at } from '../../base/collections.js';
import { type Experiment, isNumeric, variedAxes } from '../../settings/experiment.js';
import type { Cell, Labels } from './sweep.js';

/** A place along one axis where a policy's saving against eager changes sign. */
export interface BreakEven {
  readonly policy: string;
  readonly measure: 'usd' | 'tokens';
  readonly axis: string;
  readonly between: readonly [number, number];
  /** By linear interpolation. Null where the policy's own threshold flips there, which is a jump. */
  readonly at: number | null;
  /** Whether the policy saves above this point and loses below it. */
  readonly savesAbove: boolean;
  /** Neither side's interval covers zero. */
  readonly isClear: boolean;
  /** The other axes' values. */
  readonly where: Labels;
}

/** A point between two values of these means nothing. */
const UNSCALED_AXES = ['window', 'trials', 'compactAt', 'descriptionCap', 'maxResultTokens', 'sessionsPerMonth'];

const MEASURES = [
  ['usd', 'saving'],
  ['tokens', 'tokenSaving'],
] as const;

export function findBreakEvens(experiment: Experiment, cells: readonly Cell[]): BreakEven[] {
  const varied = variedAxes(experiment);
  return varied
    .filter((axis) => isNumeric(axis) && !UNSCALED_AXES.includes(axis.name))
    .flatMap(({ name: axis }) => {
      const othersOf = ({ labels }: Cell): Labels =>
        Object.fromEntries(varied.flatMap(({ name }) => (name === axis ? [] : [[name, labels[name] as string]])));
      return groups(cells, (cell) => JSON.stringify(othersOf(cell))).flatMap(([, line]) => {
        const ordered = sort(line, ({ labels }) => labels[axis]);
        return experiment.policies.flatMap((policy, row) =>
          MEASURES.flatMap(([measure, key]) => {
            const points = ordered.flatMap(({ labels, rows }) => {
              const { result } = at(rows, row);
              const amount = result[key]?.amount;
              return amount?.mean
                ? {
                    x: labels[axis] as number,
                    y: amount.mean,
                    deferred: result.deferred,
                    isClear: (amount.low ?? 0) * (amount.high ?? 0) > 0,
                  }
                : [];
            });
            return pairs(points)
              .filter(([a, b]) => a.y * b.y < 0)
              .map(
                ([a, b]): BreakEven => ({
                  policy,
                  measure,
                  axis,
                  between: [a.x, b.x],
                  at: a.deferred === b.deferred ? a.x + ((b.x - a.x) * a.y) / (a.y - b.y) : null,
                  savesAbove: b.y > 0,
                  isClear: a.isClear && b.isClear,
                  where: othersOf(at(line, 0)),
                }),
              );
          }),
        );
      });
    });
}
