import { groups } from 'd3-array';
import { formatCount, plural } from '../../base/format.js';
import type { Lint } from '../../studies/lint/lint.js';
import { formatAnswer, type Style } from './answer.js';

export function formatLint({ findings, servers, notes, client }: Lint, style: Style = {}): string {
  const byServer = groups(findings, ({ server }) => server);
  const summary =
    findings.length > 0
      ? `${plural(findings.length, 'finding')} in ${formatCount(byServer.length)} of ${plural(servers.length, 'server')}`
      : `No findings in ${plural(servers.length, 'server')}`;
  const items = byServer.flatMap(([, own]) =>
    own.map(({ rule, server, tool, tokens, message, fix }, index) => ({
      heading: `${server}${tool === null ? '' : `/${tool}`}: ${rule}${tokens > 0 ? `, ${plural(tokens, 'token')}` : ''}`,
      paragraphs: own.findIndex((other) => other.fix === fix) === index ? [message, `Fix: ${fix}`] : [message],
    })),
  );
  return formatAnswer(
    { title: 'What to fix', subject: [], headline: [`${summary}, for ${client}.`], tables: [], items, remarks: notes },
    style,
  );
}
