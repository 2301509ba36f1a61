import { formatCount, formatPercent, formatUsd, listAll, listSome, signed } from '../../base/format.js';
import { AUTO } from '../../policies/auto.js';
import type { Findability } from '../../studies/whatif/findability.js';
import type { PolicyChange, WhatIf } from '../../studies/whatif/whatif.js';
import { safeText } from '../safe-text.js';
import { formatMonthly, orBlank } from './figures.js';
import { describeScenario, describeServers } from './heading.js';
import { assumptionsLine, bullets, paragraph, sections, type Table, table } from './layout.js';

function headline({ policy, before, after }: PolicyChange): string {
  const tokens = `${signed(after.firstRequestTokens - before.firstRequestTokens, formatCount)} tokens in the first request`;
  if (after.infeasible !== null) return `${policy}: ${tokens}, and infeasible: ${after.infeasible}.`;
  if (before.infeasible !== null) return `${policy}: ${tokens}, and now feasible.`;
  return `${policy}: ${tokens}, and ${signed(after.usdPerMonth - before.usdPerMonth, formatMonthly)} a month.`;
}

function changeTable({ policies, windowTokens }: WhatIf): Table {
  return {
    headings: ['Policy', '', 'Defers', 'First request', 'Of window', 'Per session', 'Per month'],
    textColumns: 3,
    rows: policies.flatMap((change) =>
      (['before', 'after'] as const).map((side) => {
        const { deferred, firstRequestTokens, usdPerSession, usdPerMonth } = change[side];
        const first = [formatCount(firstRequestTokens), formatPercent((100 * firstRequestTokens) / windowTokens)];
        return [
          side === 'before' ? change.policy : '',
          side,
          deferred ? 'yes' : 'no',
          ...first,
          orBlank(usdPerSession, formatUsd),
          orBlank(usdPerMonth, formatMonthly),
        ];
      }),
    ),
  };
}

function describeFindability({ search, recallBefore, recallAfter, harderToFind }: Findability): string {
  const [before, after] = [recallBefore, recallAfter].map((recall) => formatPercent(100 * recall, 0));
  const recall = `${search} search finds the tools that stay ${before === after ? `as often as before (${after})` : `${after} of the time, against ${before} before`}`;
  return harderToFind.length > 0
    ? `${recall}. Harder to find: ${listSome(harderToFind.map(({ tool }) => tool))}.`
    : `${recall}, and none becomes much harder to find.`;
}

function remarksOn({ policies, flipPercent, findability, overBudget, notes }: WhatIf): string[] {
  const flips = policies.filter((change) => change.flips);
  const near = policies.flatMap(({ policy, before, after }) =>
    before.isNearThreshold || after.isNearThreshold ? policy : [],
  );
  const counted = `It counts only deferrable tools: ${formatPercent(flipPercent.before)} of the window before, and ${formatPercent(flipPercent.after)} after.`;
  return [
    ...overBudget.map((problem) => `Over budget: ${problem}`),
    ...(overBudget.length > 0 && policies.length > 1
      ? ['A budget holds for every policy; --policies narrows it.']
      : []),
    ...flips.map(
      ({ policy, after }) => `${policy} flips: it ${after.deferred ? 'now defers' : 'no longer defers'}. ${counted}`,
    ),
    ...(flips.length === 0 && policies.some(({ after }) => after.kind === AUTO)
      ? [`auto does not flip. ${counted}`]
      : []),
    ...(near.length > 0
      ? [`For ${listAll(near)}, the threshold is within the token estimate's error, so it could go either way.`]
      : []),
    ...(findability ? [describeFindability(findability)] : []),
    ...notes,
  ];
}

function sidesOf(result: WhatIf): string[] {
  return [`Before: ${describeServers(result.before)}`, `After: ${describeServers(result)}`, describeScenario(result)];
}

export function formatWhatIf(result: WhatIf): string {
  return sections(
    sidesOf(result)
      .map((line) => paragraph(line))
      .join('\n'),
    result.policies.map((change) => paragraph(`Under ${headline(change)}`)).join('\n'),
    table(changeTable(result)),
    bullets(remarksOn(result)),
    paragraph(assumptionsLine(result.assumptions)),
  );
}

/** For a pull request's comment, where a name must not become a link, a mention or markup. */
export function formatWhatIfMarkdown(result: WhatIf): string {
  const text = (value: string): string =>
    safeText(value)
      .replace(/[\\`*_[\]|~#!$]/g, '\\$&')
      .replace(/[<>&@]|:(?=\/\/)/g, (char) => `&#${char.charCodeAt(0)};${char === '@' ? '&#8203;' : ''}`);
  const list = (items: readonly string[]): string => items.map((item) => `- ${text(item)}`).join('\n');
  const { headings, rows, textColumns = 1 } = changeTable(result);
  const lines = [headings.map(text), headings.map((_, column) => (column < textColumns ? '---' : '--:')), ...rows];
  return sections(
    '### Tool cost of this change',
    list([...sidesOf(result), ...result.policies.map((change) => `Under ${headline(change)}`)]),
    lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    list(remarksOn(result)),
    `<sub>${text(assumptionsLine(result.assumptions))}</sub>`,
  );
}
