import { formatCount, formatPercent, listSome, plural } from '../../base/format.js';
import { EAGER } from '../../policies/eager.js';
import type { Advice } from '../../studies/advise/advise.js';
import type { PolicyResult } from '../../studies/shared/policy-result.js';
import { formatAnswer, type Maybe, type Style, subjectOf } from './answer.js';
import {
  describeFlips,
  describeSubscriber,
  formatMonthly,
  formatMonthlyRange,
  formatSeconds,
  formatShare,
  MISS_WORDS,
  orBlank,
  sessionFormat,
  tokensOnlyAnswer,
} from './figures.js';
import type { Table } from './layout.js';

/** Under eager a pin makes no difference, so it is not named. */
const hasPins = (policy: string, pins: readonly string[]): boolean => pins.length > 0 && policy !== EAGER.name;

function withPins(policy: string, pins: readonly string[]): string {
  return hasPins(policy, pins) ? `${policy}, ${plural(pins.length, 'pin')}` : policy;
}

function describeCurrent({ current: { policy, alwaysLoad } }: Advice): string {
  return hasPins(policy, alwaysLoad) ? `${policy} with ${listSome(alwaysLoad)} pinned` : policy;
}

/** The worth of fewer round trips is the user's own figure, so it is kept apart from the bill. */
function describeGain({
  saving,
  billSaving,
  savingRange,
  sessionsPerMonth,
  roundTripUsd,
  isSubscription,
}: Advice): string {
  const [bill, whole] = [billSaving, saving].map((own) => (own?.amount.mean ?? 0) * sessionsPerMonth) as [
    number,
    number,
  ];
  const share = formatPercent(Math.abs(billSaving?.percent.mean ?? 0));
  if (isSubscription && bill >= 0) return `cut your usage by ${share}`;
  const change =
    bill < 0
      ? `add ${formatMonthly(-bill)} a month to the bill`
      : `save ${savingRange ? formatMonthlyRange(savingRange) : formatMonthly(bill)} a month (${share})`;
  return roundTripUsd > 0
    ? `${change}. With round trips at your price, they gain ${formatMonthly(whole)} a month`
    : change;
}

/** A tie is a sure gain, but a small one. */
function isWorthShowing({ decision }: Advice): boolean {
  return decision === 'change' || decision === 'tie';
}

function headline(advice: Advice): string {
  const { decision, current, changes, saving } = advice;
  if (decision === null) return 'No setup fits the window and the cap. Raise --max-opening, or remove servers.';
  const now = describeCurrent(advice);
  const count = changes.length === 1 ? 'this change' : `these ${changes.length} changes`;
  if (!isWorthShowing(advice))
    return `Keep what you have: ${now}, at ${orBlank(current.result.usdPerMonth, formatMonthly)} a month. No change that toolsim tried is clearly cheaper.`;
  if (!current.fits || !saving) return `What you have, ${now}, does not fit or misses tools too often. Make ${count}.`;
  const together = `${changes.length === 1 ? 'It would' : 'Simulated together, they'} ${describeGain(advice)}.`;
  const cliff = current.isNearCliff
    ? ` A small change in your tools would flip ${current.policy}, so change the policy first.`
    : '';
  return decision === 'change'
    ? `Make ${count}. ${together}${cliff}`
    : `There is little to gain over ${now}, but you could make ${count}. ${together}`;
}

function resultTable(
  { sessionsPerMonth }: Advice,
  heading: readonly string[],
  rows: readonly (readonly [string[], PolicyResult])[],
): Table {
  const perSession = sessionFormat(
    rows.map(([, { usdPerSession }]) => usdPerSession),
    sessionsPerMonth,
  );
  const fails = rows.some(([, { failedShare }]) => failedShare);
  return {
    headings: [
      ...heading,
      'First\nrequest',
      'Per\nsession',
      'Per\nmonth',
      'Wait per\nsession',
      ...(fails ? ['Miss\na tool'] : []),
    ],
    textColumns: heading.length,
    elasticColumn: 1,
    rows: rows.map(([labels, result]) => [
      ...labels,
      formatCount(result.firstRequestTokens),
      orBlank(result.usdPerSession, perSession),
      orBlank(result.usdPerMonth, formatMonthly),
      orBlank(result.waitSeconds, formatSeconds),
      ...(fails ? [orBlank(result.failedShare, formatShare)] : []),
    ]),
  };
}

