import { eastAsianWidth } from 'get-east-asian-width';

/** Controls, lone surrogates, line separators and overrides of text direction. */
const UNSAFE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu;
const NARROW_ONLY = /^[ -\u02ff]*$/;

/** Shows control characters as escapes, so that a name cannot move the cursor, start a line or break XML. */
export function safeText(text: string): string {
  return text.replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function escapeMarkup(text: string): string {
  return safeText(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** JSON that is safe in a terminal. JSON.stringify leaves the 8-bit escape codes as they are. */
export function safeJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, safeText)}\n`;
}

/** In terminal columns. */
export function widthOf(text: string): number {
  return NARROW_ONLY.test(text)
    ? text.length
    : [...text].reduce((width, char) => width + eastAsianWidth(char.codePointAt(0) as number), 0);
}

export function shorten(text: string, most: number, measure: (text: string) => number = widthOf): string {
  if (measure(text) <= most) return text;
  const chars = [...text.slice(0, 4 * most)];
  while (chars.length > 0 && measure(`${chars.join('')}…`) > most) chars.pop();
  return `${chars.join('')}…`;
}

/** Breaks text at spaces into lines of at most `most`. A longer word has a line to itself. */
export function breakLines(text: string, most: number, measure: (text: string) => number = widthOf): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ').filter(Boolean)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && measure(joined) <= most) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
