import { groups, max, sort, sum } from 'd3-array';
import { at, lazy, tally } from '../../base/collections.js';
import { quote } from '../../base/error.js';
import { listSome, plural } from '../../base/format.js';
import { toolKey } from '../../catalog/catalog.js';
import { argumentsOf } from '../../catalog/schema.js';
import { partsOf, wordsIn } from '../../catalog/words.js';
import type { SizedTool } from '../../clients/sized-tool.js';
import { termsOf } from '../../search/terms.js';
import { FEWEST_TOKENS_WORTH_SAVING, type Rule } from './rule.js';

/** The least Jaccard similarity of two descriptions' terms. */
const SIMILARITY = { kindredNames: 0.6, otherNames: 0.85 };
/** Every tool is searched for in a catalog of up to this many. A larger one is sampled, since each search is slower. */
const MOST_TOOLS_SEARCHED = 6000;
/** A tool with no labelled query is judged on this many generated ones. */
const QUERIES_TRIED = 7;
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

/** `hard-to-find` tries one tool in this many. */
export function searchStride(toolCount: number): number {
  return Math.max(1, Math.ceil((toolCount / MOST_TOOLS_SEARCHED) ** 2));
}

/** Finds the tools that most of their queries miss, among all the tools of the catalog. The scenario has no noise. */
export const hardToFind: Rule = ({ scenario: { settings, search, queries, toolset }, tools }) => {
  const stride = searchStride(toolset.tools.length);
  const labelled = new Set(queries.labelledTools);
  return tools.flatMap((tool) => {
    if (tool.isPinned || (labelled.size > 0 ? !labelled.has(tool.id) : tool.id % stride > 0)) return [];
    const tries = queries.sizeFor(tool.id, QUERIES_TRIED);
    const misses: { query: number; found: readonly number[] }[] = [];
    for (let query = 0; query < tries; query++) {
      const found = queries.matches(tool.id, query, settings.limit, () => false);
      if (!found.includes(tool.id)) misses.push({ query, found });
      if (2 * (query + 1 - misses.length) >= tries) return [];
    }
    const others = misses.flatMap(({ found }) => found.map((id) => at(toolset.tools, id)));
    const crowd = sort(tally(others), ([, times]) => -times)
      .slice(0, 3)
      .map(([other]) => (other.server === tool.server ? other.name : toolKey(other)));
    const tokens = Math.round(sum(others, ({ loadedTokens }) => loadedTokens) / misses.length);
    const example = quote(queries.query(tool.id, at(misses, 0).query));
    return {
      rule: 'hard-to-find',
      tool: tool.name,
      tokens,
      message: `${misses.length} of ${tries} ${search.name} searches for it miss it, such as ${example}${crowd.length > 0 ? `; ${crowd.join(', ')} crowd it out` : ''}. Each miss loads ${plural(tokens, 'token')} of other tools.`,
      fix: 'Name it for what it does and to what, and add words to its description that its neighbours do not use.',
    };
  });
};

/** In one study, a model used a deferred server in 4 of 36 runs without instructions, and in all 36 with them. */
export const missingInstructions: Rule = ({ scenario: { toolset }, server, tools }) => {
  const { client } = toolset;
  const isKnown = !server.source?.isSecondHand && !server.isRestOfRequest;
  const isDeferred = client.searches.length > 0 && tools.length > 0 && tools.every(({ isPinned }) => !isPinned);
  if (server.instructions !== undefined || !isKnown || !isDeferred || !(client.caps || toolset.rendering.texts))
    return [];
  return [
    {
      rule: 'no-instructions',
      tool: null,
      tokens: 0,
      message: `It has no instructions. While its tools are deferred, ${client.id} tells the model little but their names, so the model may never search for them.`,
      fix: 'Give the server instructions: a sentence or two on what it is for, and when to use it.',
    },
  ];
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
