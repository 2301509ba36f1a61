import { at, cached, lazy, RecentCache, unique } from '../../base/collections.js';
import { isAscii } from '../../base/values.js';
import type { WordCounts } from '../../catalog/catalog.js';
import { argumentsOf } from '../../catalog/schema.js';
import { checkQueryLength, type Ranker, type Searchable } from '../ranker.js';
import type { Search } from '../search.js';
import { membersOf, WordIndex } from '../word-index.js';
import { MOST_PATTERN_CHARS, PATTERN_QUERIES } from './pattern-queries.js';
import { type Atom, parsePattern, sourceOf } from './python-pattern.js';
import { compileUnordered } from './unordered-match.js';

/** The API's regex search. */
export const REGEX: Search = {
  name: 'regex',
  index: createRegex,
  syntax: PATTERN_QUERIES,
  returnsUpFront: true,
  profileNote: "A profile keeps each field's words but not their order, so a.*b matches where a field holds both.",
};

const ALTERNATIVES_REMEMBERED = 50_000;
const NEEDS_UNICODE = /\\[pPu]|[^ -~]/;

interface Field {
  readonly tool: number;
  readonly text: string;
  /** A profile's field, whose text is its words joined by spaces. */
  readonly isUnordered: boolean;
  /** It is all ASCII. */
  readonly isPlain: boolean;
}

/** Python's `re.search` with IGNORECASE on each field, giving matches in catalog order. */
export function createRegex(tools: readonly Searchable[]): Ranker {
  return indexFields(tools.flatMap(fieldsOf));
}

/** Gives the tools of the fields that match, in the fields' order. */
export function indexFields(fields: readonly Field[]): Ranker {
  const index = new WordIndex(fields.map(({ text }) => text));

  /** The first field of each of the first tools that one alternative matches. Only fields that hold its words are tried. */
  const positionsOf = (atoms: readonly Atom[], limit: number): number[] => {
    const branches = [withoutLeadingWildcard(atoms)];
    const expression = lazy(() => new RegExp(sourceOf(branches), 'iu'));
    // Folding all of Unicode makes a pattern slow to compile, and ASCII needs none of it.
    const forAscii = lazy(() =>
      NEEDS_UNICODE.test(sourceOf(branches)) ? expression() : new RegExp(sourceOf(branches), 'i'),
    );
    const testWords = lazy(() => compileUnordered(branches));
    const found = new Map<number, number>();
    for (const position of membersOf(index.holdersOf(literalsOf(atoms)), fields.length)) {
      const { tool, text, isUnordered, isPlain } = at(fields, position);
      if (found.has(tool) || !(isUnordered ? testWords()(text) : (isPlain ? forAscii : expression)().test(text)))
        continue;
      if (found.set(tool, position).size >= limit) break;
    }
    return [...found.values()];
  };
  // Many patterns share an alternative, such as a noun by itself.
  const known = new RecentCache<string, number[]>(ALTERNATIVES_REMEMBERED);

  return (pattern, limit) => {
    checkQueryLength(pattern, MOST_PATTERN_CHARS);
    const positions = parsePattern(pattern).flatMap((atoms) =>
      cached(known, `${limit} ${sourceOf([atoms])}`, () => positionsOf(atoms, limit)),
    );
    return unique(positions.sort((a, b) => a - b).map((position) => at(fields, position).tool)).slice(0, limit);
  };
}

function fieldsOf({ sentName, source }: Searchable, tool: number): Field[] {
  const contents = [sentName, source.description];
  for (const { name, description } of argumentsOf(source)) contents.push(name, description);
  return contents.map((content) => fieldOf(content, tool)).filter(({ text }) => text !== '');
}

export function fieldOf(content: string | WordCounts, tool: number): Field {
  const isUnordered = typeof content !== 'string';
  const text = isUnordered ? Object.keys(content).join(' ') : content;
  return { tool, isUnordered, text, isPlain: isAscii(text) };
}

/** A leading `.*` changes no answer of a search, and makes it quadratic. */
function withoutLeadingWildcard(atoms: readonly Atom[]): readonly Atom[] {
  const start = atoms.findIndex((atom) => atom.kind !== 'char' || !atom.isOptional || atom.isPossessive);
  return start < 0 ? [] : atoms.slice(start);
}

/** The characters that every match must contain, with a space wherever something else comes between them. */
function literalsOf(atoms: readonly Atom[]): string {
  return atoms.map(({ literal = ' ' }) => literal).join('');
}
