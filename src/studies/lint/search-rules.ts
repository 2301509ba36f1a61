import { groups, max, sort, sum } from 'd3-array';
import { at, tally } from '../../base/collections.js';
import { listSome } from '../../base/format.js';
import { toolKey } from '../../catalog/catalog.js';
import { argumentsOf } from '../../catalog/schema.js';
import { partsOf, wordsIn } from '../../catalog/words.js';
import type { SizedTool } from '../../providers/toolset.js';
import { QUERIES_PER_TOOL } from '../../search/query-pool.js';
import { createTermReader } from '../../search/terms.js';
import { FEWEST_TOKENS_WORTH_SAVING, type Rule } from './rule.js';

/** The least Jaccard similarity of two descriptions' terms. */
const SIMILARITY = { kindredNames: 0.6, otherNames: 0.85 };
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

/** Searches for each tool with words from its own name and description. The scenario has no noise. */
export const hardToFind: Rule = ({ scenario, tools }) => {
  const { queries, settings, toolset, search } = scenario;
  return tools.flatMap((tool) => {
    const failures: (readonly number[])[] = [];
    for (let index = 0; index < QUERIES_PER_TOOL; index++) {
      if (index - failures.length > QUERIES_PER_TOOL / 2) return [];
      const matches = queries.matches(tool.id, index, settings.limit, () => false);
      if (!matches.includes(tool.id)) failures.push(matches);
    }
    if (failures.length < QUERIES_PER_TOOL / 2 || scenario.pinned[tool.id]) return [];
    const crowd = sort(tally(failures.flat()), ([, times]) => -times)
      .slice(0, 3)
      .map(([id]) => at(toolset.tools, id));
    const names = crowd.map((other) => (other.server === tool.server ? other.name : toolKey(other)));
    const cause = names.length > 0 ? `; ${names.join(', ')} crowd it out` : '';
    return {
      rule: 'hard-to-find',
      tool: tool.name,
      tokens: Math.round(sum(failures.flat(), (id) => at(toolset.tools, id).loadedTokens) / failures.length),
      message: `${failures.length} of ${QUERIES_PER_TOOL} ${search} searches in its own words miss it${cause}.`,
      fix: 'Describe it in words that its neighbours do not use.',
    };
  });
};

/** What two tools are compared on. */
interface Outline {
  readonly tool: SizedTool;
  readonly nameParts: ReadonlySet<string>;
  readonly argumentNames: ReadonlySet<string>;
  readonly terms: ReadonlySet<string>;
}

export const nearDuplicates: Rule = ({ tools }) => {
  const termsOf = createTermReader();
  const outlines = tools.map((tool) => ({
    tool,
    nameParts: new Set(wordsIn(tool.name).flatMap(partsOf)),
    argumentNames: new Set(argumentsOf(tool.source).map(({ name }) => name)),
    terms: new Set(termsOf(tool.source.description)),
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
  return sum(a, (item) => Number(b.has(item)));
}

function differInOneAtMost(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  return sharedCount(a, b) >= Math.max(a.size, b.size) - 1;
}

/** Shared boilerplate makes unrelated descriptions look alike, so unrelated names call for nearly the same words. */
function areAlike(a: Outline, b: Outline): boolean {
  const shared = sharedCount(a.terms, b.terms);
  const similarity = shared / (a.terms.size + b.terms.size - shared);
  const haveKindredNames = differInOneAtMost(a.nameParts, b.nameParts) && sharedCount(a.nameParts, b.nameParts) >= 2;
  return (
    differInOneAtMost(a.argumentNames, b.argumentNames) &&
    similarity >= (haveKindredNames ? SIMILARITY.kindredNames : SIMILARITY.otherNames)
  );
}
