import { range } from 'd3-array';
import { at, cached, compareText, lazy } from '../base/collections.js';
import type { Field } from '../catalog/catalog.js';
import { partsOf, wordsIn } from '../catalog/words.js';
import { indexByName, SELECT_PREFIX } from './by-name.js';
import { post, type Ranker, Scoreboard, type Searchable } from './ranker.js';
import type { Search } from './search.js';
import { membersOf, WordIndex } from './word-index.js';

/** The hint's weight is assumed; the others explain the recorded searches. */
const SCORES = { namePart: 12, inName: 6, inHint: 4, inDescription: 2 };

export const KEYWORD: Search = {
  name: 'keyword',
  index: createKeyword,
  coversBuiltins: true,
  isDirect: (query) => SELECT_PREFIX.test(query),
};

/** Claude Code's search: `select:`, a full name, a server's prefix, or scored words of which `+word` is required. */
function createKeyword(tools: readonly Searchable[]): Ranker {
  const select = lazy(() => indexByName(tools));
  // Ties go in name order, so everything here is indexed in that order.
  const order = range(tools.length).sort((a, b) => compareText(at(tools, a).sentName, at(tools, b).sentName));
  const sorted = order.map((index) => at(tools, index));
  const names = sorted.map(({ sentName }) => sentName.toLowerCase());
  const scoresOf = createWordScorer(sorted);
  const board = new Scoreboard(tools.length);

  const rank = (query: string, limit: number): number[] => {
    if (!query.includes(' ') && names.includes(query)) return [names.indexOf(query)];
    const prefixed = /^mcp__./.test(query) ? names.flatMap((name, index) => (name.startsWith(query) ? index : [])) : [];
    if (prefixed.length > 0) return prefixed.slice(0, limit);
    const words = query.split(/\s+/).filter(Boolean);
    const required = words.filter((word) => /^\+./.test(word)).map((word) => new Set(scoresOf(word.slice(1)).tools));
    for (const word of words) {
      const { tools: touched, scores } = scoresOf(word.replace(/^\+(?=.)/, ''));
      board.add(touched, scores);
    }
    return board.takeBest(limit, (index) => required.every((holders) => holders.has(index)));
  };
  return (query, limit) =>
    SELECT_PREFIX.test(query)
      ? select()(query, limit)
      : rank(query.trim().toLowerCase(), limit).map((index) => at(order, index));
}

/** A tool is listed once for each way in which the word touches it. */
interface WordScores {
  readonly tools: number[];
  readonly scores: number[];
}

/** Makes a function from one word of a query to its score for each tool that it touches. */
function createWordScorer(tools: readonly Searchable[]): (word: string) => WordScores {
  const names = tools.map(({ sentName }) => {
    const text = sentName.replace(/^mcp__/, '').toLowerCase();
    return { text, parts: sentName.startsWith('mcp__') ? text.split('_') : partsOf(sentName) };
  });
  const inDescription = createWordFinder(tools.map(({ source }) => source.description));
  const inHint = createWordFinder(tools.map(({ source }) => source.searchHint ?? ''));
  const inNames = new WordIndex(names.map(({ text }) => text));
  const known = new Map<string, WordScores>();
  return (word) =>
    cached(known, word, () => {
      const found: WordScores = { tools: [], scores: [] };
      const add = (index: number, score: number): void => {
        found.tools.push(index);
        found.scores.push(score);
      };
      for (const index of membersOf(inNames.holdersOf(word), names.length)) {
        const { text, parts } = at(names, index);
        if (text.includes(word)) add(index, parts.includes(word) ? SCORES.namePart : SCORES.inName);
      }
      for (const index of inHint(word)) add(index, SCORES.inHint);
      for (const index of inDescription(word)) add(index, SCORES.inDescription);
      return found;
    });
}

/** Makes a function from a text to the fields that hold all of its words. */
function createWordFinder(fields: readonly Field[]): (text: string) => readonly number[] {
  const postings = new Map<string, number[]>();
  for (const [index, field] of fields.entries())
    for (const word of wordsIn(field)) post(postings, word.toLowerCase(), index);
  return (text) => {
    const [first = [], ...rest] = wordsIn(text).map((word) => postings.get(word) ?? []);
    const others = rest.map((holders) => new Set(holders));
    return rest.length === 0 ? first : first.filter((index) => others.every((holders) => holders.has(index)));
  };
}
