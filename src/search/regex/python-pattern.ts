import { max, min, sum } from 'd3-array';
import { literalSource, PatternReader, readClass, readEscapedChar, setSource } from './python-characters.js';

/** One element of a pattern, translated for a JavaScript RegExp with the flags `iu`. */
export interface Atom {
  readonly source: string;
  readonly kind: 'char' | 'anchor' | 'boundary' | 'group' | 'negation' | 'reference';
  readonly minWidth: number;
  readonly maxWidth: number;
  /** The one character that it matches, if it is an unrepeated literal. */
  readonly literal?: string;
  /** For a `char`, its source without the repetition. */
  readonly unit?: string;
  readonly isOptional?: boolean;
  readonly isPossessive?: boolean;
  readonly branches?: Branches;
}

export type Branches = readonly (readonly Atom[])[];

export function sourceOf(branches: Branches): string {
  return branches.map((atoms) => atoms.map(({ source }) => source).join('')).join('|');
}

/** Parses a pattern in the dialect of Python 3.11's `re`. It throws a SearchError where Python would raise. */
export function parsePattern(pattern: string): Branches {
  return new Parser(new PatternReader(pattern)).parse();
}

const MOST_REPEATS = 2 ** 32 - 2;
const QUANTIFIER = /^(?:[*+?]|\{(?=[\d,])(\d*)(,?)(\d*)\})/;
/** Plain letters are read in one step, but for a last one that may be repeated, as in `ab*`, `ab(?#c)*` or `(?x)ab *`. */
const UNREPEATED_LETTERS = /^[a-zA-Z0-9]+(?![*+?{(#\s])/;

function char(source: string, literal?: string): Atom {
  return { source, unit: source, kind: 'char', minWidth: 1, maxWidth: 1, literal };
}

function position(kind: 'anchor' | 'boundary', source: string): Atom {
  return { source, kind, minWidth: 0, maxWidth: 0 };
}

class Parser {
  private flags = '';
  private groupCount = 0;
  private atomicCount = 0;
  private lookbehindDepth = 0;
  private readonly groupNumbers = new Map<string, number>();
  private readonly closedGroups = new Map<number, Atom>();
  /** Groups that must have matched by here. A reference to any other fails in Python and succeeds in JavaScript. */
  private certainGroups: number[] = [];

  constructor(private readonly reader: PatternReader) {}

  parse(): Branches {
    const { reader } = this;
    for (let match = reader.take(/^\(\?([aimsux]+)\)/); match; match = reader.take(/^\(\?([aimsux]+)\)/))
      this.flags += match[1];
    if (this.flags.includes('a') && this.flags.includes('u')) reader.fail('the flags a and u cannot be combined');
    const branches = this.readBranches();
    return reader.isDone ? branches : reader.fail('unbalanced parenthesis');
  }

  private readBranches(): Branches {
    const before = this.certainGroups;
    const branches = [this.readSequence()];
    while (this.reader.take(/^\|/)) {
      this.certainGroups = before;
      branches.push(this.readSequence());
    }
    if (branches.length > 1) this.certainGroups = before;
    return branches;
  }

  private readSequence(): Atom[] {
    const atoms: Atom[] = [];
    for (this.skipComments(); !this.reader.isDone && !this.reader.sees(/^[|)]/); this.skipComments()) {
      const letters = this.reader.take(UNREPEATED_LETTERS)?.[0];
      if (letters) {
        for (const letter of letters) atoms.push(char(letter, letter));
        continue;
      }
      const before = this.certainGroups;
      const atom = this.readRepetition(this.readAtom());
      if (atom.isOptional || atom.kind === 'negation') this.certainGroups = before;
      atoms.push(atom);
    }
    return atoms;
  }

  private skipComments(): void {
    this.reader.take(this.flags.includes('x') ? /^(?:\(\?#[^)]*\)|[ \t-\r]|#[^\n]*)*/ : /^(?:\(\?#[^)]*\))*/);
  }

  private readRepetition(atom: Atom): Atom {
    const { reader } = this;
    this.skipComments();
    const [quantifier, low, comma, high] = reader.take(QUANTIFIER) ?? [];
    if (!quantifier) return atom;
    if (atom.kind === 'anchor' || atom.kind === 'boundary') reader.fail('nothing to repeat');
    const least = quantifier === '+' ? 1 : Number(low ?? 0);
    const most =
      quantifier === '?' ? 1 : low !== undefined && !comma ? least : Number(high || Number.POSITIVE_INFINITY);
    if (least > most || (Number.isFinite(most) ? most : least) > MOST_REPEATS) reader.fail('bad repeat count');
    const mode = reader.take(/^[?+]/)?.[0];
    const repeated = `(?:${atom.source}){${least},${Number.isFinite(most) ? most : ''}}`;
    return {
      ...atom,
      source: mode === '+' ? this.atomic(repeated) : repeated + (mode ?? ''),
      literal: undefined,
      minWidth: atom.minWidth * least,
      maxWidth: atom.maxWidth && most && atom.maxWidth * most,
      isOptional: least === 0,
      isPossessive: mode === '+',
    };
  }

  private atomic(source: string): string {
    if (this.lookbehindDepth > 0) return `(?:${source})`;
    const name = `atomic${this.atomicCount++}`;
    return `(?:(?=(?<${name}>${source}))\\k<${name}>)`;
  }

  private readAtom(): Atom {
    const { reader, flags } = this;
    if (reader.sees(QUANTIFIER)) reader.fail('nothing to repeat');
    const next = reader.next();
    if (next === '(') return this.readGroup();
    if (next === '\\') return this.readEscape();
    if (next === '[') return char(readClass(reader, flags.includes('a')));
    if (next === '.') return char(flags.includes('s') ? '[^]' : '[^\\n]');
    if (next === '^') return position('anchor', flags.includes('m') ? '(?:^|(?<=\\n))' : '^');
    if (next === '$') return position('anchor', flags.includes('m') ? '(?=\\n|$)' : '(?=\\n?$)');
    return this.literal(next);
  }

  private readEscape(): Atom {
    const { reader } = this;
    const isAscii = this.flags.includes('a');
    const word = setSource('w', isAscii);
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    const letter = reader.take(/^[AZbBdDwWsS]/)?.[0];
    if (letter === 'A' || letter === 'Z') return position('anchor', letter === 'A' ? '^' : '$');
    if (letter === 'b' || letter === 'B')
      return position('boundary', letter === 'b' ? `(?:${boundary})` : `(?!${boundary}|^$)`);
    if (letter) return char(setSource(letter, isAscii));
    const number = reader.take(/^(?![0-7]{3})[1-9]\d?/)?.[0];
    if (number) return this.reference(Number(number));
    return this.literal(readEscapedChar(reader));
  }

  private literal(text: string): Atom {
    if (this.flags.includes('a') && text > '\x7f') this.reader.unsupported('a non-ASCII character under the flag a');
    return char(literalSource(text), text);
  }

  private reference(number: number | undefined): Atom {
    const group = this.closedGroups.get(number ?? 0) ?? this.reader.fail('invalid group reference');
    if (!this.certainGroups.includes(number ?? 0))
      this.reader.unsupported('a reference to a group that may not have matched');
    return { source: `\\k<group${number}>`, kind: 'reference', minWidth: group.minWidth, maxWidth: group.maxWidth };
  }

  private readGroup(): Atom {
    const { reader } = this;
    const referenced = reader.take(/^\?P=([^)]*)\)/)?.[1];
    if (referenced !== undefined) return this.reference(this.groupNumbers.get(referenced));
    if (reader.sees(/^\?\(/)) reader.unsupported('a conditional group');
    const lookaround = reader.take(/^\?(<?[=!])/)?.[1];
    if (lookaround) return this.readLookaround(lookaround);
    if (reader.take(/^\?>/)) return this.readBody((inner) => this.atomic(inner));

    const scoped = reader.take(/^\?([aimsux]*)(?:-([imsx]+))?:/);
    if (scoped) {
      const [, on = '', off = ''] = scoped;
      if (off.includes('i')) reader.unsupported('turning off case-insensitivity');
      const outer = this.flags;
      this.flags = [...outer, ...on].filter((flag) => !off.includes(flag)).join('');
      const group = this.readBody((inner) => `(?:${inner})`);
      this.flags = outer;
      return group;
    }

    const name = reader.take(/^\?P<([\p{L}_][\p{L}\p{N}_]*)>/u)?.[1];
    if (name ? this.groupNumbers.has(name) : reader.sees(/^\?/))
      reader.fail('unknown extension, misplaced flag or repeated group name');
    const number = ++this.groupCount;
    if (name) this.groupNumbers.set(name, number);
    const group = this.readBody((inner) => `(?<group${number}>${inner})`);
    this.closedGroups.set(number, group);
    this.certainGroups = [...this.certainGroups, number];
    return group;
  }

  private readLookaround(sign: string): Atom {
    const isBehind = sign.startsWith('<');
    this.lookbehindDepth += Number(isBehind);
    const group = this.readBody((inner) => `(?${sign}${inner})`);
    this.lookbehindDepth -= Number(isBehind);
    if (isBehind && group.minWidth !== group.maxWidth) this.reader.fail('look-behind requires a fixed width');
    return { ...group, kind: sign.endsWith('!') ? 'negation' : 'group', minWidth: 0, maxWidth: 0 };
  }

  private readBody(wrap: (inner: string) => string): Atom {
    const branches = this.readBranches();
    if (!this.reader.take(/^\)/)) this.reader.fail('missing ), unterminated subpattern');
    return {
      source: wrap(sourceOf(branches)),
      kind: 'group',
      minWidth: min(branches, (atoms) => sum(atoms, (atom) => atom.minWidth)) ?? 0,
      maxWidth: max(branches, (atoms) => sum(atoms, (atom) => atom.maxWidth)) ?? 0,
      branches,
    };
  }
}
