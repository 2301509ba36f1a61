import { formatCount, signed } from '../base/format.js';
import { safeText } from '../report/safe-text.js';
import { describeEdit, isThere } from '../report/text/answer.js';
import { comparisonAnswer } from '../report/text/compare.js';
import { formatMonthly } from '../report/text/figures.js';
import { assumptionsLine } from '../report/text/layout.js';
import type { Comparison } from '../studies/compare/compare.js';
import { whatIf } from '../studies/whatif/whatif.js';
import { byId, make } from './dom.js';
import { commandOf, type Study } from './study.js';

const COLUMNS =
  'First request is the tokens sent before any work is done. Defers says whether definitions are left out until they are searched for. Added wait is per session, against eager.';
/** On a phone these give way to the dollars. */
const MINOR_COLUMN = /^(Defers|Added|Compac|Against)/;

export function show(id: string, ...texts: readonly string[]): void {
  byId(id).textContent = texts.map(safeText).join(' ');
}

/** Shows messages where they cannot be missed, until the next action. */
export function notify(...messages: readonly string[]): void {
  show('notice', ...messages);
  byId('message').hidden = messages.length === 0;
}

/** A remark without its sentences and brackets on flags and commands, which a page has none of. */
function withoutFlags(text: string): string {
  return text
    .replace('given with --current', 'as you chose')
    .replace(/ \([^()]*--\w[^()]*\)/g, '')
    .split(/(?<=\.) /)
    .filter((sentence) => !/(^| )--\w/.test(sentence))
    .join(' ');
}

export function showComparison(result: Comparison, study: Study): void {
  const { subject, headline, edits = [], tables, legend, remarks, checks = [] } = comparisonAnswer(result);
  const hasServers = result.servers.length + result.unknownServers.length > 0;
  byId('figures').hidden = !hasServers;
  byId('results').hidden = !hasServers || result.unpriced !== null;
  const { headings = [], rows = [] } = tables.find(isThere) ?? {};
  const cellsOf = (texts: readonly string[], isHead: boolean): HTMLElement[] =>
    texts.map((text, column) =>
      make(
        isHead || column === 0 ? 'th' : 'td',
        { className: MINOR_COLUMN.test(headings[column] ?? '') ? 'minor' : '' },
        text,
      ),
    );
  const body = rows.map((row, index) =>
    make('tr', { className: result.policies[index]?.isBest ? 'best' : '' }, ...cellsOf(row, false)),
  );
  byId('table').replaceChildren(
    make('thead', {}, make('tr', {}, ...cellsOf(headings, true))),
    make('tbody', {}, ...body),
  );
  byId('setting').replaceChildren(
    ...(hasServers ? edits : []).flatMap((edit) => [
      make('p', {}, edit.lead ?? safeText(describeEdit(edit))),
      make('pre', {}, edit.lines.map(safeText).join('\n')),
    ]),
  );
  show('scenario', subject.join('; '));
  show(
    'verdict',
    ...(hasServers
      ? headline.filter(isThere).map(withoutFlags)
      : ['Tick a server, or add your own config, to get an answer.']),
  );
  show('legend', withoutFlags(legend || ''), COLUMNS);
  const plain = [...remarks, ...checks].filter(isThere).map(withoutFlags).filter(isThere);
  byId('remarks').replaceChildren(...plain.map((remark) => make('li', {}, safeText(remark))));
  show('assumptions', assumptionsLine(result.assumptions));
  show('command', commandOf(study));
  const isReduced = result.search === 'regex' && study.sources.some((source) => source.isReduced);
  const isConfig = study.sources.some(({ origin, setup }) => origin === 'dropped' && setup);
  show(
    'caveat',
    isReduced
      ? 'This page holds only the words of your tools, and not their text. A regex on the text finds other tools, so the command gives other figures.'
      : '',
    isConfig ? 'The command also reads the settings beside your config, which a page cannot see.' : '',
  );
}

/** What a server adds to the same sessions, under each policy. */
export function describeAdded(name: string, without: Study, { catalog, options, policies }: Study): string {
  const toolsNeeded = without.options.toolsNeeded;
  const changes = whatIf(without.catalog, catalog, { ...options, toolsNeeded, policies }).policies.map(
    ({ policy, before, after }) => {
      const tokens = `${signed(after.firstRequestTokens - before.firstRequestTokens, formatCount)} tokens`;
      const usd =
        after.usdPerMonth === null || before.usdPerMonth === null
          ? (after.infeasible ?? before.infeasible)
            ? 'does not fit'
            : 'price unknown'
          : `${signed(after.usdPerMonth - before.usdPerMonth, formatMonthly)} a month`;
      return `${policy} ${tokens}, ${usd}`;
    },
  );
  return `${name} adds, even if it is never used: ${changes.join('; ')}.`;
}
