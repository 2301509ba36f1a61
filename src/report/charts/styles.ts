import { at } from '../../base/collections.js';
import { AUTO } from '../../policies/auto.js';
import type { Components } from '../../policies/plan.js';
import type { PolicyIdentity } from '../../studies/shared/policy-result.js';

export interface LineStyle {
  readonly color: string;
  readonly width: number;
  readonly opacity?: number;
  readonly dash?: string;
}

/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
export const PALETTE = {
  blue: '#0072b2',
  sky: '#56b4e9',
  green: '#009e73',
  yellow: '#f0e442',
  orange: '#e69f00',
  vermilion: '#d55e00',
  purple: '#cc79a7',
  grey: '#8c8c8c',
};

export const LOSS_COLOR = PALETTE.vermilion;

/** `auto` always lies on or beside eager or lazy. So those two are broad and pale, and the others thin and broken. */
const POLICY_STYLES = new Map<string, LineStyle>([
  ['eager', { color: PALETTE.grey, width: 6, opacity: 0.55 }],
  ['lazy', { color: PALETTE.blue, width: 6, opacity: 0.45 }],
  ['auto:5', { color: '#b0308a', width: 2.4, dash: '8 4' }],
  ['auto:10', { color: '#c77700', width: 2.6, dash: '3 3' }],
]);

const OTHER_STYLES: readonly LineStyle[] = [
  { color: PALETTE.green, width: 2.2 },
  { color: PALETTE.purple, width: 2.2, dash: '9 6' },
  { color: '#6a5acd', width: 2.6, dash: '3 3' },
  { color: '#882255', width: 2, dash: '10 5 1 5' },
  { color: '#999933', width: 2, dash: '3 6' },
];

export function policyStyle({ policy, kind, thresholdPercent }: PolicyIdentity): LineStyle {
  return POLICY_STYLES.get(policy) ?? otherStyle(Math.round(thresholdPercent ?? 0) + Number(kind !== AUTO));
}

/** The styles for one chart's lines. Each policy keeps its own, unless an earlier one has taken it. */
export function policyStyles(policies: readonly PolicyIdentity[]): LineStyle[] {
  const styles: LineStyle[] = [];
  for (const own of policies.map(policyStyle))
    styles.push([own, ...OTHER_STYLES].find((style) => !styles.includes(style)) ?? own);
  return styles;
}

/** For lines that are not policies, so that a policy's colour never means anything else in a chart. */
export function otherStyle(index: number): LineStyle {
  return at(OTHER_STYLES, index % OTHER_STYLES.length);
}

export const COMPONENT_COLORS: Readonly<Record<keyof Components, string>> = {
  system: PALETTE.grey,
  builtins: PALETTE.blue,
  names: PALETTE.yellow,
  upFront: PALETTE.vermilion,
  loaded: PALETTE.green,
  conversation: '#b9dcf2',
};
