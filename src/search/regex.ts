import { least, range } from 'd3-array';
import { at, cached, lazy } from '../base/collections.js';
import { argumentsOf } from '../catalog/schema.js';
import { type Atom, type Branches, parsePattern, sourceOf } from './python-pattern.js';
import { checkQueryLength, post, type Ranker, type Searchable } from './ranker.js';
import { compileUnordered } from './unordered-match.js';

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
  const everyTool = range(tools.length);
  const holdersOf = lazy(() => createSubstringIndex(fields));
  let scans = 0;

  const candidatesFor = (branches: Branches): Iterable<number> => {
    if (scans++ < SCANS_BEFORE_INDEXING) return everyTool;
    const lists = branches.map(
      (atoms) => least(requiredWords(atoms).map(holdersOf()), (list) => list.length) ?? everyTool,
    );
    return lists.length === 1 ? at(lists, 0) : Int32Array.from(new Set(lists.flat())).sort();
  };

  return (pattern, limit) => {
    checkQueryLength(pattern, MOST_PATTERN_CHARS);
    const branches = parsePattern(pattern).map(withoutLeadingWildcard);
    const expression = new RegExp(sourceOf(branches), 'iu');
    const testWords = lazy(() => compileUnordered(branches));
    const matches: number[] = [];
    for (const index of candidatesFor(branches)) {
      const { texts, unordered } = at(fields, index);
      const isMatch = texts.some((text) => expression.test(text)) || unordered.some((words) => testWords()(words));
      if (isMatch && matches.push(index) >= limit) break;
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

/** Runs of letters and digits that every match must contain. */
function requiredWords(atoms: readonly Atom[]): string[] {
  return (
    atoms
      .map(({ literal = ' ' }) => literal)
      .join('')
      .match(/[a-zA-Z0-9]{2,}/g)
      ?.map((word) => word.toLowerCase()) ?? []
  );
}

/** Makes a function from a run of letters and digits to the tools that contain it, in catalog order. */
function createSubstringIndex(fields: readonly Fields[]): (part: string) => readonly number[] {
  const postings = new Map<string, number[]>();
  for (const [index, { texts, unordered }] of fields.entries()) {
    for (const word of [...texts, ...unordered]
      .join(' ')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [])
      post(postings, word, index);
  }
  const vocabulary = ` ${[...postings.keys()].join(' ')} `;
  const known = new Map<string, number[]>();
  return (part) =>
    cached(known, part, () => {
      const holders = new Set<number>();
      for (let found = vocabulary.indexOf(part); found >= 0; ) {
        const end = vocabulary.indexOf(' ', found);
        for (const index of postings.get(vocabulary.slice(vocabulary.lastIndexOf(' ', found) + 1, end)) ?? [])
          holders.add(index);
        found = vocabulary.indexOf(part, end);
      }
      return [...Int32Array.from(holders).sort()];
    });
}
