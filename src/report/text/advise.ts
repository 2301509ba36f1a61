import { formatCount, formatUsd, listAll, listSome, plural } from '../../base/format.js';
import type { Advice } from '../../studies/advise.js';
import { describeScenario, describeServers } from '../../studies/context.js';
import type { PolicyResult } from '../../studies/policy-result.js';
import { describeSaving, formatMonthly, formatSaving, orBlank } from './figures.js';
import { assumptionsLine, bullets, paragraph, sections, snippet, table } from './layout.js';

export interface AdviceReport extends Advice {
  readonly singleProjectServers: readonly { readonly server: string; readonly project: string }[];
}

function describeSetup(policy: string, pins: readonly string[]): string {
  return pins.length > 0 && policy !== 'eager' ? `${policy} with ${listAll(pins)} pinned` : policy;
}

function headline({ policy, alwaysLoad, current, saving, sessionsPerMonth }: Advice): {
  text: string;
  isChange: boolean;
} {
  if (policy === null)
    return { text: 'No setup fits the window and the cap. Raise --max-opening, or remove servers.', isChange: false };
  const [best, now] = [describeSetup(policy, alwaysLoad), describeSetup(current.policy, current.alwaysLoad)];
  if (best === now) return { text: `Keep what you have: ${now} is the best setup found.`, isChange: false };
  if (!current.fits || !saving) return { text: `Use ${best}. What you have, ${now}, does not fit.`, isChange: true };
  if (saving.isTie)
    return {
      text: `A tie: keep ${now}. The best setup found, ${best}, differs by ${formatSaving(saving)} on fresh sessions.`,
      isChange: false,
    };
  if (saving.amount.mean < 0)
    return {
      text: `Keep ${now}: on fresh sessions it beats the best whole-server setup found, ${best}.`,
      isChange: false,
    };
  return {
    text: `Use ${best}. Against ${now}, it saves ${describeSaving(saving, sessionsPerMonth)}, confirmed on fresh sessions.`,
    isChange: true,
  };
}

function settingsToPaste({ setting, alwaysLoad, current, policy }: Advice): string {
  const unpinned = policy === 'eager' ? [] : current.alwaysLoad.filter((pin) => !alwaysLoad.includes(pin));
  return snippet(
    ...(setting ? [setting] : []),
    ...alwaysLoad.map((server) =>
      setting?.startsWith('ENABLE')
        ? `"alwaysLoad": true in the config entry of ${server}`
        : `"defer_loading": false on the tools of ${server}`,
    ),
    ...unpinned.map((pin) => `no pin on ${pin}`),
  );
}

export function formatAdvice(advice: AdviceReport): string {
  const { current, advised, pins, unusedServers, unusedTools, singleProjectServers } = advice;
  const { text, isChange } = headline(advice);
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
    paragraph(text),
    isChange && settingsToPaste(advice),
    table({
      headings: ['Setup', 'Policy', 'First request', 'Per session', 'Per month', 'Extra trips'],
      textColumns: 2,
      rows: [row('current', current.result), ...(advised ? [row('best found', advised)] : [])],
    }),
    pins.length > 0 &&
      table({
        headings: ['Pin', 'Gains a session', 'Share', ''],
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
      unusedTools.length > 0 &&
        `${plural(unusedTools.length, 'tool')} of the other servers went unused: ${listSome(unusedTools)}.`,
      ...singleProjectServers.map(
        ({ server, project }) =>
          `${server} is global, but only ${project} uses it: move it to that project's .mcp.json.`,
      ),
      ...advice.notes,
    ]),
    paragraph(assumptionsLine(advice.assumptions)),
  );
}
