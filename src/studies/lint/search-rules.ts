import { groups, max, sort, sum } from 'd3-array';
import { at, lazy, tally } from '../../base/collections.js';
import { quote } from '../../base/error.js';
import { listSome, plural } from '../../base/format.js';
import { argumentsOf } from '../../catalog/schema.js';
import { partsOf, wordsIn } from '../../catalog/words.js';
import { QUERIES_PER_TOOL, QueryPool } from '../../search/query-pool.js';
import { createRanker, querySyntaxOf } from '../../search/searches.js';
import { STOP_WORDS, termsOf } from '../../search/terms.js';
import type { SizedTool } from '../../vendors/sized-tool.js';
import { FEWEST_TOKENS_WORTH_SAVING, type Rule } from './rule.js';

/** The least Jaccard similarity of two descriptions' terms. */
const SIMILARITY = { kindredNames: 0.6, otherNames: 0.85 };
/** Every tool of a server is searched for, up to the root of this many tools. */
const MOST_TOOL_PAIRS = 2000 ** 2;
/** A tool passes once its first queries all find it. One that half of its queries miss slips through 1 time in 26. */
const FIRST_HITS_THAT_CLEAR = 4;
/** Bounds the comparisons for one tool, so that the rule stays linear. */
const MOST_FAMILIES_COMPARED = 50;
/** Reading and writing are granted separately, so such tools should stay apart however alike they are. */
const READING_VERBS = new Set([
  'get',
  'list',
  'read',
  'search',
  'find',
  'query',
  'retrieve',
  'fetch',
  'describe',
  'show',
]);
const DESTROYING_VERBS = new Set(['delete', 'remove', 'drop', 'destroy']);

/** A search takes longer the more tools there are, so a huge server is sampled: one tool in this many. */
export function searchStride(toolCount: number): number {
  return Math.max(1, Math.ceil(toolCount ** 2 / MOST_TOOL_PAIRS));
}

/** Searches for each tool by its name, and with words from its own name and description. The scenario has no noise. */
export const hardToFind: Rule = ({ scenario, tools }) => {
  const { settings, search } = scenario;
  const queries = new QueryPool(tools, search, settings.seed, settings.noise);
  const rank = lazy(() => createRanker(tools, search));
  const stride = searchStride(tools.length);
  const missesOf = (tool: SizedTool, id: number): { words: string; matches: (readonly number[])[] } | undefined => {
    const name = wordsIn(tool.name).flatMap(partsOf);
    // Words of its own always match a tool, so with room for every tool it cannot be missed.
    if (
      tools.length <= settings.limit &&
      !search.syntax &&
      name.some((word) => /^[a-z]{3}/.test(word) && !STOP_WORDS.has(word))
    )
      return undefined;
    const query = querySyntaxOf(search).fromWords(name);
    const byName = rank()(query, settings.limit);
    // Our list of stop words is assumed, so a name such as get_me is not judged by it.
    if (!name.some((word) => STOP_WORDS.has(word)) && byName.length >= settings.limit && !byName.includes(id))
      return { words: `A ${search.name} search for its own name, ${quote(query)}, misses it`, matches: [byName] };
    const matches: (readonly number[])[] = [];
    for (let index = 0; index < QUERIES_PER_TOOL; index++) {
      const hits = index - matches.length;
      if (hits > QUERIES_PER_TOOL / 2 || (hits === FIRST_HITS_THAT_CLEAR && matches.length === 0)) return undefined;
      const found = rank()(queries.query(id, index), settings.limit);
      if (!found.includes(id)) matches.push(found);
    }
    const words = `${matches.length} of ${QUERIES_PER_TOOL} ${search.name} searches in its own words miss it`;
    return matches.length < QUERIES_PER_TOOL / 2 ? undefined : { words, matches };
  };
  return tools.flatMap((tool, index) => {
    const misses = index % stride === 0 && !tool.isPinned && missesOf(tool, index);
    if (!misses) return [];
    const crowd = sort(tally(misses.matches.flat()), ([, times]) => -times)
      .slice(0, 3)
      .map(([id]) => at(tools, id).name);
    const tokens = Math.round(sum(misses.matches.flat(), (id) => at(tools, id).loadedTokens) / misses.matches.length);
    return {
      rule: 'hard-to-find',
      tool: tool.name,
      tokens,
      message: `${misses.words}${crowd.length > 0 ? `; ${crowd.join(', ')} crowd it out` : ''}. Each miss loads ${plural(tokens, 'token')} of other tools.`,
      fix: 'Say in its description what its name means, and add words that its neighbours do not use.',
    };
  });
};

/** What two tools are compared on. */
interface Outline {
  readonly tool: SizedTool;
  readonly nameParts: ReadonlySet<string>;
  readonly argumentNames: ReadonlySet<string>;
  terms(): ReadonlySet<string>;
}

export const nearDuplicates: Rule = ({ tools }) => {
  const outlines = tools.map((tool) => ({
    tool,
    nameParts: new Set(wordsIn(tool.name).flatMap(partsOf)),
    argumentNames: new Set(argumentsOf(tool.source).map(({ name }) => name)),
    terms: lazy(() => new Set(termsOf(tool.source.description))),
  }));
  const shapeOf = ({ nameParts, argumentNames }: Outline): string =>
    `${[READING_VERBS, DESTROYING_VERBS].findIndex((verbs) => sharedCount(nameParts, verbs) > 0)} ${argumentNames.size}`;

  const families = groups(outlines, shapeOf).flatMap(([, sameShape]) => {
    const found: Outline[][] = [];
    for (const outline of sameShape) {
      const family = found.slice(-MOST_FAMILIES_COMPARED).find((members) => areAlike(at(members, 0), outline));
      if (family) family.push(outline);
      else found.push([outline]);
    }
    return found.map((members) => members.map(({ tool }) => tool));
  });
  return families.flatMap((members) => {
    // A tool with no twin need not be counted.
    if (members.length === 1) return [];
    const tokens = sum(members, (tool) => tool.tokens) - (max(members, (tool) => tool.tokens) ?? 0);
    const names = members.map(({ name }) => name);
    if (tokens < FEWEST_TOKENS_WORTH_SAVING) return [];
    return {
      rule: 'near-duplicate',
      tool: at(names, 0),
      tokens,
      message: `${listSome(names, 4)} have nearly the same arguments and description.`,
      fix: 'Merge them into one tool, with a parameter for what differs.',
    };
  });
};

function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let count = 0;
  for (const item of a) if (b.has(item)) count++;
  return count;
}

function differInOneAtMost(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return sharedCount(a, b) >= Math.max(a.size, b.size) - 1;
}

/** Shared boilerplate makes unrelated descriptions look alike, so unrelated names call for nearly the same words. */
function areAlike(a: Outline, b: Outline): boolean {
  if (!differInOneAtMost(a.argumentNames, b.argumentNames)) return false;
  const shared = sharedCount(a.terms(), b.terms());
  const similarity = shared / (a.terms().size + b.terms().size - shared);
  const haveKindredNames = differInOneAtMost(a.nameParts, b.nameParts) && sharedCount(a.nameParts, b.nameParts) >= 2;
  return similarity >= (haveKindredNames ? SIMILARITY.kindredNames : SIMILARITY.otherNames);
}
