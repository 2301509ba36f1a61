import { at, unique } from '../../base/collections.js';
import { formatCount, formatPercent, formatShort, listAll, listSome, plural, signed } from '../../base/format.js';
import { AUTO } from '../../policies/auto.js';
import type { Findability } from '../../studies/whatif/findability.js';
import type { PolicyChange, WhatIf } from '../../studies/whatif/whatif.js';
import { describeScenario, describeServers, formatAnswer, isThere, type Maybe, type Style } from './answer.js';
import {
  describePolicies,
  describeSubscriber,
  describeUnmodelled,
  formatMonthly,
  formatMonthlyRange,
  formatShare,
  MISS_WORDS,
  orBlank,
} from './figures.js';
import type { Table } from './layout.js';
import { BLANK } from './layout.js';

function describeEffect({ before, after, addedUsdPerMonth: added, addedUsdRange: range }: PolicyChange): string {
  const tokens = after.firstRequestTokens - before.firstRequestTokens;
  const size =
    tokens === 0
      ? 'leaves the first request as it is'
      : `${tokens > 0 ? 'adds' : 'takes'} ${plural(Math.abs(tokens), 'token')} ${tokens > 0 ? 'to' : 'off'} the first request`;
  if (after.infeasible !== null) return `${size}, and then ${after.infeasible}`;
  if (before.infeasible !== null) return `${size}, and then it fits the window`;
  if (!added) return size;
  const { low, high } = range ?? { low: added.mean, high: added.mean };
  if (low < 0 && high > 0)
    return `${size}, and ranges from saving ${formatMonthly(-low)} to costing ${formatMonthly(high)} a month`;
  // Under a search in words, other tools change what is matched, which can outweigh a small change by chance.
  if (!range && (added.low ?? 0) < 0 && (added.high ?? 0) > 0 && (after.recall ?? 1) < 1)
    return `${size}, and makes no clear change to the cost`;
  return low < 0
    ? `${size}, and saves ${formatMonthlyRange({ low: -high, high: -low })} a month`
    : `${size}, and costs ${formatMonthlyRange({ low, high })} a month`;
}

/** What the servers that are unknown on both sides can do to the answer. */
function describeUnknowns({ policy, addedUsdRange, mayFlip }: PolicyChange, { unknownServers }: WhatIf): string {
  if (!addedUsdRange) return '';
  const unknown = ` The size of ${listSome(unknownServers.map(({ name }) => name))} is unknown`;
  return mayFlip
    ? `${unknown}, and at some sizes this change flips ${policy}, which can move the cost much further.`
    : `${unknown}, and the table takes a typical one.`;
}

function headline(result: WhatIf): string {
  const { policies, current, added, removed, unknownChange, unknownServers, setup } = result;
  if (unknownChange.length > 0) {
    const sizes = unknownServers
      .filter(({ name }) => unknownChange.includes(name))
      .map(
        ({ name, tokens }) =>
          ` Going by the bundled servers, ${name} is ${formatShort(tokens.low)} to ${formatShort(tokens.high)} tokens of definitions.`,
      );
    return `The cost of this change is unknown, because ${listAll(unknownChange)} cannot be sized on one side of it.${sizes.join('')}`;
  }
  const parts = [
    added.length > 0 && `adding ${listSome(added, 8)}`,
    removed.length > 0 && `removing ${listSome(removed, 8)}`,
  ];
  const now = policies.find(({ policy }) => policy === current.policy);
  const shown = now ?? at(policies, 0);
  const whose = now && setup?.isModelled !== false ? `, ${setup ? 'which you have now' : 'the default'}` : '';
  return `Under ${shown.policy}${whose}, ${listAll(parts.filter(isThere)) || 'this change'} ${describeEffect(shown)}.${describeUnknowns(shown, result)}`;
}

function changeTable({ policies, incomplete }: WhatIf): Table {
  return {
    headings: [
      'Policy',
      'Defers',
      'First request\nbefore',
      '\nafter',
      '\nchange',
      'Per month\nbefore',
      '\nafter',
      '\nchange',
    ],
    textColumns: 2,
    rows: policies.map(({ policy, before, after }) => {
      const sides = (was: number | null, is: number | null, format: (value: number) => string): string[] =>
        incomplete
          ? [orBlank(was, format), 'unknown', 'unknown']
          : [orBlank(was, format), orBlank(is, format), was === null || is === null ? BLANK : signed(is - was, format)];
      return [
        policy,
        unique([before, after].map(({ deferred }) => (deferred ? 'yes' : 'no'))).join(' → '),
        ...sides(before.firstRequestTokens, after.firstRequestTokens, formatCount),
        ...sides(before.usdPerMonth, after.usdPerMonth, formatMonthly),
      ];
    }),
  };
}

function describeFindability({ search, recallBefore, recallAfter, harderToFind }: Findability): string {
  const [before, after] = [recallBefore, recallAfter].map((recall) => formatPercent(100 * recall, 0));
  const recall = `${search} search finds the tools that stay ${before === after ? `as often as before (${after})` : `${after} of the time, against ${before} before`}`;
  return harderToFind.length > 0
    ? `${recall}. Harder to find: ${listSome(harderToFind.map(({ tool }) => tool))}.`
    : `${recall}, and none becomes much harder to find.`;
}

function remarksOn({ policies, flipPercent, findability, notes, incomplete }: WhatIf): Maybe<string>[] {
  if (incomplete) return [...notes];
  const flips = policies.filter((change) => change.flips);
  const near = policies.flatMap(({ policy, before, after }) =>
    before.isNearThreshold || after.isNearThreshold ? policy : [],
  );
  const counted = `Deferrable tools are ${formatPercent(flipPercent.before)} of the window before, and ${formatPercent(flipPercent.after)} after.`;
  const failing = policies.flatMap(({ policy, before, after }) => {
    const [was, is] = [before, after].map(({ failedShare }) => orBlank(failedShare, formatShare));
    return before.failedShare || after.failedShare
      ? `Under ${policy}, ${was} of sessions miss a tool before, and ${is} after.`
      : [];
  });
  const isHarder = findability !== null && findability.harderToFind.length > 0;
  return [
    ...flips.map(
      ({ policy, after }) => `${policy} flips: it ${after.deferred ? 'now defers' : 'no longer defers'}. ${counted}`,
    ),
    near.length > 0 &&
      `For ${listAll(near)}, the threshold is within the error of the estimated sizes, so it could go either way.`,
    failing.at(-1),
    isHarder && describeFindability(findability),
    ...notes,
    findability && !isHarder && describeFindability(findability),
    flips.length === 0 && policies.some(({ after }) => after.kind === AUTO) && `auto does not flip. ${counted}`,
  ];
}

export function formatWhatIf(result: WhatIf, style: Style = {}): string {
  const { overBudget, policies } = result;
  const fails = policies.some(({ before, after }) => before.failedShare || after.failedShare);
  const scope = policies.length > 1 ? ' A budget holds for every policy; --policies narrows it.' : '';
  return formatAnswer(
    {
      title: 'Tool cost of this change',
      subject: [`Before: ${describeServers(result.before)}`, describeScenario(result)],
      headline: [
        describeUnmodelled(result),
        headline(result),
        overBudget.length > 0 && `Over budget: ${overBudget.join(' ')}${scope}`,
        describeSubscriber(result),
      ],
      tables: [changeTable(result)],
      legend: [describePolicies(policies.map(({ after }) => after)), fails && MISS_WORDS].filter(isThere).join(' '),
      remarks: remarksOn(result),
      result,
    },
    style,
  );
}
