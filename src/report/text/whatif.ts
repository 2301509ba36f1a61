import { at, unique } from '../../base/collections.js';
import { formatCount, formatPercent, formatShort, listAll, listSome, plural, signed } from '../../base/format.js';
import { AUTO } from '../../policies/auto.js';
import type { Findability } from '../../studies/whatif/findability.js';
import type { PolicyChange, WhatIf } from '../../studies/whatif/whatif.js';
import { describeScenario, describeServers, formatAnswer, isThere, type Maybe, type Style } from './answer.js';
import { describePolicies, describeSubscriber, describeUnmodelled, formatMonthly, orBlank } from './figures.js';
import type { Table } from './layout.js';
import { BLANK } from './layout.js';

function describeEffect({ before, after }: PolicyChange): string {
  const tokens = after.firstRequestTokens - before.firstRequestTokens;
  const size =
    tokens === 0
      ? 'leaves the first request as it is'
      : `${tokens > 0 ? 'adds' : 'takes'} ${plural(Math.abs(tokens), 'token')} ${tokens > 0 ? 'to' : 'off'} the first request`;
  if (after.infeasible !== null) return `${size}, and then ${after.infeasible}`;
  if (before.infeasible !== null) return `${size}, and then it fits the window`;
  const usd = after.usdPerMonth - before.usdPerMonth;
  // Under a search in words, other tools change what is matched, which can outweigh a small change by chance.
  if (usd * tokens < 0 && Math.abs(usd) < 0.02 * before.usdPerMonth && after.recall !== null && after.recall < 1)
    return `${size}, and makes no clear change to the cost`;
  return `${size}, and ${usd < 0 ? 'saves' : 'costs'} ${formatMonthly(Math.abs(usd))} a month`;
}

function headline({ policies, current, added, removed, unknownChange, unknownServers, setup }: WhatIf): string {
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
  const { policy } = now ?? at(policies, 0);
  const whose = now && setup?.isModelled !== false ? `, ${setup ? 'which you have now' : 'the default'}` : '';
  return `Under ${policy}${whose}, ${listAll(parts.filter(isThere)) || 'this change'} ${describeEffect(now ?? at(policies, 0))}.`;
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
  const isHarder = findability !== null && findability.harderToFind.length > 0;
  return [
    ...flips.map(
      ({ policy, after }) => `${policy} flips: it ${after.deferred ? 'now defers' : 'no longer defers'}. ${counted}`,
    ),
    near.length > 0 &&
      `For ${listAll(near)}, the threshold is within the error of the estimated sizes, so it could go either way.`,
    isHarder && describeFindability(findability),
    ...notes,
    findability && !isHarder && describeFindability(findability),
    flips.length === 0 && policies.some(({ after }) => after.kind === AUTO) && `auto does not flip. ${counted}`,
  ];
}

export function formatWhatIf(result: WhatIf, style: Style = {}): string {
  const { overBudget, policies } = result;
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
      legend: describePolicies(policies.map(({ after }) => after)),
      remarks: remarksOn(result),
      result,
    },
    style,
  );
}
