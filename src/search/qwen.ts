// Qwen Code's search, as recorded from 0.35.1.

import { range } from 'd3-array';
import { at, cached, compareText, unique } from '../base/collections.js';
import { SELECT_PREFIX } from './by-name.js';
import { type Ranker, Scoreboard, type Searchable } from './ranker.js';
import type { Search } from './search.js';

const STOP_WORDS = new Set(
  `a an and are at be can could did do does for from how i in is it me my of on or please should that the these this those
  to was were what which with would you`.split(/\s+/),
);
/** These stand for one another. */
const REMOVALS = ['cancel', 'clear', 'delete', 'remove', 'stop'];
const SCORES = {
  endOfName: 12,
  inName: 6,
  endOfBuiltin: 10,
  inBuiltin: 5,
  server: 4,
  inDescription: 2,
  otherRemoval: 6,
};

/** Full names in any case. */
function indexFullNames(tools: readonly Searchable[]): Ranker {
  const byName = new Map(tools.map(({ sentName }, index) => [sentName.toLowerCase(), index]));
  return (query) =>
    unique(
      query
        .replace(SELECT_PREFIX, '')
        .toLowerCase()
        .split(',')
        .flatMap((name) => byName.get(name.trim()) ?? []),
    );
}

function indexWords(tools: readonly Searchable[]): Ranker {
  const select = indexFullNames(tools);
  // Ties go in name order, so everything here is indexed in that order.
  const order = range(tools.length).sort((a, b) => compareText(at(tools, a).sentName, at(tools, b).sentName));
  const entries = order.map((index) => {
    const {
      sentName,
      role,
      owner,
      source: { description },
    } = at(tools, index);
    return {
      name: sentName.toLowerCase(),
      hints: role === 'mcp' ? ['mcp', owner?.name.toLowerCase()] : undefined,
      text: (typeof description === 'string' ? description : Object.keys(description).join(' ')).toLowerCase(),
    };
  });
  const known = new Map<string, { touched: number[]; scores: number[] }>();
  const scoresOf = (word: string): { touched: number[]; scores: number[] } =>
    cached(known, word, () => {
      const forms = REMOVALS.includes(word) ? REMOVALS : [word];
      const all = entries.map(({ name, hints, text }) => {
        const [atEnd, inside] = hints ? [SCORES.endOfName, SCORES.inName] : [SCORES.endOfBuiltin, SCORES.inBuiltin];
        const isEnd = forms.some((form) => name === form || name.endsWith(`_${form}`));
        return (
          (isEnd ? atEnd : forms.some((form) => name.includes(form)) ? inside : 0) +
          (hints?.includes(word) ? SCORES.server : 0) +
          (forms.some((form) => text.includes(form)) ? SCORES.inDescription : 0) +
          (forms.some((form) => form !== word && name.includes(form)) ? SCORES.otherRemoval : 0)
        );
      });
      return {
        touched: all.flatMap((score, index) => (score > 0 ? index : [])),
        scores: all.filter((score) => score > 0),
      };
    });
  const board = new Scoreboard(tools.length);

  return (query, limit) => {
    if (SELECT_PREFIX.test(query)) return select(query, limit);
    const words = query
      .toLowerCase()
      .split(/\s+/)
      .map((word) => word.replace(/^[^\p{L}\p{N}_.+#-]+|[^\p{L}\p{N}_.+#-]+$/gu, ''))
      .filter((word) => word.length > 1 && !STOP_WORDS.has(word));
    const required = words.flatMap((word) => (word.startsWith('+') ? word.slice(1) : []));
    for (const word of words) {
      const { touched, scores } = scoresOf(word.replace(/^\+/, ''));
      board.add(touched, scores);
    }
    return board
      .takeBest(limit, (index) => required.every((word) => at(entries, index).name.includes(word)))
      .map((index) => at(order, index));
  };
}

export const QWEN_KEYWORD: Search = {
  name: 'qwen-keyword',
  index: indexWords,
  coversBuiltins: true,
  isDirect: (query) => SELECT_PREFIX.test(query),
};

/** The model reads the list of names, and asks for the ones that it wants. */
export const QWEN_SELECT: Search = {
  name: 'qwen-select',
  index: indexFullNames,
  inWords: QWEN_KEYWORD,
  coversBuiltins: true,
};
