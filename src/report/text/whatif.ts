import { at, unique } from '../../base/collections.js';
import { formatCount, formatPercent, listAll, listSome, plural, signed } from '../../base/format.js';
import { AUTO } from '../../policies/auto.js';
import type { Bounds } from '../../studies/shared/context.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import type { Findability } from '../../studies/whatif/findability.js';
import type { PolicyChange, WhatIf } from '../../studies/whatif/whatif.js';
import { describeScenario, formatAnswer, isThere, type Maybe, onOneLine, type Style } from './answer.js';
import {
  describePolicies,
  describeSubscriber,
  formatMonthly,
  formatMonthlyRange,
  formatShare,
  MISS_WORDS,
  orBlank,
} from './figures.js';
import type { Table } from './layout.js';
import { BLANK } from './layout.js';

function describeTokens({ low, high }: Bounds): string {
  const between = (from: number, to: number): string =>
    from === to ? plural(to, 'token') : `${formatCount(from)} to ${plural(to, 'token')}`;
  if (low === 0 && high === 0) return 'leaves the first request as it is';
  if (low >= 0) return `adds ${between(low, high)} to the first request`;
  if (high <= 0) return `takes ${between(-high, -low)} off the first request`;
  return `changes the first request by ${signed(low, formatCount)} to ${signed(high, formatCount)} tokens`;
}

function describeEffect(
  { before, after, addedTokens, addedUsdPerMonth: added, addedUsdRange: range }: PolicyChange,
  isSubscription: boolean,
): string {
  const size = describeTokens(addedTokens);
  if (after.infeasible !== null) return `${size}, and then ${after.infeasible}`;
  if (before.infeasible !== null) return `${size}, and then it fits the window`;
  if (!added) return size;
  const { low, high } = range ?? { low: added.mean, high: added.mean };
  if (low < 0 && high > 0)
    return `${size}, and ranges from saving ${formatMonthly(-low)} to costing ${formatMonthly(high)} a month`;
  // Under a search in words, other tools change what is matched, which can outweigh a small change by chance.
  if (!range && (added.low ?? 0) < 0 && (added.high ?? 0) > 0 && (after.recall ?? 1) < 1)
    return `${size}, and makes no clear change to the cost`;
  if (isSubscription)
    return `${size}, and ${added.mean < 0 ? 'saves' : 'takes'} ${formatPercent((100 * Math.abs(added.mean)) / (before.usdPerMonth as number))} of your usage`;
  return low < 0
    ? `${size}, and saves ${formatMonthlyRange({ low: -high, high: -low })} a month`
    : `${size}, and costs ${formatMonthlyRange({ low, high })} a month`;
}

function unsizedIn({ unknownChange, unknownServers }: WhatIf): string[] {
  return unique([...unknownChange, ...unknownServers.map(({ name }) => name)]);
}

/** What the servers of unknown size do to the answer. */
function describeUnknowns({ policy, addedUsdRange, mayFlip }: PolicyChange, result: WhatIf): string {
  if (!addedUsdRange) return '';
  const unknown = ` The size of ${listSome(unsizedIn(result))} is unknown`;
  return mayFlip
    ? `${unknown}, and at some sizes this change flips ${policy}, which can move the cost much further.`
    : `${unknown}, and the table takes a typical one.`;
}

/** The rows that the text and the budget go by. */
function shownRows({ goesByPolicies, policies, inForce }: WhatIf): readonly PolicyChange[] {
  return goesByPolicies ? policies : [inForce];
}

function headline(result: WhatIf): string {
  const { current, added, removed, changes, setup, goesByPolicies } = result;
  const rows = shownRows(result);
  const shown = rows.find(({ policy }) => policy === current.policy) ?? at(rows, 0);
  const effect = `${describeEffect(shown, result.isSubscription)}.${describeUnknowns(shown, result)}`;
  if (changes.length === 0) return 'Nothing that affects the cost has changed.';
  if (shown.before.policy !== shown.policy)
    return `This change goes from ${shown.before.policy} to ${shown.policy}, because ${current.reason}. It ${effect}`;
  const parts = [
    added.length > 0 && `adding ${listSome(added, 8)}`,
    removed.length > 0 && `removing ${listSome(removed, 8)}`,
  ];
  const subject = changes.every(({ what }) => /^(add|remove) /.test(what))
    ? listAll(parts.filter(isThere))
    : 'this change';
  if (setup?.isModelled === false) return `If every tool is sent, ${subject} ${effect}`;
  const isNow = !goesByPolicies || shown.policy === current.policy;
  return `Under ${shown.policy}${isNow ? `, ${setup ? 'which you have now' : 'the default'}` : ''}, ${subject} ${effect}`;
}

