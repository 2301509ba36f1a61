import { groups } from 'd3-array';
import { formatCount, plural } from '../../base/format.js';
import type { Lint } from '../../studies/lint/lint.js';
import { bullets, paragraph, sections } from './layout.js';

export function formatLint({ findings, servers, notes, client }: Lint): string {
  const byServer = groups(findings, ({ server }) => server);
  const summary =
    findings.length > 0
      ? `${plural(findings.length, 'finding')} in ${formatCount(byServer.length)} of ${plural(servers.length, 'server')}`
      : `No findings in ${plural(servers.length, 'server')}`;
  const blocks = byServer.flatMap(([, own]) => {
    const shownFixes = new Set<string>();
    return own.map(({ rule, server, tool, tokens, message, fix }) => {
      const isNewFix = !shownFixes.has(fix);
      shownFixes.add(fix);
      return [
        paragraph(
          `${server}${tool === null ? '' : `/${tool}`}: ${rule}${tokens > 0 ? `, ${plural(tokens, 'token')}` : ''}`,
        ),
        paragraph(message, '  '),
        ...(isNewFix ? [paragraph(`Fix: ${fix}`, '  ')] : []),
      ].join('\n');
    });
  });
  return sections(paragraph(`${summary}, for ${client}.`), blocks.join('\n\n'), bullets(notes));
}
