import { SearchError } from '../ranker.js';

/** The pattern being read, one code point at a time. */
export class PatternReader {
  private position = 0;

  constructor(private readonly text: string) {}

  get isDone(): boolean {
    return this.position >= this.text.length;
  }

  sees(expression: RegExp): boolean {
    return expression.test(this.text.slice(this.position));
  }

  /** Consumes what a `^`-anchored expression matches here. */
  take(expression: RegExp): RegExpExecArray | null {
    const match = expression.exec(this.text.slice(this.position));
    this.position += match?.[0].length ?? 0;
    return match;
  }

  next(): string {
    return this.take(/^./su)?.[0] ?? this.fail('the pattern ends too soon');
  }

  fail(problem: string): never {
    throw new SearchError('invalid_tool_input', `${problem} at position ${this.position}`);
  }

  unsupported(feature: string): never {
    throw new SearchError('unsupported_pattern', `${feature} is valid in Python, but toolsim cannot emulate it`);
  }
}

const CONTROL_ESCAPES: Readonly<Record<string, string>> = { a: '\x07', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const UNICODE_SETS = { d: '\\p{Nd}', w: '\\p{L}\\p{N}_', s: '\\t-\\r\\x1c-\\x20\\x85\\p{Z}' };
const ASCII_SETS = { d: '0-9', w: 'a-zA-Z0-9_', s: '\\t-\\r ' };

export function literalSource(char: string): string {
  return /\w/.test(char) ? char : `\\u{${char.codePointAt(0)?.toString(16)}}`;
}

/** `\d`, `\w`, `\s` or a negation. Python's are Unicode-aware, and JavaScript's are not. */
export function setSource(letter: string, isAscii: boolean): string {
  const lower = letter.toLowerCase() as 'd' | 'w' | 's';
  return `[${lower === letter ? '' : '^'}${(isAscii ? ASCII_SETS : UNICODE_SETS)[lower]}]`;
}

/** The character that an escape stands for, read after its backslash. */
export function readEscapedChar(reader: PatternReader): string {
  const hex = reader.take(/^(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/)?.[0].slice(1);
  const octal = hex ? undefined : reader.take(/^[0-7]{1,3}/)?.[0];
  if (hex || octal) {
    const code = hex ? Number.parseInt(hex, 16) : Number.parseInt(octal as string, 8);
    return code > (hex ? 0x10ffff : 0o377) ? reader.fail('escape out of range') : String.fromCodePoint(code);
  }
  if (reader.sees(/^N\{/)) reader.unsupported('a named character');
  const char = reader.next();
  return CONTROL_ESCAPES[char] ?? (/[a-zA-Z\d]/.test(char) ? reader.fail(`bad escape \\${char}`) : char);
}

/** A character class, read after its `[`. */
export function readClass(reader: PatternReader, isAscii: boolean): string {
  const isNegated = reader.take(/^\^/) !== null;
  const sets: string[] = [];
  let ranges = '';
  const readMember = (): string | undefined => {
    if (reader.isDone) reader.fail('unterminated character set');
    const set = reader.take(/^\\([dDwWsS])/)?.[1];
    if (set) return void sets.push(setSource(set, isAscii));
    if (reader.take(/^\\b/)) return '\b';
    return reader.take(/^\\/) ? readEscapedChar(reader) : reader.next();
  };
  do {
    const low = readMember();
    const isRange = reader.take(/^-(?=[^\]])/) !== null;
    const high = isRange ? readMember() : low;
    if (low && high && (low.codePointAt(0) as number) <= (high.codePointAt(0) as number))
      ranges += `${literalSource(low)}-${literalSource(high)}`;
    else if (isRange) reader.fail('bad character range');
  } while (!reader.take(/^\]/));
  if (sets.length === 0) return `[${isNegated ? '^' : ''}${ranges}]`;
  // A lookahead keeps overlapping members from matching one character in two ways, which would backtrack.
  return `(?:(?${isNegated ? '!' : '='}${[...sets, `[${ranges}]`].join('|')})[^])`;
}