function stepTable({ inForce: { before, after }, changes }: WhatIf): Table {
  const total = (name: string, { firstRequestTokens, usdPerMonth }: PolicyResult): string[] => [
    name,
    formatCount(firstRequestTokens),
    orBlank(usdPerMonth, formatMonthly),
  ];
  return {
    headings: ['', 'First request', 'Per month'],
    rows: [
      total('Before', before),
      ...changes.map(({ what, tokens, usdPerMonth, isUncertain }) => [
        what + (isUncertain ? ' (size unknown)' : ''),
        signed(tokens, formatCount),
        orBlank(usdPerMonth, (usd) => signed(usd, formatMonthly)),
      ]),
      total('After', after),
    ],
  };
}

function policyTable({ policies }: WhatIf): Table {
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
      const sides = (was: number | null, is: number | null, format: (value: number) => string): string[] => [
        orBlank(was, format),
        orBlank(is, format),
        was === null || is === null ? BLANK : signed(is - was, format),
      ];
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
  const recall = `If the model searches in words (${search}), it finds your other tools ${before === after ? `as often as before (${after})` : `${after} of the time, against ${before} before`}`;
  return harderToFind.length > 0
    ? `${recall}. Harder to find: ${listSome(harderToFind.map(({ tool }) => tool))}.`
    : `${recall}, and none becomes much harder to find.`;
}

function remarksOn(
  { flipPercent, findability, notes }: WhatIf,
  policies: readonly PolicyChange[],
  isWhole: boolean,
): Maybe<string>[] {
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
  const isHarder =
    findability !== null && policies.some(({ after }) => after.deferred) && findability.harderToFind.length > 0;
  return [
    ...flips.map(
      ({ policy, after }) =>
        `${policy} flips: it ${after.deferred ? 'now defers' : 'no longer defers'}.${after.kind === AUTO ? ` ${counted}` : ''}`,
    ),
    near.length > 0 &&
      `For ${listAll(near)}, the threshold is within the error of the estimated sizes, so it could go either way.`,
    failing.at(-1),
    isHarder && describeFindability(findability),
    ...notes,
    isWhole && findability && !isHarder && describeFindability(findability),
    flips.length === 0 && policies.some(({ after }) => after.kind === AUTO) && `auto does not flip. ${counted}`,
  ];
}

export function formatWhatIf(result: WhatIf, style: Style = {}): string {
  const { overBudget, inForce, goesByPolicies } = result;
  const { verbose = false } = style;
  const policies = verbose ? result.policies : shownRows(result);
  const fails = policies.some(({ before, after }) => before.failedShare || after.failedShare);
  const unsized = unsizedIn(result);
  const remedy =
    unsized.length > 0 &&
    shownRows(result).some(({ addedUsdRange }) => addedUsdRange && addedUsdRange.low < addedUsdRange.high)
      ? ` To size ${listSome(unsized)}, run toolsim capture and commit the .toolsim folder.`
      : '';
  return formatAnswer(
    {
      title: `Tool cost of this change${result.setup ? ` in ${result.setup.client}` : ''}`,
      subject: [onOneLine('Before: ', result.before), describeScenario(result)],
      headline: [
        describeSubscriber(result, inForce.after),
        headline(result),
        result.unpriced &&
          `${result.unpriced}, so there are no dollars. The tokens are for ${result.client} on ${result.model}.`,
        overBudget.length > 0 && `Over budget. ${overBudget.join(' ')}${remedy}`,
      ],
      tables: [!goesByPolicies && stepTable(result), (goesByPolicies || verbose) && policyTable(result)],
      legend: [describePolicies(policies.flatMap(({ before, after }) => [before, after])), fails && MISS_WORDS]
        .filter(isThere)
        .join(' '),
      remarks: remarksOn(result, policies, verbose),
      isShort: true,
      result,
    },
    style,
  );
}
