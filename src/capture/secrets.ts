import { existsSync } from 'node:fs';

export const HIDDEN = '***';

const SECRET_NAME = /key|token|secret|pass|auth|credential|cookie|session|signature|dsn|(^|[_-])pat($|[_-])/i;
/** As in AUTH_TYPE: a setting about a secret, and not the secret. */
const SETTING_NAME = /[_-](type|mode|method|scheme|provider|enabled)$/i;
const SHORTEST_SECRET = 4;
const SHORTEST_UNNAMED_SECRET = 8;
const NAMED_VALUE =
  /((?:key|token|secret|passw\w*|credential\w*|auth\w*|cookie)\w*["']?(?:\s*[:=]|\s+is)\s*(?:bearer\s+|basic\s+)?|bearer\s+)(?!(?:not|required|missing|invalid|unset|empty)\b)\S+/gi;

/** Long and not a plain word, a variable's name or a path. */
function looksRandom(word: string): boolean {
  const isMixed = (/\d/.test(word) && /[a-z]/i.test(word)) || /([a-z][A-Z].*){3}/.test(word);
  return word.length >= SHORTEST_UNNAMED_SECRET && (isMixed || /secret|passw/i.test(word));
}

/** Short, and made of plain words and small numbers, as `postgres` and `us-east-1` are. */
function isOrdinary(word: string): boolean {
  return word.length < 12 && /^[a-z]+([-_.]([a-z]+|\d\d?))*$/.test(word) && !/secret|passw/.test(word);
}

/** The values in one server's config that must reach no output. */
export class Secrets {
  /** Every value: any of them might be a secret, so none is shown in a message. */
  private readonly values = new Set<string>();
  /** Those that go by a secret's name or look like one. Only these are cut from definitions, whose size matters. */
  private readonly likely = new Set<string>();

  add(name: string, value: string): void {
    const parts = [value, ...(/[\s=:@/?&]/.test(value) ? value.split(/[\s=:@/?&#;,"']+/) : [])].filter(
      (part) => part.length >= SHORTEST_SECRET,
    );
    const password = /:\/\/[^/:@]*:([^/@]+)@/.exec(value)?.[1];
    const isPath = existsSync(value);
    for (const part of parts) {
      const isNamed =
        part === password ||
        (part === value && password !== undefined) ||
        (SECRET_NAME.test(name) &&
          !SETTING_NAME.test(name) &&
          !/^(bearer|basic|token|true|false)$/i.test(part) &&
          (part === value || /^\w+ \S+$/.test(value)));
      const isLikely = !isPath && (isNamed || looksRandom(part));
      if (!isLikely && (part !== value || isPath)) continue;
      for (const form of [part, encodeURIComponent(part), Buffer.from(part).toString('base64')]) {
        this.values.add(form);
        if (isLikely && (isNamed || !isOrdinary(part))) this.likely.add(form);
      }
    }
  }

  /** An inherited variable counts only if its name says that it is a secret. */
  addInherited(name: string, value: string): void {
    if (SECRET_NAME.test(name) && value.length >= SHORTEST_UNNAMED_SECRET) this.add(name, value);
  }

  /** For an error or a server's stderr, which may also hold secrets that no config names. */
  hideInMessage(message: string): string {
    return replaceAll(message, this.values)
      .replace(/(\w+:\/\/)(?:[^\s/@]*@)?([^\s/?#]*)\S*/g, '$1$2')
      .replace(NAMED_VALUE, `$1${HIDDEN}`)
      .replace(/[\w+=-]+/g, (word) => (looksRandom(word) && !/^[A-Z]+(_[A-Z]+)+$/.test(word) ? HIDDEN : word));
  }

  /**
   * For what a server lists, in case it repeats its own config.
   * @param ownNames An ordinary word in one of these is the server's own, even if it is also a password.
   */
  hideInData<T>(data: T, ownNames: readonly string[]): { data: T; isChanged: boolean } {
    const json = JSON.stringify(data);
    const present = [...this.likely].filter(
      (secret) =>
        json.includes(JSON.stringify(secret).slice(1, -1)) &&
        !(isOrdinary(secret) && ownNames.some((name) => name.includes(secret))),
    );
    if (present.length === 0) return { data, isChanged: false };
    const hide = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? replaceAll(value, present) : value;
    return { data: JSON.parse(json, hide), isChanged: true };
  }
}

function replaceAll(text: string, secrets: Iterable<string>): string {
  return [...secrets]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}