function remarksOn(advice: Advice): Maybe<string>[] {
  const { absentServers, singleProjectServers, changes, isUsageAssumed, current } = advice;
  const isAdvised = isWorthShowing(advice) && changes.some(({ kind }) => kind === 'remove-servers');
  const unused =
    isAdvised || advice.historySessions !== null
      ? []
      : advice.unusedServers.filter((name) => !absentServers.includes(name));
  return [
    isUsageAssumed &&
      advice.toolCount > 0 &&
      'Which tools you use is assumed. Give --usage or --transcripts for advice on pins and unused servers.',
    advice.gateway &&
      `This client cannot defer tools. A gateway in front of your servers would save ${formatMonthly(advice.gateway.amount.mean * advice.sessionsPerMonth)} a month more; toolsim compare has the figures.`,
    ...singleProjectServers.map(
      ({ server, project }) => `${server} is global, but only ${project} uses it: move it to that project's .mcp.json.`,
    ),
    unused.length > 0 && `Not used, so consider removing: ${listSome(unused, 12)}.`,
    absentServers.length > 0 && `Never used, but these sessions may not have had them: ${listSome(absentServers, 12)}.`,
    ...advice.notes,
    `The current policy is ${current.policy}: ${current.reason}.`,
  ];
}

export function formatAdvice(advice: Advice, style: Style = {}): string {
  const { current, advised, changes, pinCurve, historySessions } = advice;
  if (advice.unpriced) return formatAnswer(tokensOnlyAnswer(advice, current.result.firstRequestTokens), style);
  const shown = isWorthShowing(advice) ? changes : [];
  const describeWorth = (usd: number | null): string => {
    if (usd === null || Math.abs(usd) < 0.005) return '';
    const month = advice.isSubscription ? current.result.usdPerMonth : null;
    const amount = month
      ? `${formatPercent((100 * Math.abs(usd)) / month)} of your usage`
      : `${formatMonthly(Math.abs(usd))} a month`;
    return `: ${usd > 0 ? 'saves' : 'costs'} ${amount}`;
  };
  return formatAnswer(
    {
      title: 'What to change',
      subject: [
        ...subjectOf(advice),
        ...(historySessions === null ? [] : [`Workload and usage from ${plural(historySessions, 'past session')}`]),
      ],
      headline: [
        describeSubscriber(advice, current.result),
        headline(advice),
        shown.length > 0 && describeFlips(advice.flips, () => 'what you have'),
      ],
      edits: shown.map((change, index) => ({
        ...change,
        lead: `${index + 1}. ${change.summary}${describeWorth(change.usdPerMonth)}.${change.cost ? ` ${change.cost}` : ''}`,
      })),
      tables: [
        resultTable(
          advice,
          ['Setup', 'Policy'],
          [
            [['now', withPins(current.policy, current.alwaysLoad)], current.result],
            ...(advised && shown.length > 0
              ? [[['after', withPins(advised.policy, advice.alwaysLoad)], advised] as [string[], PolicyResult]]
              : []),
          ],
        ),
        pinCurve.length > 0 &&
          resultTable(
            advice,
            ['Kept\nloaded', 'Lazy, adding'],
            pinCurve.map(({ pinned, tool, result }) => [[String(pinned), tool ?? ''], result]),
          ),
      ],
      legend:
        [current.result, advised, ...pinCurve.map(({ result }) => result)].some((result) => result?.failedShare) &&
        MISS_WORDS,
      remarks: remarksOn(advice),
      result: advice,
    },
    style,
  );
}
