import { compareText } from './collections.js';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** Makes `toolsNeeded`, `tools_needed` and `Tools-Needed` one key. */
export function foldKey(key: string): string {
  return key.toLowerCase().replace(/[-_\s]/g, '');
}

/** The value under a key, however the key is spelt. A null counts as absent. */
export function field(object: JsonObject, key: string): unknown {
  if (Object.hasOwn(object, key)) return object[key] ?? undefined;
  const folded = foldKey(key);
  const spelling = Object.keys(object).find((other) => foldKey(other) === folded);
  return spelling === undefined ? undefined : (object[spelling] ?? undefined);
}

/** The item that a user means by a name: the exact one, or else one in another letter case. */
export function findNamed<T>(items: readonly T[], name: string, nameOf: (item: T) => string): T | undefined {
  const lower = name.trim().toLowerCase();
  return items.find((item) => nameOf(item) === name) ?? items.find((item) => nameOf(item).toLowerCase() === lower);
}

/** Any value from a user's file as text. `String` would throw on an object that has a key called `toString`. */
export function textOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value);
}

/** Unicode normalisation takes quadratic time on a run of combining marks, so a very long run is done in parts. */
export function normalized(text: string, form: 'NFC' | 'NFKC'): string {
  return text
    .split(/(\p{M}{64})/u)
    .map((part) => part.normalize(form))
    .join('');
}

export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

export function sortedEntries(table: unknown): [string, unknown][] {
  return Object.entries(asObject(table)).sort(([a], [b]) => compareText(a, b));
}
