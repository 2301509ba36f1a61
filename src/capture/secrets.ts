// The rule: every value that a config hands to a server is a secret, unless it is plainly public.

import { existsSync } from 'node:fs';
import { isObject } from '../base/values.js';
import { countTokens } from '../tokens/size.js';

export const HIDDEN = '***';

/** Under one of these, or under a short flag that says nothing, even a dictionary word is a secret. */
const SECRET_LABEL =
  /key|token|secret|pass|pw|auth|bearer|credential|cookie|session|signature|(^|[_-])(pat|pin|otp|code|cvv)($|[_-])|^-\w$/i;
/** As in AUTH_TYPE: a setting about a secret, and not the secret. */
const SETTING_LABEL = /[_-](type|mode|method|scheme|provider|enabled)$/i;
const SHORTEST_SECRET = 4;
/** A shorter secret is masked only as a whole word, since longer words hold it by chance. */
const SHORTEST_INSIDE_A_WORD = 8;
const LONGEST_PLAIN_PHRASE = 12;
const NAMED_VALUE =
  /((?:key|token|secret|passw\w*|credential\w*|auth\w*|cookie)\w*["']?(?:\s*[:=]|\s+is)\s*(?:bearer\s+|basic\s+)?|bearer\s+)(?!(?:not|required|missing|invalid|unset|empty)\b)\S+/gi;

const FIELDS = [/\b(\w+)"?(?: ?= ?|": ?)(?:["'{]([^"'}]*)|([^;&]*))/g, /\b(\w+=|bearer |basic |token )([^\s;&"']+)/gi];

type Labelled = readonly [label: string, value: string];

/** A value, and the values inside it: a URL's parts, a connection string's fields, a header's token. */
function partsOf(label: string, value: string): Labelled[] {
  const password = /(?:^|:\/\/)[^\s/:@]*:(?!\/\/)(\S+)@/.exec(value)?.[1];
  // A field's value is quoted, or runs to the next separator. It may hold spaces, or be one word of several.
  const fields = FIELDS.flatMap((pattern) => [...value.matchAll(pattern)]);
  const words = value.replace(/[a-z][\w+]{0,20}:\/\//gi, '').split(/[\s=:@/?&#;,"'{}[\]()]+/);
  return [
    [label, value],
    ...(password ? [['password', password] as const] : []),
    ...fields.map(([, key = '', quoted, bare = '']) => [key.replace(/\W$/, ''), quoted ?? bare] as const),
    ...words.map((word) => ['', word] as const),
  ];
}

function isSecretLabel(label: string): boolean {
  return SECRET_LABEL.test(label) && !SETTING_LABEL.test(label);
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** A word or a short phrase of common words and small numbers. A common word is one token of o200k. */
function isPlain(value: string, ownWords: ReadonlySet<string> = new Set()): boolean {
  const words = wordsOf(value).filter((word) => !ownWords.has(word));
  if (words.length > 1 && value.length > LONGEST_PLAIN_PHRASE) return false;
  return words.every((word) => /^\d{1,5}$/.test(word) || countTokens(` ${word}`, 'o200k') === 1);
}

/** Long, and not a plain word, a variable's name or a path. */
function looksRandom(word: string): boolean {
  const isMixed = (/\d/.test(word) && /[a-z]/i.test(word)) || /([a-z][A-Z].*){3}/.test(word);
  return word.length >= SHORTEST_INSIDE_A_WORD && (isMixed || /secret|passw/i.test(word));
}

/** The values in one server's config that must reach no output. */
export class Secrets {
  /** Each value in each of its encodings, and whether its label says that it is a secret. */
  private readonly values = new Map<string, boolean>();

  add(label: string, value: string): void {
    if (!existsSync(value)) for (const part of partsOf(label, value)) this.addPart(...part);
  }

  /** The shell's variables are mostly not meant for the server, so their unlabelled parts are left alone. */
  addInherited(label: string, value: string): void {
    if (existsSync(value)) return;
    for (const part of partsOf(label, value)) if (part[0] !== '' && part[1].length > 5) this.addPart(...part);
  }

  private addPart(label: string, part: string): void {
    if (part.length < SHORTEST_SECRET || /^(true|false|none|null)$/i.test(part)) return;
    const encoded = new URLSearchParams({ part }).toString().slice('part='.length);
    const forms = [part, unescape(part), encoded, encoded.replaceAll('+', '%20'), Buffer.from(part).toString('base64')];
    for (const form of forms) this.values.set(form, this.values.get(form) || isSecretLabel(label));
  }

  /** The values in a text that are not plainly public, the longest first. */
  private secretsIn(text: string, ownNames: readonly string[] = []): string[] {
    // A long or mixed word in a tool's name may be a key that the server put there.
    const ownWords = new Set(ownNames.flatMap(wordsOf).filter((word) => /^[a-z]{1,12}$/.test(word)));
    const isPublic = (value: string, isLabelled: boolean): boolean =>
      ownNames.includes(value) || (isLabelled ? ownWords.has(value) && isPlain(value) : isPlain(value, ownWords));
    return [...this.values]
      .filter(([value]) => text.includes(value) || text.includes(JSON.stringify(value).slice(1, -1)))
      .flatMap(([value, isLabelled]) => (isPublic(value, isLabelled) ? [] : value))
      .sort((a, b) => b.length - a.length);
  }

  /** Whether a word is part of a labelled secret, as when a server prints the start of its key. */
  private holdsPart(word: string): boolean {
    return [...this.values].some(([value, isLabelled]) => isLabelled && value.includes(word)) && !isPlain(word);
  }

  /** For an error or a server's stderr, which may also hold secrets that no config names. */
  hideInMessage(message: string): string {
    return this.secretsIn(message)
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), message)
      .replace(/(\w+:\/\/)(?:[^\s/@]*@)?([^\s/?#]*)\S*/g, '$1$2')
      .replace(NAMED_VALUE, `$1${HIDDEN}`)
      .replace(/[\w+=-]{6,}/g, (word) => (this.holdsPart(word) ? HIDDEN : word))
      .replace(/[\w+=-]+/g, (word) => (looksRandom(word) && !/^[A-Z]+(_[A-Z]+)+$/.test(word) ? HIDDEN : word));
  }

  /**
   * For what a server lists, in case it repeats its own config. Each secret gets a replacement of its own that is valid
   * in a name, so that no tool or argument is merged with another or dropped by a client.
   * @param ownNames The names of the server and its tools, which are public.
   */
  hideInData<T>(data: T, ownNames: readonly string[]): { data: T; isChanged: boolean } {
    const json = JSON.stringify(data);
    const secrets = this.secretsIn(json, ownNames);
    if (secrets.length === 0) return { data, isChanged: false };
    let count = 0;
    const masks = new Map(
      secrets.map((secret) => {
        const next = (): string => `MASKED${++count}`.slice(-secret.length);
        let replacement = next();
        while (json.includes(replacement)) replacement = next();
        return [secret, replacement];
      }),
    );
    const pattern = new RegExp(secrets.map(patternFor).join('|'), 'g');
    const mask = (text: string): string => text.replace(pattern, (secret) => masks.get(secret) as string);
    const masked = JSON.parse(json, (key, value) => {
      if (typeof value === 'number') return masks.get(String(value)) ?? value;
      if (typeof value === 'string') return SCHEMA_WORD.test(value) && key === 'type' ? value : mask(value);
      if (!isObject(value)) return value;
      return Object.fromEntries(
        Object.entries(value).map(([name, item]) => [SCHEMA_WORD.test(name) ? name : mask(name), item]),
      );
    });
    return { data: masked, isChanged: JSON.stringify(masked) !== json };
  }
}

/** Words that give a listing its structure. They stay, even where one of them is somebody's password. */
const SCHEMA_WORD =
  /^(name|description|type|properties|required|items|tools|resources|version|object|array|string|number|integer|boolean)$/;

function patternFor(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return secret.length < SHORTEST_INSIDE_A_WORD ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
}
