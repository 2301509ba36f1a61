// The first half of Claude's tokenizer: a text is cleaned, and its words and signs get marks at their ends.

import { normalized } from '../base/values.js';

/** Cleaning removes these control characters from the text, which leaves them free to stand for the marks. */
const [BEGIN, END, SHIFT, CAPS] = [1, 2, 3, 4];
const [SPACE, APOSTROPHE] = [0x20, 0x27];

/** Kinds of character. A run of one kind of sign is marked as a whole, and so is a run of letters. */
const [OTHER, LETTER, CAPITAL, COMMON_SIGN, RARE_SIGN, NUMERAL] = [1, 2, 3, 4, 5, 6];
const KINDS: readonly (readonly [RegExp, number])[] = [
  // ASCII comes first, since the patterns for all of Unicode are slow to compile.
  [/[a-z]/, LETTER],
  [/[A-Z]/, CAPITAL],
  [/[!-/:-~]/, COMMON_SIGN],
  [/[\t\n 0-9\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uac00-\ud7a3]/, OTHER],
  [/(?=\p{Alphabetic})\p{Uppercase}/u, CAPITAL],
  [/\p{Alphabetic}/u, LETTER],
  [/[—»«•°„–−£§€…√→（№†└│།·─═█]/, COMMON_SIGN],
  [/(?![\u3001-\u303f])[\p{P}\p{S}\p{Cf}\p{Variation_Selector}]/u, RARE_SIGN],
  [/[\p{No}\p{Nd}]/u, NUMERAL],
];
const CONTRACTION = /^(s|t|d|m|ll|re|ve)$/;
const NEEDS_CLEANING = /[^ -~\n\t]/;
const SHORTEST_CAPS_WORD = 4;

/** By UTF-16 code unit, filled in as each is first met. Halves of characters above U+FFFF are OTHER. */
const kinds = new Uint8Array(2 ** 16);

function classify(code: number): number {
  const char = String.fromCharCode(code);
  kinds[code] = KINDS.find(([pattern]) => pattern.test(char))?.[1] ?? OTHER;
  return kinds[code] as number;
}

function kindAt(text: string, index: number): number {
  if (index < 0 || index >= text.length) return OTHER;
  const code = text.charCodeAt(index);
  return kinds[code] || classify(code);
}

const isLetter = (kind: number): boolean => kind === LETTER || kind === CAPITAL;

export function clean(text: string, isOld: boolean): string {
  if (!NEEDS_CLEANING.test(text)) return text;
  const cleaned = normalized(text, 'NFC')
    .replace(/(?![\t\n\0])[\p{Cc}\ue000-\uf8ff]/gu, '')
    .replace(/(?!\u3000)[\0\p{Z}]/gu, ' ');
  return isOld ? cleaned.replace(/[‘’]/g, "'").replace(/[“”]/g, '"') : cleaned;
}

/** Marks texts, one at a time, into a buffer that it reuses. */
export class Marker {
  private codes = new Uint16Array(0);
  private length = 0;
  private followsWord = false;

  constructor(private readonly isOld: boolean) {}

  /** A clean text with its marks, as code units that are valid until the next call. */
  mark(text: string, followsWord: boolean): Uint16Array {
    this.followsWord = followsWord;
    // At worst each character is a word of its own, with three marks, and lowers to two.
    if (this.codes.length < 5 * text.length) this.codes = new Uint16Array(5 * text.length);
    this.length = 0;
    for (let start = 0; start < text.length; ) {
      const kind = kindAt(text, start);
      if (kind === OTHER) this.codes[this.length++] = text.charCodeAt(start++);
      else start = isLetter(kind) ? this.addWord(text, start) : this.addSigns(text, start, kind);
    }
    return this.codes.subarray(0, this.length);
  }

  private addWord(text: string, start: number): number {
    let end = start;
    let capitals = 0;
    for (let kind = kindAt(text, end); isLetter(kind); kind = kindAt(text, ++end)) if (kind === CAPITAL) capitals++;
    const isShifted = capitals === 1 && kindAt(text, start) === CAPITAL;
    const isCaps = this.isOld && capitals === end - start && capitals >= SHORTEST_CAPS_WORD;
    const isContraction =
      start > 0 &&
      text.charCodeAt(start - 1) === APOSTROPHE &&
      kindAt(text, start - 2) < COMMON_SIGN &&
      CONTRACTION.test(text.slice(start, end));
    if (!isContraction) this.begin(isShifted ? SHIFT : isCaps ? CAPS : 0);
    if (isShifted || isCaps) {
      const lower = text.slice(start, end).toLowerCase();
      this.copy(lower, 0, lower.length);
    } else this.copy(text, start, end);
    this.codes[this.length++] = END;
    return end;
  }

  private addSigns(text: string, start: number, kind: number): number {
    let end = start + 1;
    while (kindAt(text, end) === kind) end++;
    const opensQuote = end === start + 1 && text.charCodeAt(start) === APOSTROPHE && isLetter(kindAt(text, end));
    if (text[start - 1] === ' ' && !opensQuote) this.begin(0);
    this.copy(text, start, end);
    if (text[end] === ' ' && text[end + 1] !== ' ') this.codes[this.length++] = END;
    return end;
  }

  /** A single space between an end and a beginning goes without saying. */
  private begin(caseMark: number): void {
    const { codes, length } = this;
    if (length > 0 && codes[length - 1] === SPACE && (length === 1 ? this.followsWord : codes[length - 2] === END))
      this.length--;
    if (caseMark) codes[this.length++] = caseMark;
    codes[this.length++] = BEGIN;
  }

  private copy(text: string, start: number, end: number): void {
    const { codes } = this;
    let { length } = this;
    for (let index = start; index < end; index++) codes[length++] = text.charCodeAt(index);
    this.length = length;
  }
}
