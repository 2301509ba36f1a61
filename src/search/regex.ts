import { at, lazy } from '../base/collections.js';
import { argumentsOf } from '../catalog/schema.js';
import { type Atom, parsePattern, sourceOf } from './python-pattern.js';
import { checkQueryLength, type Ranker, type Searchable } from './ranker.js';
import { compileUnordered } from './unordered-match.js';
import { hasMember, membersOfAny, WordIndex } from './word-index.js';

export const MOST_PATTERN_CHARS = 200;
/** Indexing costs about as much as this many scans of the whole catalog. */
const SCANS_BEFORE_INDEXING = 20;

interface Fields {
  readonly texts: readonly string[];
  /** A profile's fields: words joined by spaces. */
  readonly unordered: readonly string[];
}

/** Python's `re.search` with IGNORECASE on each field, giving matches in catalog order. */
export function createRegex(tools: readonly Searchable[]): Ranker {
  const fields = tools.map(fieldsOf);
  const index = lazy(() => new WordIndex(fields.map(({ texts, unordered }) => [...texts, ...unordered].join(' '))));
  let scans = 0;

  return (pattern, limit) => {
    checkQueryLength(pattern, MOST_PATTERN_CHARS);
    const isIndexed = scans++ >= SCANS_BEFORE_INDEXING;
    // Each alternative is tried only on the tools that hold its words, and compiled only if there are any.
    const tests = parsePattern(pattern).map((atoms) => {
      const branches = [withoutLeadingWildcard(atoms)];
      const expression = lazy(() => new RegExp(sourceOf(branches), 'iu'));
      const testWords = lazy(() => compileUnordered(branches));
      return {
        candidates: isIndexed ? index().holdersOf(literalsOf(atoms)) : undefined,
        test: ({ texts, unordered }: Fields): boolean =>
          texts.some((text) => expression().test(text)) || unordered.some((words) => testWords()(words)),
      };
    });
    const matches: number[] = [];
    for (const tool of membersOfAny(
      tests.map(({ candidates }) => candidates),
      tools.length,
    )) {
      const isMatch = tests.some(({ candidates, test }) => hasMember(candidates, tool) && test(at(fields, tool)));
      if (isMatch && matches.push(tool) >= limit) break;
    }
    return matches;
  };
}

function fieldsOf({ sentName, source }: Searchable): Fields {
  const all = [
    sentName,
    source.description,
    ...argumentsOf(source).flatMap(({ name, description }) => [name, description]),
  ];
  return {
    texts: all.filter((field) => typeof field === 'string').filter(Boolean),
    unordered: all
      .filter((field) => typeof field !== 'string')
      .map((words) => Object.keys(words).join(' '))
      .filter(Boolean),
  };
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
