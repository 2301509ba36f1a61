import { formatCount, formatUsd, listAll, listSome, plural } from '../../base/format.js';
import type { Saving } from '../../engine/statistics.js';
import type { Advice } from '../../studies/advise/advise.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import { describeSaving, formatMonthly, formatSaving, orBlank } from './figures.js';
import { describeScenario, describeServers } from './heading.js';
import { assumptionsLine, bullets, paragraph, sections, snippet, table } from './layout.js';

function describeSetup(policy: string, pins: readonly string[]): string {
  return pins.length > 0 && policy !== 'eager' ? `${policy} with ${listAll(pins)} pinned` : policy;
}

/** The worth of fewer round trips is the user's own figure, so it is kept apart from the bill. */
function describeGain({ billSaving, sessionsPerMonth, roundTripUsd }: Advice, saving: Saving): string {
  if (roundTripUsd === 0 || !billSaving) return `saves ${describeSaving(saving, sessionsPerMonth)}`;
  const [bill, whole] = [billSaving.amount.mean * sessionsPerMonth, saving.amount.mean * sessionsPerMonth];
  const change = `${bill < 0 ? 'adds' : 'takes'} ${formatMonthly(Math.abs(bill))} a month ${bill < 0 ? 'to' : 'off'} the bill`;
  return `${change}. With round trips at your price, it gains ${formatMonthly(whole)} a month`;
}

function headline(advice: Advice): string {
  const { decision, policy, alwaysLoad, current, saving } = advice;
  if (policy === null) return 'No setup fits the window and the cap. Raise --max-opening, or remove servers.';
  const [best, now] = [describeSetup(policy, alwaysLoad), describeSetup(current.policy, current.alwaysLoad)];
  if (decision === 'same') return `Keep what you have: ${now} is the best setup found.`;
  if (decision === 'tie')
    return `A tie: keep ${now}. The best setup found, ${best}, differs by ${formatSaving(saving)} on fresh sessions.`;
  if (decision === 'beaten')
    return `Keep ${now}: on fresh sessions it beats the best whole-server setup found, ${best}.`;
  return current.fits && saving
    ? `Use ${best}. Against ${now}, it ${describeGain(advice, saving)}, confirmed on fresh sessions.`
    : `Use ${best}. What you have, ${now}, does not fit.`;
}

export function formatAdvice(advice: Advice): string {
  const { current, advised, pins, absentServers, unusedTools, singleProjectServers } = advice;
  const unusedServers = advice.unusedServers.filter((name) => !absentServers.includes(name));
  const row = (label: string, result: PolicyResult): string[] => [
    label,
    result.policy,
    formatCount(result.firstRequestTokens),
    orBlank(result.usdPerSession, formatUsd),
    orBlank(result.usdPerMonth, formatMonthly),
    orBlank(result.extraRoundTrips, (trips) => trips.toFixed(1)),
  ];
  return sections(
    `${paragraph(describeServers(advice))}\n${paragraph(describeScenario(advice))}`,
    paragraph(headline(advice)),
    advice.decision === 'change' && snippet(...advice.settings),
    table({
      headings: ['Setup', 'Policy', 'First request', 'Per session', 'Per month', 'Extra trips'],
      textColumns: 2,
      rows: [row('current', current.result), ...(advised ? [row('best found', advised)] : [])],
    }),
    pins.length > 0 &&
      table({
        headings: [
          'Pin',
          advice.roundTripUsd > 0 ? 'Gains a session,\nwith round trips' : 'Gains a session',
          'Share',
          '',
        ],
        rows: pins.map(({ server, gain }) => [
          server,
          orBlank(gain?.amount.mean, formatUsd),
          formatSaving(gain),
          gain?.isTie ? 'a tie' : '',
        ]),
      }),
    bullets([
      `The current policy is ${current.policy} (${current.reason}).${current.forced ? ' No setting changes it until that cause is removed.' : ''}`,
      unusedServers.length > 0 && `Never used, so consider removing: ${listSome(unusedServers, 12)}.`,
      absentServers.length > 0 &&
        `Never used, but these sessions may not have had them: ${listSome(absentServers, 12)}.`,
      unusedTools.length > 0 &&
        `${plural(unusedTools.length, 'tool')} of the other servers went unused: ${listSome(unusedTools)}.`,
      ...singleProjectServers.map(
        ({ server, project }) =>
          `${server} is global, but only ${project} uses it: move it to that project's .mcp.json.`,
      ),
      "These figures are from fresh sessions, so they differ from compare's by chance.",
      ...advice.notes,
    ]),
    paragraph(assumptionsLine(advice.assumptions)),
  );
}
